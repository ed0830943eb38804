from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any
from uuid import UUID

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import audit
from accounts.models import Scope
from tutor.courses.access import Seat, seat_in, staff_seat_in
from tutor.courses.api.ingest import AcceptedSerializer
from tutor.courses.stray_limits import ACCESS_FIELDS, limits_in
from tutor.insights import gaps, inbox, telling
from tutor.insights.models import Ask, Gap, GapStatus
from tutor.insights.wording import with_messages
from tutor.site.fields import Text
from tutor.site.pagination import NewestFirst
from tutor.site.rest import Endpoint
from tutor.site.slips import WHOLE_BODY, Slip, spelling


class MostAskedFirst(NewestFirst):
    ordering = "-place"


class LatestFirst(NewestFirst):
    ordering = "-id"


class GapFilterSerializer(serializers.Serializer[None]):
    status = serializers.ChoiceField(GapStatus.choices, default=GapStatus.OPEN)
    sent = serializers.BooleanField(default=False, help_text="Only those that a learner sent to the staff.")


class GapSerializer(serializers.Serializer[object]):
    id = serializers.UUIDField()
    question = serializers.CharField(help_text="The first that was asked, less its asker's name and contact details.")
    count = serializers.IntegerField(help_text="How many times it was asked.")
    learners = serializers.IntegerField(allow_null=True, help_text="Null unless the organization shows names.")
    status = serializers.ChoiceField(GapStatus.choices)
    refused = serializers.IntegerField()
    thumbed_down = serializers.IntegerField()
    sent = serializers.IntegerField(help_text="How many of its questions were sent to the staff.")
    last_asked_at = serializers.DateTimeField()


class GapAnswerSerializer(serializers.Serializer[None]):
    text = Text(max_length=gaps.LONGEST_ANSWER, help_text="Markdown. The tutor will quote it.")
    question = Text(
        max_length=inbox.LONGEST_QUESTION,
        allow_blank=True,
        default="",
        help_text="Published as the answer's heading, which helps the tutor find it. If left out, there is none.",
    )

    def slips(self, body: Mapping[str, Any]) -> Iterator[Slip]:
        """Ignored, a limit on who may read it would publish what was meant for a few."""
        unknown = {name: value for name, value in body.items() if name not in self.fields}
        named = (name[:50] for name in unknown if spelling(name) in ACCESS_FIELDS)
        advice = "For fewer readers, add a document with `POST /ingest/document` instead."
        for name in chain(named, (limit.path for limit in limits_in(unknown))):
            yield WHOLE_BODY, f"There is no field {name!r}: an answer is published to every learner. {advice}"


class GapDetailSerializer(GapSerializer):
    answer = GapAnswerSerializer(allow_null=True)
    document_id = serializers.UUIDField(allow_null=True, help_text="The document that holds the answer.")
    similar = GapSerializer(many=True, help_text="Open gaps that may be the same question.")


class GapMergeSerializer(serializers.Serializer[None]):
    other = serializers.UUIDField(help_text="An open gap of the same course.")


class GapChangeSerializer(serializers.Serializer[None]):
    status = serializers.ChoiceField([GapStatus.OPEN.value, GapStatus.DISMISSED.value])


class GapQuestionSerializer(serializers.Serializer[object]):
    id = serializers.IntegerField()
    message_id = serializers.UUIDField()
    question = serializers.CharField()
    asker = serializers.CharField(
        allow_null=True, help_text="Null unless they sent it, or the organization shows names."
    )
    note = serializers.CharField(help_text="What they wrote when they sent it.")
    comment = serializers.CharField(help_text="What they wrote with their rating.")
    refused = serializers.BooleanField()
    thumbed_down = serializers.BooleanField()
    sent = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class InstructorAnswerSerializer(serializers.Serializer[Ask]):
    message_id = serializers.UUIDField()
    question = serializers.CharField(help_text="As you asked it.")
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    text = serializers.CharField()
    seen = serializers.BooleanField(source="answer_seen")


def detail(seat: Seat, gap: Gap) -> Response:
    if not (entry := inbox.entry_of(seat, gap)):
        raise Http404
    more = {"answer": gaps.answer_of(gap), "document_id": gap.document_id, "similar": inbox.similar_to(gap)}
    return Response(GapDetailSerializer(vars(entry) | more).data)


@extend_schema(tags=["insights"])
class GapList(Endpoint):
    pagination_class = MostAskedFirst

    @extend_schema(operation_id="list_gaps", parameters=[GapFilterSerializer], responses=GapSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        """Refused, thumbed-down and sent questions, grouped by meaning. The most asked come first."""
        ranked = inbox.ranked_gaps(staff_seat_in(self.member, course_id), **self.filters(GapFilterSerializer))
        entries = inbox.entries([row["gap"] for row in self.paginate_queryset(ranked) or []])
        return self.get_paginated_response(GapSerializer(entries, many=True).data)


@extend_schema(tags=["insights"])
class GapDetail(Endpoint):
    @extend_schema(operation_id="get_gap", responses=GapDetailSerializer)
    def get(self, request: Request, gap_id: UUID) -> Response:
        return detail(*inbox.gap_for(self.member, gap_id))

    @extend_schema(operation_id="update_gap", request=GapChangeSerializer, responses=GapDetailSerializer)
    def patch(self, request: Request, gap_id: UUID) -> Response:
        """Dismiss a gap, or reopen a dismissed one."""
        seat, gap = inbox.gap_for(self.member, gap_id)
        if status := self.validated(GapChangeSerializer, partial=True).get("status"):
            gaps.set_dismissed(seat, gap, dismissed=status == GapStatus.DISMISSED)
        return detail(seat, gap)


@extend_schema(tags=["insights"])
class GapAnswer(Endpoint):
    @extend_schema(operation_id="answer_gap", request=GapAnswerSerializer, responses={202: AcceptedSerializer})
    def post(self, request: Request, gap_id: UUID) -> Response:
        """The answer becomes a document that every learner of the course can read. Sent again, it is replaced."""
        seat, gap = inbox.gap_for(self.member, gap_id)
        job = gaps.answer_gap(seat, gap, **self.validated(GapAnswerSerializer))
        return Response(AcceptedSerializer(job).data, status=202)


@extend_schema(tags=["insights"])
class GapMerge(Endpoint):
    @extend_schema(operation_id="merge_gaps", request=GapMergeSerializer, responses=GapDetailSerializer)
    def post(self, request: Request, gap_id: UUID) -> Response:
        """The other gap's questions join this one, and it ceases to exist."""
        seat, gap = inbox.gap_for(self.member, gap_id)
        gaps.merge(seat, gap, self.validated(GapMergeSerializer)["other"])
        return detail(*inbox.gap_for(self.member, gap_id))


@extend_schema(tags=["insights"])
class GapQuestions(Endpoint):
    pagination_class = LatestFirst

    @extend_schema(operation_id="list_gap_questions", responses=GapQuestionSerializer(many=True))
    def get(self, request: Request, gap_id: UUID) -> Response:
        seat, gap = inbox.gap_for(self.member, gap_id)
        audit.record("gap.read", by=seat.member, target=gap, course=str(seat.course.id))
        questions = [inbox.asked(ask) for ask in self.paginate_queryset(with_messages(gap.asks.all())) or []]
        return self.get_paginated_response(GapQuestionSerializer(questions, many=True).data)


@extend_schema(tags=["insights"])
class GapSeparation(Endpoint):
    @extend_schema(operation_id="separate_gap_question", request=None, responses={201: GapDetailSerializer})
    def post(self, request: Request, gap_id: UUID, ask_id: int) -> Response:
        """Give a question that was grouped wrongly a gap of its own."""
        seat, gap = inbox.gap_for(self.member, gap_id)
        return Response(detail(seat, gaps.separate(seat, gap, ask_id)).data, status=201)


@extend_schema(tags=["insights"])
class InstructorAnswers(Endpoint):
    scope = Scope.ASK
    pagination_class = LatestFirst

    @extend_schema(operation_id="list_instructor_answers", responses=InstructorAnswerSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        """Your own questions that the course's staff have answered."""
        asks = telling.answered_asks(seat_in(self.member, course_id))
        return self.page_of(telling.with_answers(asks), InstructorAnswerSerializer)


@extend_schema(tags=["insights"])
class InstructorAnswersSeen(Endpoint):
    scope = Scope.ASK
    idempotent = False

    @extend_schema(operation_id="mark_instructor_answers_seen", request=None, responses={204: None})
    def post(self, request: Request, course_id: UUID) -> Response:
        telling.mark_seen(seat_in(self.member, course_id))
        return Response(status=204)
