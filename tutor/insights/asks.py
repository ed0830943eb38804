"""Which messages belong in the inbox. This runs in a learner's request, so grouping is left for later."""

from tutor.chat.models import Message, Outcome, Rating
from tutor.evaluation.reviewing import ABOUT_THE_COURSE
from tutor.insights.models import Ask, GapStatus
from tutor.insights.upkeep import catch_up_soon


def note_gap(message: Message, reason: str) -> None:
    if message.by_staff or message.intent not in ABOUT_THE_COURSE:
        return
    ask = Ask(
        message=message,
        course_id=message.course_id,
        member_id=message.conversation.member_id,
        refused=message.outcome == Outcome.REFUSED,
        thumbed_down=message.rating == Rating.DOWN,
        sent=bool(message.asked_instructor_at),
        created_at=message.created_at,
    )
    changed = ["sent"] if reason == "asked_instructor" else ["thumbed_down"]
    Ask.objects.bulk_create([ask], update_conflicts=True, unique_fields=["message"], update_fields=changed)
    if reason == "asked_instructor":  # It was dealt with before, and the learner still wants a person.
        Ask.objects.filter(message=message).exclude(gap__status=GapStatus.OPEN).update(gap=None, answer_seen=False)
    if reason != "refused":  # A new message has asked for that already.
        catch_up_soon()


def take_back_thumb(message: Message) -> None:
    own = Ask.objects.filter(message=message, thumbed_down=True)
    own.filter(refused=False, sent=False).delete()
    own.update(thumbed_down=False)
