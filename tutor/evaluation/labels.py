"""What makes a golden question valid, whether it comes from a page, a file, the API or another app."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from retrieval.index.api import language_of
from retrieval.readers.characters import letters
from tenants.problems import Problem
from tutor.evaluation.models import GoldenQuestion, Kind, Split
from tutor.site.errors import flatten
from tutor.site.fields import Text

LABEL_FIELDS = ["question", "history", "kind", "evidence", "answer", "language", "split"]
LONGEST_TEXT = 8000
LONGEST_QUOTE = 20_000
MOST_EVIDENCE = 20
MOST_TURNS = 40


class BadLabel(Problem):
    code = "invalid_golden_question"


class EvidenceSerializer(serializers.Serializer[None]):
    doc = Text(max_length=300, allow_blank=True, default="", help_text="A document's doc_id, file name or title.")
    quote = Text(
        max_length=LONGEST_QUOTE, allow_blank=True, default="", help_text="Its own words. Empty: any passage of it."
    )

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        if not (letters(attrs["quote"]) if attrs.get("quote") else attrs.get("doc")):
            raise serializers.ValidationError(_("Name a document, or quote some of its words."))
        return attrs


class EarlierTurnSerializer(serializers.Serializer[None]):
    role = serializers.ChoiceField(["user", "assistant"])
    content = Text(max_length=LONGEST_QUOTE)


class LabelSerializer(serializers.Serializer[GoldenQuestion]):
    question = Text(max_length=LONGEST_TEXT)
    history = serializers.ListField(
        child=EarlierTurnSerializer(), max_length=MOST_TURNS, required=False, help_text="What a follow-up follows."
    )
    kind = serializers.ChoiceField(Kind.choices, required=False, help_text="By default `answerable`.")
    evidence = serializers.ListField(
        child=EvidenceSerializer(),
        max_length=MOST_EVIDENCE,
        required=False,
        help_text="What search must find or, for a `leak` question, what it must not.",
    )
    answer = Text(max_length=LONGEST_TEXT, allow_blank=True, required=False, help_text="The reference answer.")
    language = Text(max_length=12, allow_blank=True, required=False, help_text="Detected if left out.")
    split = serializers.ChoiceField(Split.choices, required=False)


def labelled(fields: Mapping[str, Any]) -> GoldenQuestion:
    """Unsaved, and in no course yet."""
    checked = LabelSerializer(data=fields)
    if not checked.is_valid():
        raise BadLabel(" ".join(f"{name}: {cause}" if name else cause for name, cause in flatten(checked.errors)))
    golden = GoldenQuestion(**checked.validated_data)
    if golden.kind == Kind.ANSWERABLE and not golden.evidence:
        raise BadLabel(_("Say where the answer is: name its document, or quote its sentence."))
    if golden.kind == Kind.LEAK and not golden.evidence:
        raise BadLabel(_("Say what must stay hidden: name its document, or quote its sentence."))
    if golden.kind in (Kind.OFF_TOPIC, Kind.NOT_COVERED):
        golden.evidence = []
    golden.key, golden.language = golden.identity, golden.language.lower() or language_of(golden.question)
    return golden


def label_of(golden: GoldenQuestion) -> dict[str, Any]:
    return {name: getattr(golden, name) for name in LABEL_FIELDS}


def asked_before(questions: str) -> list[dict[str, str]]:
    """A history from questions that are written one to a line."""
    return [{"role": "user", "content": line.strip()} for line in questions.splitlines() if line.strip()]
