import django.contrib.postgres.fields
import django.db.models.deletion
import pgvector.django.halfvec
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("retrieval", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Stamp",
            fields=[
                ("collection_id", models.UUIDField(primary_key=True, serialize=False)),
                ("stamp", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Description",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.PositiveIntegerField()),
                ("line", models.TextField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="descriptions",
                        to="retrieval.documentversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Generation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("serving", "Serving"),
                            ("shadow", "Shadow"),
                            ("previous", "Previous"),
                            ("bridge", "Bridge"),
                        ],
                        max_length=10,
                    ),
                ),
                ("embedder", models.CharField(max_length=500)),
                ("chunker", models.PositiveSmallIntegerField()),
                ("multilingual", models.BooleanField()),
                ("automatic", models.BooleanField(default=True)),
                ("graph_dimensions", models.PositiveIntegerField(null=True)),
                ("changed_role_at", models.DateTimeField(auto_now=True)),
                (
                    "collection",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="generations",
                        to="retrieval.collection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Bundle",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("segment_count", models.PositiveIntegerField()),
                (
                    "generation",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="bundles",
                        to="index.generation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(max_length=8)),
                ("passage_count", models.PositiveIntegerField()),
                ("term_count", models.PositiveIntegerField()),
                ("embedded", models.BooleanField(default=False)),
                (
                    "bundle",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="segments",
                        to="index.bundle",
                    ),
                ),
                (
                    "generation",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="segments",
                        to="index.generation",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="segments",
                        to="retrieval.documentversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "generation_id", "term", "part", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("generation_id", models.BigIntegerField()),
                ("term", models.BigIntegerField()),
                ("part", models.BigIntegerField()),
                ("entries", models.BinaryField()),
                (
                    "bundle",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="postings",
                        to="index.bundle",
                    ),
                ),
                (
                    "segment",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="postings",
                        to="index.segment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("page", models.PositiveIntegerField(null=True)),
                ("paragraph", models.PositiveIntegerField()),
                ("section", models.PositiveIntegerField()),
                ("headings", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("table_header", models.TextField()),
                ("context", models.TextField()),
                ("text", models.TextField()),
                ("labelled", models.TextField()),
                ("wording", models.BinaryField()),
                (
                    "segment",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="passages",
                        to="index.segment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("generation_id", models.BigIntegerField()),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
                (
                    "segment",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="embeddings",
                        to="index.segment",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="generation",
            constraint=models.UniqueConstraint(fields=("collection", "role"), name="one_generation_in_each_role"),
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=models.UniqueConstraint(fields=("generation", "version"), name="one_segment_for_each_version"),
        ),
    ]
