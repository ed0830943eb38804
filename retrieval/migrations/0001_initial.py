import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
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
                ("revision", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("doc_id", models.CharField(max_length=255)),
                ("source", models.CharField(max_length=255)),
                ("title", models.CharField(max_length=300)),
                ("title_is_given", models.BooleanField(default=False)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("hidden_in_archive", models.BooleanField(default=False)),
                ("hidden_by_staff", models.BooleanField(default=False)),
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
                    "archive",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="retrieval.document",
                    ),
                ),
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
                ("source", models.CharField(default="", max_length=255)),
                ("suffix", models.CharField(default="", max_length=20)),
                ("title", models.CharField(default="", max_length=300)),
                ("file", models.FileField(upload_to=retrieval.models.stored_path)),
                ("checksum", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                ("text", models.TextField(blank=True)),
                ("blocks", models.JSONField(default=list)),
                ("page_count", models.PositiveIntegerField(null=True)),
                ("pages", models.PositiveIntegerField(default=0)),
                ("page_labels", models.JSONField(default=dict)),
                ("has_hidden_parts", models.BooleanField(default=False)),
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
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="retrieval.documentversion",
            ),
        ),
        migrations.CreateModel(
            name="IngestJob",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting"),
                            ("running", "In progress"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "stage",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Reading"), (2, "Indexing"), (3, "Reading its files")], default=1
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("error", models.TextField(null=True)),
                ("warnings", models.JSONField(default=list)),
                ("access", models.JSONField(default=dict)),
                ("original_id", models.UUIDField(null=True)),
                ("lease", models.UUIDField(null=True)),
                ("free_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("cost", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="job", to="retrieval.documentversion"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="retrieval.ingestjob"
            ),
        ),
        migrations.AddIndex(
            model_name="ingestjob",
            index=models.Index(
                condition=models.Q(("status__in", ("queued", "running"))), fields=["stage", "cost"], name="job_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["collection", "release_at"], name="document_release"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["collection", "source"], name="document_source"),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(fields=("collection", "doc_id"), name="doc_id_unique_in_collection"),
        ),
    ]
