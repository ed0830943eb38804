from typing import Any

from rest_framework import serializers

from tutor.chat.answers import Answer
from tutor.chat.models import Citation, Outcome, Progress, Rating

STATES = ["current", "changed", "removed"]


class CitationSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="As in the answer's markers.")
    doc_id = serializers.CharField()
    document_id = serializers.UUIDField()
    chunk_id = serializers.CharField()
    span = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    source = serializers.CharField()  # type: ignore[assignment]
    title = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    page_label = serializers.CharField(allow_null=True, help_text="As printed on the page, where that differs.")
    quote = serializers.CharField(allow_blank=True, help_text="Exactly the span. Empty once the source is removed.")
    state = serializers.ChoiceField(STATES)


class TraceSerializer(serializers.Serializer[Any]):
    chunk_id = serializers.CharField()
    score = serializers.FloatField()
    source = serializers.ChoiceField(["dense", "bm25", "both", "context"])  # type: ignore[assignment]
    used = serializers.BooleanField(help_text="Whether the model was given it or, in quote mode, it was quoted.")


class StepSerializer(serializers.Serializer[Any]):
    tool = serializers.ChoiceField(["search", "read", "outline", "unknown"])
    label = serializers.CharField()  # type: ignore[assignment]
    failed = serializers.BooleanField()


class AnswerUsageSerializer(serializers.Serializer[Any]):
    """Of the calls that wrote the answer. The ledger also has the rewriting of a follow-up."""

    model = serializers.CharField(allow_null=True)
    calls = serializers.IntegerField()
    cached = serializers.BooleanField(help_text="Whether this is an earlier answer to the same prompt.")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()


class AnswerSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(Outcome.values, allow_null=True, help_text="Null if nothing was ever written.")
    answer = serializers.CharField(allow_blank=True, help_text="Markdown with markers such as [1].")
    citations = CitationSerializer(many=True)
    retrieval_trace = TraceSerializer(many=True)
    notice = serializers.CharField(allow_null=True, help_text="Why this answer is quoted, cut short or unsupported.")
    conversation_id = serializers.UUIDField()
    message_id = serializers.UUIDField()
    usage = AnswerUsageSerializer()
    question = serializers.CharField()
    status = serializers.ChoiceField(Progress.values)
    unsupported = serializers.BooleanField(help_text="Whether it makes claims and cites nothing.")
    hint_step = serializers.IntegerField(help_text="From 1 for a hint in place of an assignment's solution, or else 0.")
    topics = serializers.ListField(child=serializers.CharField(), help_text="Of a refusal: topics near it, if any.")
    steps = StepSerializer(many=True)
    prompt_version = serializers.CharField(allow_null=True)
    index_version = serializers.CharField(allow_null=True)
    rating = serializers.ChoiceField(Rating.values, allow_null=True)
    comment = serializers.CharField(allow_blank=True)
    asked_instructor_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


# The serializers above describe what these two build, which is several times faster than running them.


def citation_body(citation: Citation) -> dict[str, Any]:
    same = ("number", "doc_id", "document_id", "source", "title", "page", "quote", "state")
    return {name: getattr(citation, name) for name in same} | {
        "chunk_id": str(citation.chunk_id),
        "span": [citation.start, citation.end],
        "page_label": citation.page_label or None,
    }


def answer_body(answer: Answer) -> dict[str, Any]:
    message = answer.message
    same = ("answer", "conversation_id", "usage", "question", "status", "unsupported", "topics", "steps", "comment")
    null_if_empty = ("outcome", "notice", "prompt_version", "index_version", "rating", "asked_instructor_at")
    return {
        **{name: getattr(message, name) or None for name in null_if_empty},
        **{name: getattr(message, name) for name in same},
        "citations": [citation_body(citation) for citation in answer.citations],
        "hint_step": message.hint_step,
        "retrieval_trace": message.trace,
        "message_id": message.id,
        "created_at": message.created_at,
    }
