from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, get_args
from uuid import UUID

from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retrieval.extraction import BlockKind
from retrieval.models import Document, Status
from tutor.courses import documents
from tutor.courses.access import Seat, document_for, document_named, documents_of, instructor_seat_in, seat_in
from tutor.courses.api.ingest import DetailsSerializer
from tutor.courses.downloads import original_file
from tutor.courses.listing import with_progress
from tutor.courses.models import Kind, Visibility
from tutor.site.rest import Endpoint
from tutor.site.slips import WHOLE_BODY, Slip


class LatestUploadSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Status.choices)
    error = serializers.CharField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())


class DocumentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    doc_id = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    title = serializers.CharField()
    metadata = serializers.DictField()
    visibility = serializers.SerializerMethodField()
    groups = serializers.ListField(child=serializers.UUIDField())
    release_at = serializers.DateTimeField(allow_null=True)
    kind = serializers.ChoiceField(Kind.choices, source="material.kind")
    pinned = serializers.BooleanField(source="material.pinned")
    due_at = serializers.DateTimeField(source="material.due_at", allow_null=True)
    page_count = serializers.IntegerField(allow_null=True)
    archive_id = serializers.UUIDField(allow_null=True, help_text="The archive that it came in.")
    version_id = serializers.UUIDField(allow_null=True, help_text="The version that search sees, if any.")
    job = serializers.SerializerMethodField(help_text="Of the latest upload. Null for a learner.")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField(Visibility.choices))
    def get_visibility(self, document: Document) -> str:
        return Visibility.STAFF if document.staff_only else Visibility.LEARNERS

    @extend_schema_field(LatestUploadSerializer(allow_null=True))
    def get_job(self, document: Document) -> dict[str, Any] | None:
        return LatestUploadSerializer(document.job).data if self.context["seat"].is_staff and document.job else None


class DocumentChangeSerializer(DetailsSerializer):
    def slips(self, body: Mapping[str, Any]) -> Iterator[Slip]:
        if body.keys() & {"content", "file"}:
            yield WHOLE_BODY, "To replace the text, send it to /ingest/document with this `doc_id`."
        yield from super().slips(body)


class BlockSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(get_args(BlockKind))
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    page = serializers.IntegerField(allow_null=True)
    level = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True)


class DocumentTextSerializer(serializers.Serializer[Any]):
    version_id = serializers.UUIDField()
    text = serializers.CharField(help_text="Spans count its Unicode code points.")
    blocks = BlockSerializer(many=True)


def described(seat: Seat, doc_id: str) -> Response:
    return Response(DocumentSerializer(document_named(seat, doc_id), context={"seat": seat}).data)


@extend_schema(tags=["documents"])
class DocumentList(Endpoint):
    @extend_schema(operation_id="list_documents", responses=DocumentSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        """Those that the key's member may read."""
        seat = seat_in(self.member, course_id)
        page = self.paginate_queryset(with_progress(documents_of(seat)))
        return self.get_paginated_response(DocumentSerializer(page, many=True, context={"seat": seat}).data)


@extend_schema(tags=["documents"])
class DocumentDetail(Endpoint):
    serializer_class = DocumentSerializer

    @extend_schema(operation_id="get_document")
    def get(self, request: Request, course_id: UUID, doc_id: str) -> Response:
        return described(seat_in(self.member, course_id), doc_id)

    @extend_schema(operation_id="update_document", request=DocumentChangeSerializer)
    def patch(self, request: Request, course_id: UUID, doc_id: str) -> Response:
        """Takes effect at once."""
        seat = instructor_seat_in(self.member, course_id)
        document = document_named(seat, doc_id)
        documents.update_document(seat, document, **self.validated(DocumentChangeSerializer))
        return described(seat, doc_id)

    @extend_schema(operation_id="delete_document")
    def delete(self, request: Request, course_id: UUID, doc_id: str) -> Response:
        """Removes its text, vectors and file; of an archive, those of all its items."""
        seat = instructor_seat_in(self.member, course_id)
        documents.delete_documents(seat, document_named(seat, doc_id))
        return Response(status=204)


@extend_schema(tags=["documents"])
class DocumentText(Endpoint):
    @extend_schema(operation_id="get_document_text", responses=DocumentTextSerializer)
    def get(self, request: Request, document_id: UUID) -> Response:
        """What was read from the file."""
        version = document_for(self.member, document_id)[1].version
        if not version:
            raise Http404
        blocks = [asdict(block) for block in version.extraction().blocks]
        return Response({"version_id": version.id, "text": version.text, "blocks": blocks})


@extend_schema(tags=["documents"])
class DocumentFile(Endpoint):
    @extend_schema(operation_id="download_document", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, document_id: UUID) -> FileResponse:
        """The file as it was uploaded. One with hidden parts, such as hidden slides, is for staff only."""
        return original_file(*document_for(self.member, document_id))
