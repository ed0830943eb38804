from django.db.models import QuerySet

from tutor.chat.models import Message
from tutor.evaluation.reviewing import unsigned
from tutor.insights.models import Ask

LONGEST_TEXT = 1000
HEAVY = ["message__trace", "message__steps", "message__answer", "message__usage"]


def wording(message: Message) -> str:
    """A question with what it refers to, and without its asker's name or anyone's contact details."""
    return " ".join(unsigned(message.standalone[:LONGEST_TEXT], message).split())


def with_messages(asks: QuerySet[Ask]) -> QuerySet[Ask]:
    return asks.select_related("message__conversation__member").defer(*HEAVY)
