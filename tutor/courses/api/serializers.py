"""A document as the API shows it, and the details that a caller may set."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retrieval.models import Document, Status
from tutor.courses.models import Kind, Visibility
from tutor.site.fields import JsonObject, Switch, Text, refuse_unknown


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


class DetailsSerializer(serializers.Serializer[None]):
    title = Text(max_length=300, required=False, help_text="By default the file's own title, or else its name.")
    metadata = JsonObject(required=False, help_text="Your own keys and values, which `filters` can match.")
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

    def to_internal_value(self, data: Any) -> Any:
        checked = super().to_internal_value(data)
        # A caller may send a document back as they read it, with the fields that cannot be set.
        refuse_unknown(data, self.fields, harmless=["tenant_id", *DocumentSerializer().fields])
        return checked
