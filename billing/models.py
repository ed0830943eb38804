"""Billing's shared tables. Money is US dollars, in exact decimals."""

from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from tenants.models import Organization

MOST_PLANS_ON_SALE = 10


def dollars(*, places: int = 2, **options: Any) -> "models.DecimalField[Any, Any]":
    return models.DecimalField(
        max_digits=places + 10, decimal_places=places, validators=[MinValueValidator(0)], **options
    )


def exact_cost() -> "models.DecimalField[Any, Any]":
    """Enough places for one token at a four-place price per million, times two two-place factors."""
    return models.DecimalField(max_digits=24, decimal_places=14, default=Decimal(0), db_default=Decimal(0))


class LanguageModel(models.Model):
    """What a model costs per million tokens, and which parameters it takes."""

    id = models.CharField(primary_key=True, max_length=200)
    input_price = dollars(places=4, help_text="US dollars per million tokens, like the four prices below.")
    output_price = dollars(places=4)
    cache_read_price = dollars(places=4)
    cache_write_5m_price = dollars(places=4)
    cache_write_1h_price = dollars(places=4)
    long_prompt_tokens = models.PositiveIntegerField(
        null=True, blank=True, help_text="A call with a longer prompt costs the factor below times as much."
    )
    long_prompt_factor = dollars(default=Decimal(1))
    supports_region = models.BooleanField(default=False, help_text="Whether it takes inference_geo.")
    region_factor = dollars(default=Decimal("1.1"), help_text="Applies to calls that are kept in one region.")

    context_tokens = models.PositiveIntegerField(default=200_000)
    max_output_tokens = models.PositiveIntegerField(default=64_000)
    min_cacheable_tokens = models.PositiveIntegerField(null=True, blank=True, help_text="Empty: no prompt cache.")
    native_citations = models.BooleanField(default=True, help_text="Whether it cites search_result blocks.")
    structured_output = models.BooleanField(default=True, help_text="Whether it takes output_config.format.")
    thinking = models.CharField(max_length=20, blank=True, help_text="Sent as thinking.type. Empty: not sent.")
    effort = models.CharField(max_length=10, blank=True, help_text="Sent as output_config.effort. Empty: not sent.")
    thinking_tokens = models.PositiveIntegerField(
        default=0, help_text="Added to each call's output limit, for a model whose thinking cannot be turned off."
    )

    # False on a stand-in for a model that the table lacks. See `billing.prices.language_model`.
    listed = True

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.id


class Plan(models.Model):
    slug = models.SlugField(primary_key=True, help_text='New organizations start on the plan called "trial".')
    name = models.CharField(max_length=100)
    description = models.CharField(max_length=200, blank=True)
    monthly_questions = models.PositiveIntegerField()
    learners = models.PositiveIntegerField(null=True, blank=True, help_text="Empty: no limit.")
    stored_pages = models.PositiveIntegerField(null=True, blank=True, help_text="Empty: no limit.")
    model = models.ForeignKey(
        LanguageModel, models.PROTECT, null=True, blank=True, help_text="Writes the answers. Empty: TUTOR_MODEL."
    )
    monthly_budget = dollars(help_text="The most that one organization's model calls may cost you in a month.")
    monthly_price = dollars(null=True, blank=True, help_text="Empty: not sold by the month.")
    yearly_price = dollars(null=True, blank=True, help_text="Empty: not sold by the year.")

    class Meta:
        ordering = ["monthly_questions"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        others = Plan.objects.exclude(monthly_price=None, yearly_price=None).exclude(pk=self.pk)
        if (self.monthly_price, self.yearly_price) != (None, None) and others.count() >= MOST_PLANS_ON_SALE:
            raise ValidationError(
                f"Stripe's Customer Portal offers at most {MOST_PLANS_ON_SALE} plans. Empty another's prices first."
            )


class Pack(models.Model):
    """Questions sold once. They are used after the month's allowance, and do not expire."""

    slug = models.SlugField(primary_key=True)
    questions = models.PositiveIntegerField(validators=[MinValueValidator(1)])
    budget = dollars(help_text="What it adds to the cost budget. Like its questions, this is spent once.")
    price = dollars(null=True, blank=True, help_text="Empty: no longer sold.")

    class Meta:
        ordering = ["questions"]

    def __str__(self) -> str:
        return f"{self.questions:,} questions"


class Account(models.Model):
    """What an organization has been given or has bought. `billing.terms` works out what that allows today."""

    organization = models.OneToOneField(Organization, models.CASCADE, primary_key=True, related_name="account")
    stripe_customer = models.CharField(max_length=255, unique=True, null=True, blank=True)
    signed_up_by = models.CharField(max_length=254, blank=True, db_index=True)
    trial_ends_at = models.DateTimeField(null=True, blank=True)
    granted_plan = models.ForeignKey(
        Plan, models.PROTECT, null=True, blank=True, related_name="+", help_text="For a school that pays by invoice."
    )
    granted_until = models.DateField(null=True, blank=True, help_text="The last day of the granted plan, in UTC.")
    granted_revenue = dollars(default=Decimal(0), help_text="What you invoice for a month of it, for the margin.")

    monthly_questions = models.PositiveIntegerField(null=True, blank=True)
    learners = models.PositiveIntegerField(null=True, blank=True)
    stored_pages = models.PositiveIntegerField(null=True, blank=True)
    monthly_budget = dollars(null=True, blank=True)

    # The best of the customer's subscriptions, as Stripe last described it.
    subscription = models.CharField(max_length=255, blank=True)
    status = models.CharField(max_length=40, blank=True)
    plan = models.ForeignKey(Plan, models.PROTECT, null=True, blank=True, related_name="+")
    monthly_revenue = dollars(default=Decimal(0))
    period_start = models.DateTimeField(null=True, blank=True)
    period_end = models.DateTimeField(null=True, blank=True)
    cancel_at = models.DateTimeField(null=True, blank=True)
    past_due_since = models.DateTimeField(null=True, blank=True)
    is_disputed = models.BooleanField(default=False, help_text="Its latest subscription payment was charged back.")

    # Sums over its purchases, so that a reservation need not add them up.
    pack_questions = models.PositiveIntegerField(default=0)
    pack_budget = exact_cost()

    synced_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "organization"
        constraints = [
            models.CheckConstraint(
                name="grant_has_plan_and_date",
                condition=models.Q(granted_plan=None, granted_until=None)
                | models.Q(granted_plan__isnull=False, granted_until__isnull=False),
                violation_error_message="A grant needs both a plan and a last day.",
            )
        ]

    def __str__(self) -> str:
        return str(self.organization)


class Purchase(models.Model):
    """A pack that was paid for, keyed on its Checkout session so that it is granted once."""

    id = models.CharField(primary_key=True, max_length=255)
    account = models.ForeignKey(Account, models.CASCADE, related_name="purchases")
    payment_intent = models.CharField(max_length=255, blank=True)
    questions = models.PositiveIntegerField()
    budget = dollars()
    amount = dollars()
    kept_share = models.DecimalField(
        max_digits=13, decimal_places=12, default=Decimal(1), help_text="What refunds and disputes have left of it."
    )
    created_at = models.DateTimeField()


class StripeEvent(models.Model):
    """An event that has been applied. The row is written in the same transaction as the event's effect."""

    id = models.CharField(primary_key=True, max_length=255)
    account = models.ForeignKey(Account, models.CASCADE, related_name="events")
    type = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)


class Notice(models.Model):
    """A mail to an organization's owners. Its key makes it go out once."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="notices")
    key = models.CharField(max_length=400)
    subject = models.CharField(max_length=200)
    text = models.TextField()
    sent_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "key"], name="notice_once")]


class Review(models.Model):
    """A refund, dispute or surprise that an operator should look at. Its key makes it appear once."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="reviews", verbose_name="organization")
    key = models.CharField(max_length=400)
    text = models.TextField()
    is_dealt_with = models.BooleanField("dealt with", default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "key"], name="review_once")]

    def __str__(self) -> str:
        return self.text


class DailyUsage(models.Model):
    """An organization's ledger summed by UTC day, so that operators need not enter its schema."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="days", verbose_name="organization")
    day = models.DateField()
    questions = models.IntegerField(db_default=0)
    cost = exact_cost()
    cache_savings = exact_cost()

    class Meta:
        verbose_name_plural = "daily usage"
        constraints = [models.UniqueConstraint(fields=["account", "day"], name="one_usage_row_a_day")]


class DailySpend(models.Model):
    """All organizations' cost on one UTC day, with calls under way counted at their worst case."""

    day = models.DateField(primary_key=True)
    cost = exact_cost()

    class Meta:
        verbose_name_plural = "daily totals"
