from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DailySpend",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                (
                    "cost",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "daily totals",
            },
        ),
        migrations.CreateModel(
            name="LanguageModel",
            fields=[
                ("id", models.CharField(max_length=200, primary_key=True, serialize=False)),
                (
                    "input_price",
                    models.DecimalField(
                        decimal_places=4,
                        help_text="US dollars per million tokens, like the four prices below.",
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "output_price",
                    models.DecimalField(
                        decimal_places=4, max_digits=14, validators=[django.core.validators.MinValueValidator(0)]
                    ),
                ),
                (
                    "cache_read_price",
                    models.DecimalField(
                        decimal_places=4, max_digits=14, validators=[django.core.validators.MinValueValidator(0)]
                    ),
                ),
                (
                    "cache_write_5m_price",
                    models.DecimalField(
                        decimal_places=4, max_digits=14, validators=[django.core.validators.MinValueValidator(0)]
                    ),
                ),
                (
                    "cache_write_1h_price",
                    models.DecimalField(
                        decimal_places=4, max_digits=14, validators=[django.core.validators.MinValueValidator(0)]
                    ),
                ),
                (
                    "long_prompt_tokens",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="A call with a longer prompt costs the factor below times as much.",
                        null=True,
                    ),
                ),
                (
                    "long_prompt_factor",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("1"),
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("supports_region", models.BooleanField(default=False, help_text="Whether it takes inference_geo.")),
                (
                    "region_factor",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("1.1"),
                        help_text="Applies to calls that are kept in one region.",
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("context_tokens", models.PositiveIntegerField(default=200000)),
                ("max_output_tokens", models.PositiveIntegerField(default=64000)),
                (
                    "min_cacheable_tokens",
                    models.PositiveIntegerField(blank=True, help_text="Empty: no prompt cache.", null=True),
                ),
                (
                    "native_citations",
                    models.BooleanField(default=True, help_text="Whether it cites search_result blocks."),
                ),
                (
                    "structured_output",
                    models.BooleanField(default=True, help_text="Whether it takes output_config.format."),
                ),
                (
                    "thinking",
                    models.CharField(blank=True, help_text="Sent as thinking.type. Empty: not sent.", max_length=20),
                ),
                (
                    "effort",
                    models.CharField(
                        blank=True, help_text="Sent as output_config.effort. Empty: not sent.", max_length=10
                    ),
                ),
                (
                    "thinking_tokens",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Added to each call's output limit, for a model whose thinking cannot be turned off.",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Pack",
            fields=[
                ("slug", models.SlugField(primary_key=True, serialize=False)),
                ("questions", models.PositiveIntegerField(validators=[django.core.validators.MinValueValidator(1)])),
                (
                    "budget",
                    models.DecimalField(
                        decimal_places=2,
                        help_text="What it adds to the cost budget. Like its questions, this is spent once.",
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="Empty: no longer sold.",
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
            ],
            options={
                "ordering": ["questions"],
            },
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "slug",
                    models.SlugField(
                        help_text='New organizations start on the plan called "trial".',
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("description", models.CharField(blank=True, max_length=200)),
                ("monthly_questions", models.PositiveIntegerField()),
                ("learners", models.PositiveIntegerField(blank=True, help_text="Empty: no limit.", null=True)),
                ("stored_pages", models.PositiveIntegerField(blank=True, help_text="Empty: no limit.", null=True)),
                (
                    "monthly_budget",
                    models.DecimalField(
                        decimal_places=2,
                        help_text="The most that one organization's model calls may cost you in a month.",
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "monthly_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="Empty: not sold by the month.",
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "yearly_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="Empty: not sold by the year.",
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        blank=True,
                        help_text="Writes the answers. Empty: TUTOR_MODEL.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="billing.languagemodel",
                    ),
                ),
            ],
            options={
                "ordering": ["monthly_questions"],
            },
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "organization",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="account",
                        serialize=False,
                        to="tenants.organization",
                    ),
                ),
                ("stripe_customer", models.CharField(blank=True, max_length=255, null=True, unique=True)),
                ("signed_up_by", models.CharField(blank=True, db_index=True, max_length=254)),
                ("trial_ends_at", models.DateTimeField(blank=True, null=True)),
                (
                    "granted_until",
                    models.DateField(blank=True, help_text="The last day of the granted plan, in UTC.", null=True),
                ),
                (
                    "granted_revenue",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        help_text="What you invoice for a month of it, for the margin.",
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("monthly_questions", models.PositiveIntegerField(blank=True, null=True)),
                ("learners", models.PositiveIntegerField(blank=True, null=True)),
                ("stored_pages", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "monthly_budget",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("subscription", models.CharField(blank=True, max_length=255)),
                ("status", models.CharField(blank=True, max_length=40)),
                (
                    "monthly_revenue",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("period_start", models.DateTimeField(blank=True, null=True)),
                ("period_end", models.DateTimeField(blank=True, null=True)),
                ("cancel_at", models.DateTimeField(blank=True, null=True)),
                ("past_due_since", models.DateTimeField(blank=True, null=True)),
                (
                    "is_disputed",
                    models.BooleanField(default=False, help_text="Its latest subscription payment was charged back."),
                ),
                ("pack_questions", models.PositiveIntegerField(default=0)),
                (
                    "pack_budget",
                    models.DecimalField(
                        db_default=Decimal("0"), decimal_places=14, default=Decimal("0"), max_digits=24
                    ),
                ),
                ("synced_at", models.DateTimeField(blank=True, null=True)),
                (
                    "granted_plan",
                    models.ForeignKey(
                        blank=True,
                        help_text="For a school that pays by invoice.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="billing.plan",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="billing.plan",
                    ),
                ),
            ],
            options={
                "verbose_name": "organization",
            },
        ),
        migrations.CreateModel(
            name="Purchase",
            fields=[
                ("id", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("payment_intent", models.CharField(blank=True, max_length=255)),
                ("questions", models.PositiveIntegerField()),
                (
                    "budget",
                    models.DecimalField(
                        decimal_places=2, max_digits=12, validators=[django.core.validators.MinValueValidator(0)]
                    ),
                ),
                (
                    "amount",
                    models.DecimalField(
                        decimal_places=2, max_digits=12, validators=[django.core.validators.MinValueValidator(0)]
                    ),
                ),
                (
                    "kept_share",
                    models.DecimalField(
                        decimal_places=12,
                        default=Decimal("1"),
                        help_text="What refunds and disputes have left of it.",
                        max_digits=13,
                    ),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="purchases", to="billing.account"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=400)),
                ("text", models.TextField()),
                ("is_dealt_with", models.BooleanField(default=False, verbose_name="dealt with")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="billing.account",
                        verbose_name="organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StripeEvent",
            fields=[
                ("id", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("type", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="billing.account"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DailyUsage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("questions", models.IntegerField(db_default=0)),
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
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="days",
                        to="billing.account",
                        verbose_name="organization",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "daily usage",
                "constraints": [models.UniqueConstraint(fields=("account", "day"), name="one_usage_row_a_day")],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=400)),
                ("subject", models.CharField(max_length=200)),
                ("text", models.TextField()),
                ("sent_at", models.DateTimeField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="billing.account"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("account", "key"), name="notice_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("granted_plan", None), ("granted_until", None)),
                    models.Q(("granted_plan__isnull", False), ("granted_until__isnull", False)),
                    _connector="OR",
                ),
                name="grant_has_plan_and_date",
                violation_error_message="A grant needs both a plan and a last day.",
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(fields=("account", "key"), name="review_once"),
        ),
    ]
