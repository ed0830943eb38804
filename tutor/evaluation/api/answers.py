from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Scope
from tutor.chat.api.serializers import AnswerUsageSerializer, CitationSerializer, StepSerializer, answer_body
from tutor.chat.models import Message, Outcome, Rating
from tutor.courses.access import staff_seat_in
from tutor.evaluation import reviewing
from tutor.evaluation.api.golden import GoldenQuestionSerializer
from tutor.evaluation.diagnosis import Explanation, Fault, Finding, explain
from tutor.evaluation.labels import LONGEST_QUOTE
from tutor.site.fields import Text
from tutor.site.rest import Endpoint


class AnswerFilterSerializer(serializers.Serializer[None]):
    show = serializers.ChoiceField(list(reviewing.SELECTIONS), default="all")


class ReviewedAnswerSerializer(serializers.Serializer[Message]):
    message_id = serializers.UUIDField(source="id")
    question = serializers.SerializerMethodField()
    asker = serializers.SerializerMethodField(help_text="Null unless they sent it, or the organization shows names.")
    outcome = serializers.ChoiceField(Outcome.values)
    unsupported = serializers.BooleanField()
    rating = serializers.ChoiceField(Rating.values, allow_blank=True)
    created_at = serializers.DateTimeField()

    def get_question(self, message: Message) -> str:
        return reviewing.as_staff_read(message.question, message)

    def get_asker(self, message: Message) -> str | None:
        return reviewing.asker_name(message)


class ExpectedSerializer(serializers.Serializer[None]):
    expected = Text(
        max_length=LONGEST_QUOTE, allow_blank=True, default="", help_text="The sentence of the course that answers."
    )


class TracedTextSerializer(serializers.Serializer[None]):
    doc_id = serializers.CharField()
    title = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    text = serializers.CharField()


class TracedPassageSerializer(serializers.Serializer[None]):
    chunk_id = serializers.CharField()
    score = serializers.FloatField()
    found_by = serializers.ChoiceField(["dense", "bm25", "both", "context"])
    used = serializers.BooleanField()
    cited = serializers.BooleanField()
    expected = serializers.BooleanField()
    passage = TracedTextSerializer(source="hit", allow_null=True, help_text="Null once it has left the index.")


class ExplanationSerializer(serializers.Serializer[dict[str, object]]):
    fault = serializers.ChoiceField(Fault.values)
    finding = serializers.ChoiceField(Finding.choices)
    expected = serializers.CharField(allow_blank=True, help_text="What was sent, or else what the golden set says.")
    asker = serializers.CharField(allow_null=True)
    question = serializers.CharField()
    searched = serializers.CharField()
    comment = serializers.CharField(allow_blank=True)
    passages = TracedPassageSerializer(many=True)
    outcome = serializers.ChoiceField(Outcome.values)
    answer = serializers.CharField(allow_blank=True)
    notice = serializers.CharField(allow_null=True)
    citations = CitationSerializer(many=True)
    steps = StepSerializer(many=True)
    usage = AnswerUsageSerializer()
    prompt_version = serializers.CharField(allow_null=True)
    index_version = serializers.CharField(allow_null=True)


def explained(why: Explanation) -> Response:
    body = answer_body(why.answer) | vars(why) | {"answer": why.answer.message.answer, "fault": why.fault}
    return Response(ExplanationSerializer(body).data)


@extend_schema(tags=["evaluation"])
class AnswerList(Endpoint):
    serializer_class = ReviewedAnswerSerializer

    @extend_schema(
        operation_id="list_answers", parameters=[AnswerFilterSerializer], responses=ReviewedAnswerSerializer(many=True)
    )
    def get(self, request: Request, course_id: UUID) -> Response:
        """What the course's tutor was asked, for its staff. Reading is audited."""
        seat = staff_seat_in(self.member, course_id)
        chosen = reviewing.answers_in(seat, self.filters(AnswerFilterSerializer)["show"])
        return self.page_of(chosen, ReviewedAnswerSerializer)


@extend_schema(tags=["evaluation"])
class Why(Endpoint):
    scope = Scope.READ
    idempotent = False

    @extend_schema(operation_id="explain_answer", responses=ExplanationSerializer)
    def get(self, request: Request, message_id: UUID) -> Response:
        """An answer's trace, for the course's staff. Reading is audited."""
        return explained(explain(*reviewing.reviewed_answer(self.member, message_id)))

    @extend_schema(operation_id="diagnose_answer", request=ExpectedSerializer, responses=ExplanationSerializer)
    def post(self, request: Request, message_id: UUID) -> Response:
        """The same, with what became of the sentence that should have been used. It changes nothing."""
        seat, message = reviewing.reviewed_answer(self.member, message_id)
        return explained(explain(seat, message, **self.validated(ExpectedSerializer)))


@extend_schema(tags=["evaluation"])
class KeepAsGolden(Endpoint):
    @extend_schema(operation_id="keep_as_golden", request=ExpectedSerializer, responses={201: GoldenQuestionSerializer})
    def post(self, request: Request, message_id: UUID) -> Response:
        """Adds its question to the golden set, with `expected` as evidence or else with what the answer cites."""
        seat, message = reviewing.reviewed_answer(self.member, message_id)
        golden = reviewing.keep_as_golden(seat, message, **self.validated(ExpectedSerializer))
        return Response(GoldenQuestionSerializer(golden).data, status=201)
