from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.courses.access import staff_seat_in
from tutor.evaluation import files, golden
from tutor.evaluation.labels import LabelSerializer
from tutor.evaluation.models import Cause, Check, Origin, Verdict
from tutor.evaluation.report_cards import ReportCard, report_card
from tutor.site.rest import Endpoint


class GoldenQuestionSerializer(LabelSerializer):
    id = serializers.UUIDField()
    origin = serializers.ChoiceField(Origin.choices)
    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True, help_text="Empty until it has been checked.")
    rank = serializers.IntegerField(allow_null=True, help_text="Where search put its evidence.")
    worse_since = serializers.DateTimeField(allow_null=True, help_text="When it stopped passing.")
    worse_after = serializers.ListField(child=serializers.ChoiceField(Cause.choices), help_text="What had changed.")
    created_at = serializers.DateTimeField()


class GoldenSetUploadSerializer(serializers.Serializer[None]):
    file = serializers.FileField(help_text="CSV or JSON Lines.")


class GoldenSetStoredSerializer(serializers.Serializer[golden.Stored]):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class FileTypeSerializer(serializers.Serializer[None]):
    type = serializers.ChoiceField(["jsonl", "csv"], default="jsonl")


class CheckScoreSerializer(serializers.Serializer[None]):
    passed = serializers.IntegerField()
    total = serializers.IntegerField()


class CheckSerializer(serializers.Serializer[Check]):
    created_at = serializers.DateTimeField()
    causes = serializers.ListField(child=serializers.ChoiceField(Cause.choices), help_text="What had changed.")
    retrieval = CheckScoreSerializer()
    refusal = CheckScoreSerializer()
    leaks = CheckScoreSerializer()


class ReportCardSerializer(serializers.Serializer[ReportCard]):
    is_current = serializers.BooleanField(help_text="False while a check is due. Ask again in a minute.")
    question_count = serializers.IntegerField()
    worse = GoldenQuestionSerializer(many=True, help_text="They fail now, and passed before.")
    failing = GoldenQuestionSerializer(many=True, help_text="They have never passed.")
    checks = CheckSerializer(many=True, help_text="Newest first.")


@extend_schema(tags=["evaluation"])
class GoldenQuestionList(Endpoint):
    serializer_class = GoldenQuestionSerializer

    @extend_schema(operation_id="list_golden_questions", responses=GoldenQuestionSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        course = staff_seat_in(self.member, course_id).course
        return self.page_of(course.golden_questions.all(), GoldenQuestionSerializer)

    @extend_schema(
        operation_id="add_golden_question", request=LabelSerializer, responses={201: GoldenQuestionSerializer}
    )
    def post(self, request: Request, course_id: UUID) -> Response:
        """A question that the set already holds takes the new label."""
        added = golden.add_golden_question(staff_seat_in(self.member, course_id), **self.validated(LabelSerializer))
        return Response(GoldenQuestionSerializer(added).data, status=201)


@extend_schema(tags=["evaluation"])
class GoldenQuestionDetail(Endpoint):
    serializer_class = GoldenQuestionSerializer

    @extend_schema(operation_id="get_golden_question")
    def get(self, request: Request, course_id: UUID, golden_id: UUID) -> Response:
        found = golden.golden_question_in(staff_seat_in(self.member, course_id), golden_id)
        return Response(GoldenQuestionSerializer(found).data)

    @extend_schema(operation_id="update_golden_question", request=LabelSerializer)
    def patch(self, request: Request, course_id: UUID, golden_id: UUID) -> Response:
        seat = staff_seat_in(self.member, course_id)
        found = golden.golden_question_in(seat, golden_id)
        changed = golden.change_golden_question(seat, found, **self.validated(LabelSerializer, partial=True))
        return Response(GoldenQuestionSerializer(changed).data)

    @extend_schema(operation_id="delete_golden_question")
    def delete(self, request: Request, course_id: UUID, golden_id: UUID) -> Response:
        seat = staff_seat_in(self.member, course_id)
        golden.delete_golden_question(seat, golden.golden_question_in(seat, golden_id))
        return Response(status=204)


@extend_schema(tags=["evaluation"])
class GoldenSetFile(Endpoint):
    @extend_schema(
        operation_id="export_golden_questions",
        parameters=[FileTypeSerializer],
        responses={(200, "application/jsonl"): OpenApiTypes.STR, (200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, course_id: UUID) -> HttpResponseBase:
        return files.export_golden_set(staff_seat_in(self.member, course_id), self.filters(FileTypeSerializer)["type"])

    @extend_schema(
        operation_id="import_golden_questions",
        request={"multipart/form-data": GoldenSetUploadSerializer},
        responses=GoldenSetStoredSerializer,
    )
    def post(self, request: Request, course_id: UUID) -> Response:
        """Adds the whole file or, if a line cannot be used, none of it."""
        seat = staff_seat_in(self.member, course_id)
        stored = golden.store(seat, files.read(self.validated(GoldenSetUploadSerializer)["file"]))
        return Response(GoldenSetStoredSerializer(stored).data)


@extend_schema(tags=["evaluation"])
class ReportCardDetail(Endpoint):
    @extend_schema(operation_id="get_report_card", responses=ReportCardSerializer)
    def get(self, request: Request, course_id: UUID) -> Response:
        return Response(ReportCardSerializer(report_card(staff_seat_in(self.member, course_id).course)).data)
