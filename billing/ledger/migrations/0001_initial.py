import uuid
from decimal import Decimal

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Cap",
            fields=[
                ("scope", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("questions", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("group_id", models.UUIDField()),
                ("member_id", models.UUIDField(null=True)),
                ("course_id", models.UUIDField(null=True)),
                ("purpose", models.CharField(max_length=30)),
                ("model", models.CharField(max_length=200)),
                ("is_question", models.BooleanField()),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "outcome",
                    models.CharField(
                        choices=[("settled", "Settled"), ("released", "Released"), ("expired", "Expired")],
                        max_length=10,
                    ),
                ),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("cache_read_tokens", models.PositiveIntegerField(default=0)),
                ("cache_write_5m_tokens", models.PositiveIntegerField(default=0)),
                ("cache_write_1h_tokens", models.PositiveIntegerField(default=0)),
                (
                    "input_cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                (
                    "output_cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                (
                    "cache_read_cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                (
                    "cache_write_cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                (
                    "cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                (
                    "cache_savings",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                ("is_estimate", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("group_id", models.UUIDField()),
                ("member_id", models.UUIDField(null=True)),
                ("course_id", models.UUIDField(null=True)),
                ("purpose", models.CharField(max_length=30)),
                ("model", models.CharField(max_length=200)),
                ("is_question", models.BooleanField()),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "worst_case",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                ("regional", models.BooleanField(default=False)),
                ("from_pack", models.BooleanField(default=False)),
                (
                    "pack_cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                ("month_start", models.DateTimeField()),
                ("day_start", models.DateTimeField()),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Counter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", models.CharField(max_length=50)),
                ("start", models.DateTimeField()),
                ("questions", models.IntegerField(db_default=0)),
                (
                    "cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                ("from_packs", models.IntegerField(db_default=0)),
                (
                    "pack_cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("scope", "start"), name="one_counter_a_window")],
            },
        ),
    ]
