from typing import Any

from rest_framework import serializers

from billing.models import Pack, Plan
from billing.terms import Standing
from tutor.usage.forms import LARGEST_LIMIT, LONGEST_REPORT_DAYS


def dollars() -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=None, decimal_places=14, help_text="US dollars, exact.")


class QuestionMeterSerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(allow_null=True, help_text="The month's allowance, with packs.")
    used = serializers.IntegerField()
    reserved = serializers.IntegerField(help_text="Held by answers under way.")


class CostMeterSerializer(serializers.Serializer[Any]):
    limit = dollars()
    used = dollars()
    reserved = dollars()


class StockMeterSerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(allow_null=True)
    used = serializers.IntegerField()


class UsageSummarySerializer(serializers.Serializer[Any]):
    questions = QuestionMeterSerializer()
    cost = CostMeterSerializer()
    learners = StockMeterSerializer()
    pages = StockMeterSerializer()
    pack_questions_left = serializers.IntegerField()
    plan = serializers.CharField(source="terms.plan.slug", allow_null=True)
    standing = serializers.ChoiceField(Standing.choices, source="terms.standing")
    subscription_status = serializers.CharField(
        source="terms.account.status", allow_blank=True, help_text="Stripe's word for it; empty without one."
    )
    period_start = serializers.DateTimeField(source="terms.month.start")
    period_end = serializers.DateTimeField(source="terms.month.end")
    renews_at = serializers.DateTimeField(allow_null=True)
    ends_at = serializers.DateTimeField(source="terms.ends_at", allow_null=True)


class PeriodSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(min_value=1, max_value=LONGEST_REPORT_DAYS, default=30)


class UsageDaySerializer(serializers.Serializer[Any]):
    day = serializers.DateField()
    course_id = serializers.UUIDField(allow_null=True)
    course = serializers.CharField(allow_blank=True)
    questions = serializers.IntegerField()
    model_calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    cost = dollars()


class UsageDaysSerializer(serializers.Serializer[Any]):
    results = UsageDaySerializer(many=True)


class CourseUsageSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    questions = serializers.IntegerField()
    monthly_limit = serializers.IntegerField(allow_null=True)


class LimitsSerializer(serializers.Serializer[Any]):
    learner_daily_limit = serializers.IntegerField(allow_null=True)
    usual_learner_daily_limit = serializers.IntegerField(help_text="Applies while learner_daily_limit is null.")
    courses = CourseUsageSerializer(many=True)


class LimitSerializer(serializers.Serializer[Any]):
    questions = serializers.IntegerField(min_value=0, max_value=LARGEST_LIMIT, allow_null=True)


class AllowanceSerializer(serializers.Serializer[Any]):
    scope = serializers.CharField(help_text="The limit that binds first: organization, course or learner.")
    limit = serializers.IntegerField(allow_null=True)
    left = serializers.IntegerField(allow_null=True)
    renews_at = serializers.DateTimeField(allow_null=True)


class PlanSerializer(serializers.ModelSerializer[Plan]):
    class Meta:
        model = Plan
        fields = ["slug", "name", "monthly_questions", "learners", "stored_pages", "monthly_price", "yearly_price"]


class PackSerializer(serializers.ModelSerializer[Pack]):
    class Meta:
        model = Pack
        fields = ["slug", "questions", "price"]


class OffersSerializer(serializers.Serializer[Any]):
    plans = PlanSerializer(many=True)
    packs = PackSerializer(many=True)


class PlanChoiceSerializer(serializers.Serializer[Any]):
    plan = serializers.SlugField()
    interval = serializers.ChoiceField(["month", "year"], default="month")


class PackChoiceSerializer(serializers.Serializer[Any]):
    pack = serializers.SlugField()


class StripePageSerializer(serializers.Serializer[Any]):
    url = serializers.URLField(help_text="Open it in a browser.")
