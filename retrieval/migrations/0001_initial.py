import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import retrieval.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Collection",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("doc_id", models.CharField(max_length=255)),
                ("source", models.CharField(max_length=255)),
                ("title", models.CharField(max_length=300)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("staff_only", models.BooleanField(default=False)),
                (
                    "groups",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), blank=True, default=list, size=None
                    ),
                ),
                ("release_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="documents", to="retrieval.collection"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentVersion",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("file", models.FileField(upload_to=retrieval.models.stored_path)),
                ("checksum", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                ("text", models.TextField(blank=True)),
                ("blocks", models.JSONField(default=list)),
                ("page_count", models.PositiveIntegerField(null=True)),
                ("page_labels", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="retrieval.document"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="version",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="retrieval.documentversion",
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(fields=("collection", "doc_id"), name="doc_id_unique_in_collection"),
        ),
    ]
