from django.db.models import QuerySet

from tutor.chat.models import Message
from tutor.insights.models import Ask
from tutor.llm.masking import mask, without_members

LONGEST_TEXT = 1000
HEAVY = ["message__trace", "message__steps", "message__answer", "message__usage"]


def wording(message: Message) -> str:
    """A question with what it refers to, and without its asker's name or anyone's contact details."""
    return " ".join(without_members(mask(message.standalone[:LONGEST_TEXT]), message.conversation.member).split())


def with_messages(asks: QuerySet[Ask]) -> QuerySet[Ask]:
    return asks.select_related("message__conversation__member").defer(*HEAVY)
