"""What the pipeline is asked."""

import re
from dataclasses import dataclass, field

from accounts.models import Member
from retrieval.audience import Audience, readable_documents
from retrieval.index.api import Filters
from retrieval.models import Document
from tutor import phrases
from tutor.chat.models import Conversation, Intent, Message
from tutor.courses.access import Seat

LONGEST_QUESTION = 8000
PASSAGES = 14
REMEMBERED_TURNS = 40
MARKERS = re.compile(r"(?:^|\s)(?:\[\d+\])+")


@dataclass(frozen=True)
class Turn:
    question: str
    answer: str = ""


@dataclass(frozen=True)
class Question:
    asker: Member  # Owns the conversation and pays. Over the API, `seat` may be someone else's.
    seat: Seat
    text: str
    conversation: Conversation | None = None
    document: Document | None = None  # Keeps a new conversation to this one.
    history: list[Turn] = field(default_factory=list)  # Brought by an API client. It comes before the saved turns.
    filters: Filters | None = None
    top_k: int = PASSAGES
    rehearsal: bool = False  # For evaluation: it is paid for, but not saved, counted or served from the cache.
    in_place_of: Message | None = None  # An earlier try at this question, which ended with nothing written.


def turns_from(history: list[dict[str, str]]) -> list[Turn]:
    turns: list[Turn] = []
    for said in history:
        text = said["content"][:LONGEST_QUESTION].strip()
        if said["role"] == "user" and text:
            turns.append(Turn(text))
        elif said["role"] == "assistant" and turns:
            turns[-1] = Turn(turns[-1].question, f"{turns[-1].answer}\n\n{MARKERS.sub('', text)}".strip())
    # Like saved turns, these leave out words of distress, which would reach staff in what was searched.
    return [turn for turn in turns[-REMEMBERED_TURNS:] if not is_distress(turn.question)]


def is_distress(text: str) -> bool:
    return any(phrases.found_in(text, kind) for kind in ("crisis", "distress"))


def saved_turns(conversation: Conversation, audience: Audience) -> list[Turn]:
    """An answer that drew on a document which this audience may not read, or no longer, is left out."""
    asked = conversation.messages.filter(intent__in=[Intent.QUESTION, Intent.REWORK]).order_by("-created_at")
    rows = list(asked.values_list("question", "answer", "documents")[:REMEMBERED_TURNS])
    drawn_on = {document for _, _, documents in rows for document in documents}
    readable = set(readable_documents(audience).filter(id__in=drawn_on).values_list("id", flat=True))
    return [
        Turn(question, MARKERS.sub("", answer) if readable.issuperset(documents) else "")
        for question, answer, documents in reversed(rows)
    ]
