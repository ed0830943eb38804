from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.widgets import AdminSplitDateTime
from django.db.models import DateTimeField, DecimalField, IntegerField, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts.amounts import DecimalAmountField, WholeNumberField
from billing.models import Account, DailySpend, DailyUsage, LanguageModel, Pack, Plan, Purchase, Review
from billing.payments import catalogue, syncing
from billing.payments.client import StripeUnavailable
from billing.terms import has_subscription, terms_of
from tenants.models import Organization
from tutor.operators.figures import with_figures
from tutor.operators.site import site

FROM_STRIPE = (
    "subscription",
    "status",
    "plan",
    "period_start",
    "period_end",
    "cancel_at",
    "past_due_since",
    "latest_payment_charged_back",
    "pack_questions",
    "synced_at",
)
TYPED_NUMBERS: dict[Any, Any] = {
    IntegerField: {"form_class": WholeNumberField, "widget": WholeNumberField.widget},
    DecimalField: {"form_class": DecimalAmountField},
}


def money(amount: Decimal) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):,.2f}"


def money_column(name: str, heading: str) -> Any:
    return admin.display(description=heading, ordering=name)(lambda row: money(getattr(row, name)))


class KeptByTheService:
    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class ReadOnly(KeptByTheService):
    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class PurchaseInline(ReadOnly, admin.TabularInline[Purchase, Account]):
    model = Purchase
    fields = ["created_at", "questions", "amount", "kept_share", "payment_intent"]


@admin.register(Account, site=site)
class AccountAdmin(KeptByTheService, admin.ModelAdmin[Account]):
    list_display = [
        "organization",
        "subdomain",
        "standing",
        "questions",
        money_column("month_cost", "model cost"),
        money_column("month_savings", "saved by cache"),
        money_column("month_revenue", "revenue"),
        money_column("month_margin", "margin"),
    ]
    list_select_related = ["organization", "plan", "granted_plan"]
    list_filter = ["plan"]
    search_fields = ["organization__name", "organization__slug", "stripe_customer"]
    ordering = ["organization__name"]
    readonly_fields = ["subdomain", "standing", "signed_up_by", *FROM_STRIPE]
    fieldsets = [
        (None, {"fields": ["subdomain", "standing", "signed_up_by", "trial_ends_at"]}),
        ("Grant a plan", {"fields": ["granted_plan", "granted_until", "granted_revenue"]}),
        (
            "Limits by hand",
            {
                "description": "Each takes the place of the plan's. Leave it empty to follow the plan.",
                "fields": ["monthly_questions", "learners", "stored_pages", "monthly_budget"],
            },
        ),
        ("Stripe", {"fields": ["stripe_customer", *FROM_STRIPE]}),
    ]
    formfield_overrides = {
        **TYPED_NUMBERS,
        DateTimeField: {"widget": AdminSplitDateTime({"aria-label": "Trial ends at"})},
    }
    inlines = [PurchaseInline]
    actions = ["read_from_stripe"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Account]:
        return with_figures(super().get_queryset(request))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        # An organization has no account until it first needs one.
        missing = [Account(organization=organization) for organization in Organization.objects.filter(account=None)]
        Account.objects.bulk_create(missing, ignore_conflicts=True)
        return super().changelist_view(request, {"title": f"Organizations in {timezone.now():%B %Y}"})

    def save_model(self, request: HttpRequest, obj: Account, form: Any, change: bool) -> None:
        # Only what was edited, or a webhook that arrived meanwhile would be undone.
        obj.save(update_fields=form.changed_data)
        if "stripe_customer" in form.changed_data:
            status = "canceled" if has_subscription(obj) else obj.status
            Account.objects.filter(pk=obj.pk).update(status=status, monthly_revenue=0, synced_at=None)

    def subdomain(self, account: Account) -> str:
        return account.organization.slug

    def standing(self, account: Account) -> str:
        terms = terms_of(account, timezone.now())
        label = str(terms.standing.label)
        return label if terms.is_trial or not terms.plan else f"{terms.plan}: {label}"

    def latest_payment_charged_back(self, account: Account) -> str:
        """In words, since the admin's icon for False is a red cross, which reads as trouble."""
        return "Yes" if account.is_disputed else "No"

    @admin.display(ordering="month_questions")
    def questions(self, account: Any) -> str:
        return f"{account.month_questions:,}"

    def has_stripe_permission(self, request: HttpRequest) -> bool:
        return settings.BILLING_ON

    @admin.action(description="Read again from Stripe", permissions=["stripe"])
    def read_from_stripe(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        for account in accounts:
            name = account.organization.name
            if not account.stripe_customer:
                self.message_user(request, f"{name} has no Stripe customer, so nothing was read.", messages.WARNING)
                continue
            try:
                syncing.sync(account.organization)
            except StripeUnavailable as problem:
                # Each of the rest could wait out the same timeouts.
                self.message_user(request, f"Stopped at {name}. {problem}", messages.ERROR)
                return
            self.message_user(request, f"{name} now matches Stripe.")


class OfferAdmin(admin.ModelAdmin[Any]):
    formfield_overrides = TYPED_NUMBERS

    def get_readonly_fields(self, request: HttpRequest, obj: object = None) -> list[str]:
        return ["slug"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        """Prices at Stripe name it for good. To stop selling it, empty its prices."""
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if settings.BILLING_ON:
            try:
                catalogue.publish()
            except StripeUnavailable:
                self.message_user(request, "Stripe was not updated. Run course-tutor sync_stripe.", messages.WARNING)


@admin.register(Plan, site=site)
class PlanAdmin(OfferAdmin):
    list_display = [
        "name",
        "monthly_questions",
        "learners",
        "stored_pages",
        "model",
        "monthly_budget",
        "monthly_price",
        "yearly_price",
    ]


@admin.register(Pack, site=site)
class PackAdmin(OfferAdmin):
    list_display = ["slug", "questions", "budget", "price"]


@admin.register(LanguageModel, site=site)
class LanguageModelAdmin(admin.ModelAdmin[LanguageModel]):
    formfield_overrides = TYPED_NUMBERS
    list_display = [
        "id",
        "input_price",
        "output_price",
        "cache_read_price",
        "cache_write_5m_price",
        "cache_write_1h_price",
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: object = None) -> list[str]:
        return ["id"] if obj else []


@admin.register(Review, site=site)
class ReviewAdmin(KeptByTheService, admin.ModelAdmin[Review]):
    list_display = ["what_happened", "is_dealt_with", "account", "created_at"]
    list_select_related = ["account__organization"]
    fields = ["account", "created_at", "is_dealt_with"]
    readonly_fields = ["account", "created_at"]
    ordering = ["is_dealt_with", "-created_at"]
    actions = ["mark_dealt_with"]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        advice = "Tick those that you have settled, and mark them as dealt with. That changes nothing at Stripe."
        return super().changelist_view(request, {"title": "Payments to review", "subtitle": advice})

    def get_action_choices(self, request: HttpRequest, default_choices: object = ()) -> list[tuple[str, str]]:
        """With no blank choice, the only action is already chosen."""
        return super().get_action_choices(request, [])

    def what_happened(self, review: Review) -> str:
        return review.text

    @admin.action(description="Mark as dealt with")
    def mark_dealt_with(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        reviews.update(is_dealt_with=True)
        self.message_user(request, "Marked as dealt with.")


@admin.register(DailyUsage, site=site)
class DailyUsageAdmin(ReadOnly, admin.ModelAdmin[DailyUsage]):
    list_display = [
        "day",
        "account",
        "questions",
        money_column("cost", "cost"),
        money_column("cache_savings", "saved by cache"),
    ]
    list_display_links = None
    list_select_related = ["account__organization"]
    search_fields = ["account__organization__name", "account__organization__slug"]
    date_hierarchy = "day"
    ordering = ["-day", "-cost"]


@admin.register(DailySpend, site=site)
class DailySpendAdmin(ReadOnly, admin.ModelAdmin[DailySpend]):
    list_display = ["day", money_column("cost", "cost, with calls under way"), "daily_cap"]
    list_display_links = None
    ordering = ["-day"]

    def daily_cap(self, row: DailySpend) -> str:
        return money(settings.TUTOR_DAILY_BUDGET)
