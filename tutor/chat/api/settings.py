from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import require_admin
from retrieval.models import Document
from tutor.chat import context_lines, privacy
from tutor.courses.access import document_for
from tutor.llm.models import Destination
from tutor.site.fields import Switch, Text
from tutor.site.rest import Endpoint


class TutorSettingsSerializer(serializers.Serializer[Any]):
    destination = serializers.ChoiceField(Destination.values, help_text="Where questions and passages may be sent.")
    mask_questions = serializers.BooleanField()
    support_contacts = Text(allow_blank=True, max_length=2000, help_text="One to a line.")


class MaskingSerializer(serializers.Serializer[Any]):
    masked = Switch(help_text="Whether emails, phone and id numbers are masked for the model.")


class EstimateSerializer(serializers.Serializer[Any]):
    passages = serializers.IntegerField()
    model = serializers.CharField()
    dollars = serializers.DecimalField(12, 6)


class ContextLinesSerializer(serializers.Serializer[Any]):
    estimate = EstimateSerializer(allow_null=True, help_text="Null without a model, or before the document is read.")
    status = serializers.ChoiceField(["none", "running", "ready", "failed"])
    written = serializers.IntegerField()
    error = serializers.CharField(allow_null=True)


@extend_schema(tags=["chat"])
class TutorSettings(Endpoint):
    @extend_schema(operation_id="get_tutor_settings", responses=TutorSettingsSerializer)
    def get(self, request: Request) -> Response:
        require_admin(self.member)
        return Response(privacy.tutor_settings())

    @extend_schema(
        operation_id="change_tutor_settings", request=TutorSettingsSerializer, responses=TutorSettingsSerializer
    )
    def patch(self, request: Request) -> Response:
        privacy.change_settings(by=require_admin(self.member), **self.validated(TutorSettingsSerializer, partial=True))
        return Response(privacy.tutor_settings())


@extend_schema(tags=["documents"])
class Masking(Endpoint):
    @extend_schema(operation_id="get_document_masking", responses=MaskingSerializer)
    def get(self, request: Request, document_id: UUID) -> Response:
        seat, document = document_for(self.member, document_id)
        seat.require_instructor()
        return Response({"masked": privacy.is_masked(document)})

    @extend_schema(operation_id="set_document_masking", request=MaskingSerializer, responses=MaskingSerializer)
    def put(self, request: Request, document_id: UUID) -> Response:
        seat, document = document_for(self.member, document_id)
        body = self.validated(MaskingSerializer)
        privacy.set_masking(seat, document, **body)
        return Response(body)


@extend_schema(tags=["documents"])
class DocumentContextLines(Endpoint):
    @extend_schema(operation_id="get_context_lines", responses=ContextLinesSerializer)
    def get(self, request: Request, document_id: UUID) -> Response:
        """What model-written context lines would cost, and how far they are."""
        seat, document = document_for(self.member, document_id)
        seat.require_instructor()
        return Response(self.progress(document))

    @extend_schema(operation_id="write_context_lines", request=None, responses={202: ContextLinesSerializer})
    def post(self, request: Request, document_id: UUID) -> Response:
        """It may follow the upload at once: the lines are then written when the document has been read."""
        seat, document = document_for(self.member, document_id)
        context_lines.request_lines(seat, document)
        return Response(self.progress(document), status=202)

    def progress(self, document: Document) -> Any:
        work = context_lines.lines_of(document)
        state = {"status": work.status, "written": work.written, "error": work.error or None} if work else {}
        body = {"estimate": context_lines.estimate(document), "status": "none", "written": 0, "error": None}
        return ContextLinesSerializer(body | state).data
