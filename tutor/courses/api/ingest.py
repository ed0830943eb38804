from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retrieval.archives import progress_of
from retrieval.models import Document, IngestJob, Status
from tenants.problems import Conflict
from tutor.courses import documents
from tutor.courses.access import Seat, instructor_seat_in, job_for
from tutor.courses.models import Kind, Visibility
from tutor.courses.stray_limits import OTHER_NAMES, limits_in
from tutor.site.fields import JsonObject, Switch, Text
from tutor.site.rest import Endpoint
from tutor.site.slips import WHOLE_BODY, Slip


class DetailsSerializer(serializers.Serializer[None]):
    title = Text(max_length=300, required=False, help_text="By default the file's own title, or else its name.")
    metadata = JsonObject(
        required=False, help_text="Your own keys and values, which `filters` can match. They never limit who may read."
    )
    visibility = serializers.ChoiceField(
        Visibility.choices, required=False, help_text="By default `learners`, but `staff` for an answer key."
    )
    groups = serializers.ListField(
        child=serializers.UUIDField(), required=False, help_text="Limits it to these groups. Empty: every learner."
    )
    release_at = serializers.DateTimeField(required=False, allow_null=True)
    kind = serializers.ChoiceField(Kind.choices, required=False)
    pinned = Switch(required=False, help_text="The tutor has a pinned document before it at every question.")
    due_at = serializers.DateTimeField(required=False, allow_null=True)

    guessed_names = OTHER_NAMES

    def slips(self, body: Mapping[str, Any]) -> Iterator[Slip]:
        """`metadata` is checked later, when the course's groups are known."""
        unknown = {name: value for name, value in body.items() if name not in self.fields}
        for limit in limits_in(unknown, besides=body):
            if "." in limit.path:
                yield WHOLE_BODY, f"There is no field {limit.path!r}. Use `{limit.field}`."


class IngestSerializer(DetailsSerializer):
    course_id = serializers.UUIDField()
    doc_id = serializers.RegexField(
        r"^[^\x00-\x1f]+$",
        max_length=255,
        required=False,
        help_text="Your own name for the document. Sent again, it replaces that document.",
    )
    file = serializers.FileField(required=False, allow_empty_file=True)
    source = Text(required=False, max_length=1000, help_text="The name, for `content`.")  # type: ignore[assignment]
    content = Text(required=False, trim_whitespace=False, help_text="Text, in place of `file`.")

    # Ignored, this would leave the old document beside its successor.
    guessed_names = DetailsSerializer.guessed_names | {"document_id": "doc_id"}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("file" in attrs) == ("content" in attrs) or not ("file" in attrs or "source" in attrs):
            raise serializers.ValidationError("Send either `file`, or `source` and `content`.")
        return attrs


class AcceptedSerializer(serializers.Serializer[IngestJob]):
    ingest_job_id = serializers.UUIDField(source="id")
    doc_id = serializers.CharField(source="version.document.doc_id")
    document_id = serializers.UUIDField(source="version.document_id")


class IngestJobSerializer(serializers.Serializer[IngestJob]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Status.choices, help_text="`ready` means fully indexed.")
    progress = serializers.SerializerMethodField(help_text="From 0 to 1.")
    error = serializers.CharField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())

    def get_progress(self, job: IngestJob) -> float:
        return round(progress_of(job), 3)


@extend_schema(tags=["documents"])
class Ingest(Endpoint):
    @extend_schema(operation_id="ingest_document", request=IngestSerializer, responses={202: AcceptedSerializer})
    def post(self, request: Request) -> Response:
        """Add or replace a document. An archive becomes one document per item, and its job stands for them all."""
        body = self.validated(IngestSerializer)
        seat = instructor_seat_in(self.member, body.pop("course_id"))
        if "file" in body:
            job = documents.upload_document(seat, body.pop("file"), name=body.pop("source", ""), **body)
        else:
            job = documents.write_note(seat, **body)
        return Response(AcceptedSerializer(job).data, status=202)


@extend_schema(tags=["documents"])
class JobDetail(Endpoint):
    @extend_schema(operation_id="get_ingest_job", responses=IngestJobSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(IngestJobSerializer(job_for(self.member, job_id)[1]).data)


class JobAction(Endpoint):
    def latest(self, job_id: UUID) -> tuple[Seat, Document]:
        seat, job = job_for(self.member, job_id)
        if job.version.document.job_id != job.id:
            raise Conflict("A newer upload of this document has taken this one's place.")
        return seat, job.version.document


@extend_schema(tags=["documents"])
class JobCancel(JobAction):
    @extend_schema(operation_id="cancel_ingest_job", request=None, responses=IngestJobSerializer)
    def post(self, request: Request, job_id: UUID) -> Response:
        """The job ends as `failed`. An earlier version of the document stays."""
        documents.cancel_upload(*self.latest(job_id))
        return Response(IngestJobSerializer(job_for(self.member, job_id)[1]).data)


@extend_schema(tags=["documents"])
class JobRetry(JobAction):
    @extend_schema(operation_id="retry_ingest_job", request=None, responses={202: IngestJobSerializer})
    def post(self, request: Request, job_id: UUID) -> Response:
        documents.retry_upload(*self.latest(job_id))
        return Response(IngestJobSerializer(job_for(self.member, job_id)[1]).data, status=202)
