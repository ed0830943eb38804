from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import require_admin
from billing import quotas
from billing.allowances import set_cap
from billing.counters import EACH_LEARNER, course_scope
from billing.models import Pack, Plan
from billing.payments import checkout
from billing.terms import current_terms, packs_on_sale, plans_on_sale
from tutor.courses.access import seat_in
from tutor.site.rest import Endpoint
from tutor.usage import reports, serializers


class Usage(Endpoint):
    @extend_schema(responses=serializers.UsageSummarySerializer)
    def get(self, request: Request) -> Response:
        """What the organization has used this month, against its limits."""
        require_admin(self.member)
        return Response(serializers.UsageSummarySerializer(reports.summary()).data)


class DailyUsage(Endpoint):
    @extend_schema(parameters=[serializers.PeriodSerializer], responses=serializers.UsageDaysSerializer)
    def get(self, request: Request) -> Response:
        """Questions, tokens and cost for each day and course."""
        require_admin(self.member)
        days = self.filters(serializers.PeriodSerializer)["days"]
        return Response(serializers.UsageDaysSerializer({"results": reports.daily(days)}).data)


class Limits(Endpoint):
    @extend_schema(responses=serializers.LimitsSerializer)
    def get(self, request: Request) -> Response:
        """The limits that the organization has set on its courses and learners."""
        require_admin(self.member)
        return Response(serializers.LimitsSerializer(reports.own_limits(current_terms())).data)


class Limit(Endpoint):
    scope = "manage"

    @extend_schema(request=serializers.LimitSerializer, responses=serializers.LimitSerializer)
    def put(self, request: Request, course_id: UUID | None = None) -> Response:
        """Set a course's questions a month, or each learner's questions a day. Null restores the default."""
        admin = require_admin(self.member)
        scope = course_scope(seat_in(admin, course_id).course.id) if course_id else EACH_LEARNER
        questions = self.validated(serializers.LimitSerializer)["questions"]
        set_cap(scope, questions, by=admin)
        return Response({"questions": questions})


class Allowance(Endpoint):
    @extend_schema(responses=serializers.AllowanceSerializer)
    def get(self, request: Request, course_id: UUID) -> Response:
        """How many questions the key's member has left in this course, and when that renews."""
        seat = seat_in(self.member, course_id)
        return Response(serializers.AllowanceSerializer(quotas.allowance(seat.member, seat.course.id)).data)


class BillingEndpoint(Endpoint):
    scope = "manage"


class Offers(BillingEndpoint):
    @extend_schema(responses=serializers.OffersSerializer)
    def get(self, request: Request) -> Response:
        """The plans and packs on sale."""
        checkout.require_payer(self.member)
        return Response(serializers.OffersSerializer({"plans": plans_on_sale(), "packs": packs_on_sale()}).data)


class Subscribe(BillingEndpoint):
    @extend_schema(request=serializers.PlanChoiceSerializer, responses=serializers.StripePageSerializer)
    def post(self, request: Request) -> Response:
        """Start Checkout for a plan. An organization that already subscribes gets the Customer Portal."""
        owner, choice = checkout.require_payer(self.member), self.validated(serializers.PlanChoiceSerializer)
        plan = get_object_or_404(Plan, slug=choice["plan"])
        return Response({"url": checkout.subscribe(plan, choice["interval"], by=owner)})


class BuyPack(BillingEndpoint):
    @extend_schema(request=serializers.PackChoiceSerializer, responses=serializers.StripePageSerializer)
    def post(self, request: Request) -> Response:
        """Start Checkout for a pack of questions."""
        owner, choice = checkout.require_payer(self.member), self.validated(serializers.PackChoiceSerializer)
        return Response({"url": checkout.buy_pack(get_object_or_404(Pack, slug=choice["pack"]), by=owner)})


class Portal(BillingEndpoint):
    @extend_schema(request=None, responses=serializers.StripePageSerializer)
    def post(self, request: Request) -> Response:
        """Open the Customer Portal, to change or cancel the plan, change the card, or get invoices."""
        return Response({"url": checkout.open_portal(by=checkout.require_payer(self.member))})
