from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.chat import conversations
from tutor.chat.api.serializers import STATES, AnswerSerializer, answer_body
from tutor.chat.models import LONGEST_COMMENT, Conversation, Message, Rating
from tutor.chat.panel import data_url, panel_for
from tutor.courses.access import Seat
from tutor.site.fields import Text
from tutor.site.rest import Endpoint


class ConversationSerializer(serializers.ModelSerializer[Conversation]):
    course_id = serializers.UUIDField(read_only=True)
    title = Text(max_length=100)

    class Meta:
        model = Conversation
        fields = ["id", "course_id", "title", "created_at", "updated_at"]
        read_only_fields = ["updated_at"]


class ConversationFilters(serializers.Serializer[None]):
    course_id = serializers.UUIDField(required=False)
    q = Text(default="", allow_blank=True, max_length=200, help_text="Words in its title or its questions.")


class FeedbackSerializer(serializers.Serializer[None]):
    rating = serializers.ChoiceField(Rating.values, allow_null=True, help_text="Null takes it back.")
    comment = Text(default="", allow_blank=True, max_length=LONGEST_COMMENT)


class InstructorRequestSerializer(serializers.Serializer[None]):
    note = Text(default="", allow_blank=True, max_length=LONGEST_COMMENT)


class SourceLineSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(source="line.block.kind")
    seconds = serializers.FloatField(source="line.block.seconds", allow_null=True)
    before = serializers.CharField(allow_blank=True)
    marked = serializers.CharField(allow_blank=True, help_text="The part of this block that is cited.")
    after = serializers.CharField(allow_blank=True)


class SourceSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(STATES)
    place = serializers.CharField(allow_blank=True, help_text="The printed page, slide, section or time.")
    page = serializers.IntegerField(allow_null=True)
    has_picture = serializers.BooleanField()
    lines = SourceLineSerializer(many=True)
    earlier = serializers.IntegerField(allow_null=True, help_text="The `part` before these lines.")
    later = serializers.IntegerField(allow_null=True, help_text="The `part` after them.")


class PartFilter(serializers.Serializer[Any]):
    part = serializers.IntegerField(
        min_value=1, required=False, help_text="Another page or section than the cited one."
    )


class PictureSerializer(serializers.Serializer[Any]):
    image = serializers.CharField(help_text="A PNG, as a data URL.")
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    boxes = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField(), min_length=4, max_length=4),
        help_text="Left, top, width and height of each cited line, as fractions of the page.",
    )


def reply_with(seat: Seat, message: Message) -> Response:
    return Response(answer_body(conversations.as_they_stand(seat, [message])[0]))


@extend_schema(tags=["chat"])
class ChatEndpoint(Endpoint):
    scope = "ask"


class ConversationList(ChatEndpoint):
    @extend_schema(
        operation_id="list_conversations", parameters=[ConversationFilters], responses=ConversationSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """The conversations of this key's member."""
        chosen = self.filters(ConversationFilters)
        own = conversations.conversations_of(self.member, chosen.pop("q"))
        return self.page_of(own.filter(**chosen), ConversationSerializer)


class ConversationDetail(ChatEndpoint):
    @extend_schema(operation_id="get_conversation", responses=ConversationSerializer)
    def get(self, request: Request, conversation_id: UUID) -> Response:
        return Response(ConversationSerializer(conversations.conversation_for(self.member, conversation_id)[1]).data)

    @extend_schema(operation_id="rename_conversation", request=ConversationSerializer, responses=ConversationSerializer)
    def patch(self, request: Request, conversation_id: UUID) -> Response:
        _, conversation = conversations.conversation_for(self.member, conversation_id)
        conversations.rename(conversation, self.validated(ConversationSerializer)["title"])
        return Response(ConversationSerializer(conversation).data)

    @extend_schema(operation_id="delete_conversation", responses={204: None})
    def delete(self, request: Request, conversation_id: UUID) -> Response:
        conversations.delete(conversations.conversation_for(self.member, conversation_id)[1])
        return Response(status=204)


class MessageList(ChatEndpoint):
    @extend_schema(operation_id="list_messages", responses=AnswerSerializer(many=True))
    def get(self, request: Request, conversation_id: UUID) -> Response:
        """Each is a question with its answer. The newest comes first."""
        seat, conversation = conversations.conversation_for(self.member, conversation_id)
        page = self.paginate_queryset(conversation.messages.prefetch_related("citations")) or []
        return self.get_paginated_response([*map(answer_body, conversations.as_they_stand(seat, list(page)))])


class MessageDetail(ChatEndpoint):
    @extend_schema(operation_id="get_message", responses=AnswerSerializer)
    def get(self, request: Request, message_id: UUID) -> Response:
        return reply_with(*conversations.message_for(self.member, message_id))


class Feedback(ChatEndpoint):
    @extend_schema(operation_id="rate_message", request=FeedbackSerializer, responses=AnswerSerializer)
    def put(self, request: Request, message_id: UUID) -> Response:
        seat, message = conversations.message_for(self.member, message_id)
        body = self.validated(FeedbackSerializer)
        conversations.rate(message, body["rating"] or "", body["comment"])
        return reply_with(seat, message)


class InstructorRequest(ChatEndpoint):
    idempotent = False

    @extend_schema(operation_id="ask_instructor", request=InstructorRequestSerializer, responses=AnswerSerializer)
    def post(self, request: Request, message_id: UUID) -> Response:
        """Send the question to the course's staff, under the member's name. A second call changes nothing."""
        seat, message = conversations.message_for(self.member, message_id)
        conversations.ask_instructor(message, self.validated(InstructorRequestSerializer)["note"])
        return reply_with(seat, message)


class CitedSource(ChatEndpoint):
    @extend_schema(operation_id="get_cited_source", parameters=[PartFilter], responses=SourceSerializer)
    def get(self, request: Request, message_id: UUID, number: int) -> Response:
        """The text around a citation, in the document as it is now."""
        seat, message = conversations.message_for(self.member, message_id)
        return Response(SourceSerializer(panel_for(seat, message, number, **self.filters(PartFilter))).data)


class CitedPage(ChatEndpoint):
    @extend_schema(operation_id="get_cited_page", parameters=[PartFilter], responses=PictureSerializer)
    def get(self, request: Request, message_id: UUID, number: int) -> Response:
        """The cited page of a PDF."""
        seat, message = conversations.message_for(self.member, message_id)
        picture = panel_for(seat, message, number, **self.filters(PartFilter)).picture()
        return Response(
            {"image": data_url(picture), "width": picture.width, "height": picture.height, "boxes": picture.boxes}
        )
