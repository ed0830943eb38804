from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Scope
from retrieval.index.api import Filters, Hit
from tutor.courses.access import asking_seat_in
from tutor.courses.searching import search_in_turn
from tutor.site.fields import JsonObject, Text
from tutor.site.rest import Endpoint
from tutor.teaching.plans import plan_of

MOST_NAMES = 1000


class TurnSerializer(serializers.Serializer[None]):
    role = serializers.ChoiceField(["user", "assistant"])
    content = Text(allow_blank=True, max_length=50_000)


class FiltersSerializer(serializers.Serializer[None]):
    """Each field narrows the search. None can widen what the audience may read."""

    doc_ids = serializers.ListField(child=serializers.CharField(), required=False, max_length=MOST_NAMES)
    sources = serializers.ListField(child=serializers.CharField(), required=False, max_length=MOST_NAMES)
    documents = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=MOST_NAMES)
    metadata = JsonObject(required=False, help_text="Pairs that a document's metadata must hold.")
    uploaded_after = serializers.DateTimeField(required=False)
    uploaded_before = serializers.DateTimeField(required=False)

    def to_internal_value(self, data: Any) -> Filters:
        checked = super().to_internal_value(data)
        # A misspelt filter that was ignored would return more than was asked for.
        if unknown := sorted(set(data) - set(self.fields)):
            cause = f"There is no filter {unknown[0][:50]!r}. Use {', '.join(self.fields)}."
            raise serializers.ValidationError({"non_field_errors": [cause]})
        checked.update({name: tuple(value) for name, value in checked.items() if isinstance(value, list)})
        return Filters(**checked)


class SearchSerializer(serializers.Serializer[None]):
    """Checked, `filters` is a `Filters`. Give `course_id` and `as_member` to `asking_seat_in`."""

    course_id = serializers.UUIDField()
    query = Text(max_length=8000)
    top_k = serializers.IntegerField(default=8, min_value=1, max_value=100)
    filters = FiltersSerializer(default=None, allow_null=True)
    history = serializers.ListField(child=TurnSerializer(), default=list, max_length=100)
    as_member = serializers.CharField(
        default=None,
        allow_null=True,
        help_text="A member's id or email: see what they may. Without it, see what every learner may.",
    )

    guessed_names = {"doc_ids": "filters"}


class HitSerializer(serializers.Serializer[Any]):
    chunk_id = serializers.CharField()
    doc_id = serializers.CharField()
    document_id = serializers.UUIDField()
    source = serializers.CharField()  # type: ignore[assignment]
    title = serializers.CharField()
    headings = serializers.ListField(child=serializers.CharField())
    page = serializers.IntegerField(allow_null=True)
    span = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    text = serializers.CharField(help_text="The span, after its table's header row if it continues a table.")
    score = serializers.FloatField()


class ResultsSerializer(serializers.Serializer[Any]):
    results = HitSerializer(many=True)


def result(hit: Hit) -> dict[str, Any]:
    return {
        "chunk_id": str(hit.chunk_id),
        "doc_id": hit.doc_id,
        "document_id": hit.document_id,
        "source": hit.source,
        "title": hit.title,
        "headings": hit.headings,
        "page": hit.page,
        "span": [hit.start, hit.end],
        "text": f"{hit.table_header}\n{hit.text}" if hit.table_header else hit.text,
        "score": hit.score,
    }


@extend_schema(tags=["search"])
class Search(Endpoint):
    scope = Scope.ASK
    idempotent = False

    @extend_schema(operation_id="search", request=SearchSerializer, responses=ResultsSerializer)
    def post(self, request: Request) -> Response:
        """The ranking that `/query` uses, best first, before the relevance floor."""
        body = self.validated(SearchSerializer)
        seat = asking_seat_in(self.member, body.pop("course_id"), body.pop("as_member"))
        audience = seat.audience()
        plan_of(audience).require_unpaused()
        ranking = search_in_turn(audience, **body)
        return Response({"results": [result(hit) for hit in ranking.hits]})
