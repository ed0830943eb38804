import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
        ("retrieval", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ContextLines",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="retrieval.documentversion",
                    ),
                ),
                ("written", models.PositiveIntegerField(default=0)),
                ("lines", models.JSONField(default=dict)),
                ("is_done", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Support",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("contacts", models.TextField(blank=True, max_length=2000, verbose_name="support contacts")),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("title", models.CharField(max_length=100, verbose_name="title")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="conversations", to="courses.course"
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="retrieval.document",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("by_staff", models.BooleanField(default=False)),
                ("question", models.TextField()),
                ("standalone", models.TextField()),
                (
                    "intent",
                    models.CharField(
                        choices=[
                            ("question", "Question"),
                            ("rework", "Rework"),
                            ("small_talk", "Small Talk"),
                            ("support", "Support"),
                        ],
                        default="question",
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.CharField(
                        choices=[("writing", "Writing"), ("complete", "Complete"), ("interrupted", "Interrupted")],
                        default="writing",
                        max_length=12,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[("answered", "Answered"), ("quoted", "Quoted"), ("refused", "Refused")],
                        max_length=10,
                    ),
                ),
                ("answer", models.TextField(blank=True)),
                ("notice", models.TextField(blank=True)),
                ("unsupported", models.BooleanField(default=False)),
                ("hint_step", models.PositiveSmallIntegerField(default=0)),
                (
                    "links",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("trace", models.JSONField(default=list)),
                ("steps", models.JSONField(default=list)),
                (
                    "documents",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                ("usage", models.JSONField(default=dict)),
                ("prompt_version", models.CharField(blank=True, max_length=80)),
                ("index_version", models.CharField(blank=True, max_length=300)),
                ("cache_key", models.CharField(max_length=64, null=True)),
                ("rating", models.CharField(blank=True, choices=[("up", "Up"), ("down", "Down")], max_length=4)),
                ("comment", models.TextField(blank=True)),
                ("asked_instructor_at", models.DateTimeField(null=True)),
                ("instructor_note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="chat.conversation"
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Citation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveSmallIntegerField()),
                ("version_id", models.UUIDField()),
                ("chunk_id", models.BigIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("quote", models.TextField()),
                ("doc_id", models.CharField(max_length=255)),
                ("source", models.CharField(max_length=255)),
                ("title", models.CharField(max_length=300)),
                ("heading", models.TextField(blank=True)),
                ("page", models.PositiveIntegerField(null=True)),
                ("page_label", models.TextField(blank=True)),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="retrieval.document",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="citations",
                        to="chat.message",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["member", "course", "-updated_at"], name="conversation_recent"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["course", "created_at"], name="message_by_time"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("cache_key__isnull", False)), fields=["cache_key"], name="message_cached"
            ),
        ),
        migrations.AddConstraint(
            model_name="citation",
            constraint=models.UniqueConstraint(fields=("message", "number"), name="citation_numbered_once"),
        ),
    ]
