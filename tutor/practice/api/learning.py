from typing import Any
from uuid import UUID

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.chat.api.serializers import AnswerSerializer, answer_body
from tutor.courses.access import Seat, own_seat_in
from tutor.practice import mastery, rounds, steps
from tutor.practice.access import round_in, source_named
from tutor.practice.api.bank import SupportSerializer
from tutor.practice.models import LONGEST_RESPONSE, LONGEST_TOPIC, ItemKind, Mode, State, Step
from tutor.site.fields import Text
from tutor.site.rest import Endpoint


class OwnMasterySerializer(serializers.Serializer[mastery.Mastery]):
    topic = serializers.CharField()
    tried = serializers.IntegerField(help_text="Items answered unaided.")
    known = serializers.IntegerField(help_text="Those of them whose latest unaided answer was right.")
    is_weak = serializers.BooleanField()


class PracticeRecordSerializer(serializers.Serializer[rounds.Overview]):
    due = serializers.IntegerField()
    next_due_at = serializers.DateTimeField(allow_null=True)
    topics = OwnMasterySerializer(many=True, help_text="Weakest first.")
    remembered = OwnMasterySerializer(many=True, help_text="The tutor is told the names of these.")
    unfinished_round_id = serializers.UUIDField(source="unfinished_round.id", allow_null=True)


class NewRoundSerializer(serializers.Serializer[None]):
    mode = serializers.ChoiceField(Mode.choices, default=Mode.QUIZ)
    doc_id = Text(max_length=255, default="", allow_blank=True)
    topic = Text(max_length=LONGEST_TOPIC, default="", allow_blank=True)
    length = serializers.IntegerField(min_value=1, max_value=rounds.LONGEST_ROUND, default=None, allow_null=True)


class OptionSerializer(serializers.Serializer[None]):
    id = serializers.CharField()
    text = serializers.CharField()


class PracticeStepSerializer(serializers.Serializer[None]):
    position = serializers.IntegerField()
    kind = serializers.ChoiceField(ItemKind.choices)
    prompt = serializers.CharField()
    options = OptionSerializer(many=True, help_text="Empty when the answer is to be typed.")
    state = serializers.ChoiceField(State.choices)
    hint = serializers.CharField(allow_blank=True)
    response = serializers.CharField(allow_blank=True)
    feedback = serializers.CharField(allow_blank=True)
    is_unaided = serializers.BooleanField(help_text="Whether it was graded and counts for mastery.")
    answer = serializers.CharField(allow_null=True, help_text="Null until it is answered or revealed.")
    support = SupportSerializer(allow_null=True)


class RoundSerializer(serializers.Serializer[None]):
    id = serializers.UUIDField()
    mode = serializers.ChoiceField(Mode.choices)
    notice = serializers.CharField(allow_blank=True)
    finished = serializers.IntegerField()
    right = serializers.IntegerField()
    next_position = serializers.IntegerField(allow_null=True)
    steps = PracticeStepSerializer(many=True)


class StepActionSerializer(serializers.Serializer[None]):
    action = serializers.ChoiceField(steps.ACTIONS, default="answer")
    option = Text(max_length=64, required=False, help_text="To answer: the id of an option.")
    text = Text(max_length=LONGEST_RESPONSE, required=False, help_text="An answer, or a question about the item.")
    rating = serializers.ChoiceField(list(steps.RATINGS), required=False, help_text="To rate, after revealing.")


class StepResultSerializer(PracticeStepSerializer):
    clarification = AnswerSerializer(allow_null=True, help_text="The tutor's reply to a question about this item.")


def step_body(step: Step) -> dict[str, Any]:
    item = step.item
    return {
        **{name: getattr(step, name) for name in ("position", "state", "response", "feedback", "is_unaided")},
        "kind": item.kind,
        "prompt": item.prompt,
        "options": [{"id": option.id, "text": option.text} for option in step.options],
        "hint": steps.hint_of(step),
        "answer": item.answer if step.shows_answer else None,
        "support": SupportSerializer(item).data if step.shows_answer else None,
    }


def round_body(progress: rounds.Progress) -> dict[str, Any]:
    return {
        **{name: getattr(progress.round, name) for name in ("id", "mode", "notice")},
        "finished": progress.finished,
        "right": progress.right,
        "next_position": progress.next and progress.next.position,
        "steps": [step_body(step) for step in progress.steps],
    }


class Practising(Endpoint):
    """A key practises as its own member."""

    scope = "ask"

    def progress(self, course_id: UUID, round_id: UUID) -> tuple[Seat, rounds.Progress]:
        seat = own_seat_in(self.member, course_id)
        return seat, rounds.progress_of(seat, round_in(seat, round_id))


@extend_schema(tags=["practice"])
class PracticeRecord(Practising):
    @extend_schema(operation_id="get_practice_record", responses=PracticeRecordSerializer)
    def get(self, request: Request, course_id: UUID) -> Response:
        """What is due, mastery by topic, and what the tutor remembers."""
        return Response(PracticeRecordSerializer(rounds.overview_of(own_seat_in(self.member, course_id))).data)

    @extend_schema(operation_id="clear_practice_record", responses={204: None})
    def delete(self, request: Request, course_id: UUID) -> Response:
        mastery.forget(own_seat_in(self.member, course_id))
        return Response(status=204)


@extend_schema(tags=["practice"])
class RoundList(Practising):
    @extend_schema(operation_id="start_round", request=NewRoundSerializer, responses={201: RoundSerializer})
    def post(self, request: Request, course_id: UUID) -> Response:
        """A quiz or flashcards on a document, a topic or both; or a review of what is due."""
        seat, body = own_seat_in(self.member, course_id), self.validated(NewRoundSerializer)
        document = source_named(seat, body["doc_id"]) if body["doc_id"] else None
        round_ = rounds.start_round(
            seat, Mode(body["mode"]), document=document, topic=body["topic"], length=body["length"]
        )
        return Response(round_body(rounds.progress_of(seat, round_)), status=201)


@extend_schema(tags=["practice"])
class RoundDetail(Practising):
    @extend_schema(operation_id="get_round", responses=RoundSerializer)
    def get(self, request: Request, course_id: UUID, round_id: UUID) -> Response:
        return Response(round_body(self.progress(course_id, round_id)[1]))


@extend_schema(tags=["practice"])
class StepDetail(Practising):
    @extend_schema(operation_id="act_on_step", request=StepActionSerializer, responses=StepResultSerializer)
    def post(self, request: Request, course_id: UUID, round_id: UUID, position: int) -> Response:
        """Text that asks a question is no attempt: the step stays pending, and `clarification` has the reply."""
        seat, progress = self.progress(course_id, round_id)
        if not (step := progress.at(position)):
            raise Http404
        steps.act(seat, step, **self.validated(StepActionSerializer))
        clarification = steps.clarification_of(seat, step)
        return Response(step_body(step) | {"clarification": clarification and answer_body(clarification)})
