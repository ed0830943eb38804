import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("setup", models.JSONField()),
                (
                    "causes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("documents", "documents"),
                                ("index", "search index"),
                                ("models", "models"),
                                ("prompts", "prompts"),
                                ("questions", "golden questions"),
                            ],
                            max_length=10,
                        ),
                        size=None,
                    ),
                ),
                ("verdicts", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="courses.course"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldenQuestion",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=32)),
                ("question", models.TextField()),
                ("history", models.JSONField(default=list)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("answerable", "Should be answered"),
                            ("off-topic", "Off topic: should be refused"),
                            ("not-covered", "On topic, but the documents do not say"),
                            ("leak", "Asks for something that must stay hidden"),
                        ],
                        default="answerable",
                        max_length=12,
                    ),
                ),
                ("evidence", models.JSONField(default=list)),
                ("answer", models.TextField(blank=True)),
                ("language", models.CharField(max_length=12)),
                (
                    "split",
                    models.CharField(
                        choices=[("development", "Development"), ("held-out", "Held out")],
                        default="development",
                        max_length=12,
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("staff", "Staff"), ("feedback", "Feedback"), ("gap", "Gap")],
                        default="staff",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("found", "Found"),
                            ("refused", "Refused"),
                            ("hidden", "Kept hidden"),
                            ("left_to_model", "Left to the model"),
                            ("missed", "Not found"),
                            ("source_gone", "Source unavailable"),
                            ("wrongly_refused", "Wrongly refused"),
                            ("not_refused", "Not refused"),
                            ("leaked", "Leaked"),
                        ],
                        max_length=16,
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField(null=True)),
                ("worse_since", models.DateTimeField(null=True)),
                (
                    "worse_after",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("documents", "documents"),
                                ("index", "search index"),
                                ("models", "models"),
                                ("prompts", "prompts"),
                                ("questions", "golden questions"),
                            ],
                            max_length=10,
                        ),
                        default=list,
                        size=None,
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="golden_questions",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("course", "key"), name="golden_question_once")],
            },
        ),
    ]
