from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.courses.access import document_named, instructor_seat_in, own_seat_in, staff_seat_in
from tutor.site.fields import Text
from tutor.site.rest import Endpoint
from tutor.teaching import arrangements
from tutor.teaching.models import LONGEST_INSTRUCTIONS, LONGEST_REASON, Pause, Style, Teaching
from tutor.teaching.suggestions import suggestions


class TeachingSerializer(serializers.Serializer[Teaching]):
    style = serializers.ChoiceField(Style.choices)  # type: ignore[assignment]
    instructions = Text(max_length=LONGEST_INSTRUCTIONS, allow_blank=True)


class PauseSerializer(serializers.Serializer[Pause]):
    id = serializers.UUIDField(read_only=True)
    starts_at = serializers.DateTimeField(required=False, help_text="Now, if left out.")
    ends_at = serializers.DateTimeField()
    reason = Text(max_length=LONGEST_REASON, allow_blank=True, required=False, help_text="Learners are told this.")


class NewAssignmentSerializer(serializers.Serializer[None]):
    doc_id = Text(max_length=255)
    due_at = serializers.DateTimeField(default=None, allow_null=True, help_text="With none, hints never end.")
    key_doc_id = Text(max_length=255, default=None, allow_null=True)
    key_release_at = serializers.DateTimeField(default=None, allow_null=True, help_text="With none, it is for staff.")


class AssignmentSerializer(serializers.Serializer[arrangements.Assigned]):
    doc_id = serializers.CharField(source="document.doc_id")
    title = serializers.CharField(source="document.title")
    due_at = serializers.DateTimeField(allow_null=True)
    gets_hints = serializers.BooleanField(help_text="Whether it is not yet due.")
    key_doc_id = serializers.CharField(source="key.doc_id", allow_null=True)
    key_release_at = serializers.DateTimeField(allow_null=True)
    key_is_released = serializers.BooleanField()


class AssignmentsSerializer(serializers.Serializer[None]):
    results = AssignmentSerializer(many=True)


class SuggestionsSerializer(serializers.Serializer[None]):
    questions = serializers.ListField(child=serializers.CharField())


class SuggestionsFilterSerializer(serializers.Serializer[None]):
    doc_id = Text(required=False, help_text="Only from this document.")


@extend_schema(tags=["teaching"])
class TeachingDetail(Endpoint):
    serializer_class = TeachingSerializer

    @extend_schema(operation_id="get_teaching")
    def get(self, request: Request, course_id: UUID) -> Response:
        return Response(TeachingSerializer(Teaching.of(staff_seat_in(self.member, course_id).course.id)).data)

    @extend_schema(operation_id="update_teaching")
    def patch(self, request: Request, course_id: UUID) -> Response:
        seat = instructor_seat_in(self.member, course_id)
        teaching = arrangements.set_teaching(seat, **self.validated(TeachingSerializer, partial=True))
        return Response(TeachingSerializer(teaching).data)


@extend_schema(tags=["teaching"])
class PauseList(Endpoint):
    serializer_class = PauseSerializer

    @extend_schema(operation_id="list_pauses", responses=PauseSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        """Those that have not ended. Anyone in the course may look."""
        return self.page_of(arrangements.pauses_of(own_seat_in(self.member, course_id)), PauseSerializer)

    @extend_schema(operation_id="create_pause", responses={201: PauseSerializer})
    def post(self, request: Request, course_id: UUID) -> Response:
        """While it lasts, questions, search and practice get 423 `tutor_paused`, unless asked as staff."""
        pause = arrangements.add_pause(staff_seat_in(self.member, course_id), **self.validated(PauseSerializer))
        return Response(PauseSerializer(pause).data, status=201)


@extend_schema(tags=["teaching"])
class PauseDetail(Endpoint):
    @extend_schema(operation_id="cancel_pause", responses={204: None})
    def delete(self, request: Request, course_id: UUID, pause_id: UUID) -> Response:
        arrangements.cancel_pause(staff_seat_in(self.member, course_id), pause_id)
        return Response(status=204)


@extend_schema(tags=["teaching"])
class AssignmentList(Endpoint):
    @extend_schema(operation_id="list_assignments", responses=AssignmentsSerializer)
    def get(self, request: Request, course_id: UUID) -> Response:
        assigned = arrangements.assignments_of(staff_seat_in(self.member, course_id))
        return Response({"results": AssignmentSerializer(assigned, many=True).data})  # type: ignore[arg-type]

    @extend_schema(operation_id="set_assignment", request=NewAssignmentSerializer, responses=AssignmentSerializer)
    def post(self, request: Request, course_id: UUID) -> Response:
        """Mark a document as an assignment, and another as its key. Sent again, it replaces all of these."""
        seat, body = instructor_seat_in(self.member, course_id), self.validated(NewAssignmentSerializer)
        document, key = document_named(seat, body.pop("doc_id")), body.pop("key_doc_id")
        assigned = arrangements.set_assignment(seat, document, key=key and document_named(seat, key), **body)
        return Response(AssignmentSerializer(assigned).data)


@extend_schema(tags=["teaching"])
class Suggestions(Endpoint):
    scope = "ask"

    @extend_schema(
        operation_id="suggest_questions", parameters=[SuggestionsFilterSerializer], responses=SuggestionsSerializer
    )
    def get(self, request: Request, course_id: UUID) -> Response:
        """Questions to offer in an empty chat, from what every learner of the course may read."""
        seat = own_seat_in(self.member, course_id).as_learner()
        named = self.filters(SuggestionsFilterSerializer).get("doc_id")
        return Response({"questions": suggestions(seat.audience(), document_named(seat, named).id if named else None)})
