from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.courses.access import document_named, instructor_seat_in, staff_seat_in
from tutor.practice import items
from tutor.practice.access import item_in, source_named
from tutor.practice.models import Item, ItemKind, ItemStatus
from tutor.site.fields import Text
from tutor.site.rest import Endpoint


class SupportSerializer(serializers.Serializer[Item]):
    """The sentence that supports an item."""

    doc_id = serializers.CharField(source="document.doc_id")
    title = serializers.CharField(source="document.title")
    page = serializers.IntegerField(allow_null=True)
    span = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    quote = serializers.CharField()


class PracticeItemSerializer(serializers.Serializer[Item]):
    id = serializers.UUIDField(read_only=True)
    kind = serializers.ChoiceField(ItemKind.choices, read_only=True)
    status = serializers.ChoiceField(ItemStatus.choices, read_only=True)
    topic = serializers.CharField(read_only=True)
    prompt = Text()
    answer = Text()
    wrong_options = serializers.ListField(child=Text(), max_length=20)
    is_retired = serializers.BooleanField()
    support = SupportSerializer(source="*", read_only=True)


class ItemFilterSerializer(serializers.Serializer[None]):
    doc_id = Text(required=False)
    status = serializers.ChoiceField(ItemStatus.choices, required=False)


class ItemSourceSerializer(serializers.Serializer[None]):
    doc_id = Text(max_length=255)


class ItemsMadeSerializer(serializers.Serializer[items.Made]):
    added = serializers.IntegerField()
    notice = serializers.CharField(allow_blank=True, help_text="Why a model wrote none.")


@extend_schema(tags=["practice"])
class ItemList(Endpoint):
    serializer_class = PracticeItemSerializer

    @extend_schema(
        operation_id="list_practice_items",
        parameters=[ItemFilterSerializer],
        responses=PracticeItemSerializer(many=True),
    )
    def get(self, request: Request, course_id: UUID) -> Response:
        seat, asked = staff_seat_in(self.member, course_id), self.filters(ItemFilterSerializer)
        document = document_named(seat, asked["doc_id"]) if "doc_id" in asked else None
        return self.page_of(items.bank(seat, document, asked.get("status", "")), PracticeItemSerializer)

    @extend_schema(operation_id="make_practice_items", request=ItemSourceSerializer, responses=ItemsMadeSerializer)
    def post(self, request: Request, course_id: UUID) -> Response:
        """Make items from a document before any learner asks for them."""
        seat = instructor_seat_in(self.member, course_id)
        made = items.prepare(seat, source_named(seat, self.validated(ItemSourceSerializer)["doc_id"]))
        return Response(ItemsMadeSerializer(made).data)


@extend_schema(tags=["practice"])
class ItemDetail(Endpoint):
    serializer_class = PracticeItemSerializer

    @extend_schema(operation_id="get_practice_item")
    def get(self, request: Request, course_id: UUID, item_id: UUID) -> Response:
        return Response(PracticeItemSerializer(item_in(staff_seat_in(self.member, course_id), item_id)).data)

    @extend_schema(operation_id="update_practice_item")
    def patch(self, request: Request, course_id: UUID, item_id: UUID) -> Response:
        """Edit, retire or restore it. An edit must pass the checks that a new item does."""
        seat = instructor_seat_in(self.member, course_id)
        item = items.edit_item(seat, item_in(seat, item_id), **self.validated(PracticeItemSerializer, partial=True))
        return Response(PracticeItemSerializer(item).data)
