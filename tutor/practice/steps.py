"""What a member can do with the question before them. None of it leaves them stuck: skipping always works."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from fsrs import Rating

from tenants.problems import Conflict, Problem
from tutor.chat.answers import Answer
from tutor.chat.conversations import as_they_stand
from tutor.chat.models import Citation
from tutor.chat.pipeline import ask
from tutor.chat.questions import Question
from tutor.chat.streams import wait_for
from tutor.courses.access import Seat
from tutor.practice import grading
from tutor.practice.models import UNFINISHED, ItemKind, State, Step
from tutor.practice.rounds import require_practising
from tutor.practice.scheduling import record_review
from tutor.site.fields import CONTROLS

# An answer given this soon after seeing it, or after help with it, shows nothing about what was learned.
FRESH_IN_MIND = timedelta(hours=1)
ACTIONS = ("answer", "clarify", "hint", "reveal", "rate", "skip")
RATINGS = {"again": Rating.Again, "hard": Rating.Hard, "good": Rating.Good, "easy": Rating.Easy}


class AlreadyAnswered(Conflict):
    code = "already_answered"


def change(step: Step, expected: State, **fields: object) -> None:
    """Of two requests at once, one wins."""
    if not Step.objects.filter(id=step.id, state=expected).update(**fields):
        raise AlreadyAnswered(_("You have already dealt with this question. Go on to the next."))
    for name, value in fields.items():
        setattr(step, name, value)


def answer(seat: Seat, step: Step, *, option: str = "", text: str = "") -> None:
    """Text that asks something is passed to the tutor, and is no attempt. Call outside any transaction."""
    require_practising(seat)
    if option:
        text, feedback = grading.chosen_option(step, option).text, ""
        is_right = text == step.item.answer
    else:
        change(step, State.PENDING, response=text)  # So that it is still there if grading fails.
        grade = grading.grade_text(seat, step, text)
        if grade.verdict == "question":
            clarify(seat, step, text)
            return
        is_right, feedback = grade.verdict == "right", CONTROLS.sub(" ", grade.feedback)
    unaided = not had_help(seat, step)
    outcome = {"response": text, "feedback": feedback, "is_unaided": unaided, "told_at": timezone.now()}
    rating = (Rating.Hard if step.told_at else Rating.Good) if is_right else Rating.Again
    with transaction.atomic():
        change(step, State.PENDING, state=State.RIGHT if is_right else State.WRONG, **outcome)
        record_review(seat, step.item, rating, known=is_right if unaided else None)


def had_help(seat: Seat, step: Step) -> bool:
    """Here, in another round just now, or from the tutor citing this very sentence since the round began."""
    item = step.item
    told = Step.objects.filter(round__member=seat.member, item=item, told_at__gt=timezone.now() - FRESH_IN_MIND)
    looked_up = Citation.objects.filter(
        message__conversation__member=seat.member,
        message__conversation__course=seat.course,
        message__created_at__gt=step.round.created_at,
        version_id=item.version_id,
        start__lt=item.end,
        end__gt=item.start,
    )
    return bool(step.told_at) or told.exists() or looked_up.exists()


def clarify(seat: Seat, step: Step, question: str) -> None:
    """An ordinary question to the tutor, paid for and kept as one. Call outside any transaction."""
    require_practising(seat)
    change(step, State.PENDING, response="")
    asked = ask(Question(asker=seat.member, seat=seat, text=question))
    wait_for(asked)
    message = asked.answer.message
    told_at = timezone.now() if asked.answer.citations or message.unsupported else step.told_at
    change(step, State.PENDING, clarification=message, told_at=told_at)


def clarification_of(seat: Seat, step: Step) -> Answer | None:
    return as_they_stand(seat, [step.clarification])[0] if step.clarification else None


def take_hint(seat: Seat, step: Step) -> None:
    require_practising(seat)
    change(step, State.PENDING, is_hinted=True, told_at=timezone.now())


def hint_of(step: Step) -> str:
    item = step.item
    if not step.is_hinted:
        return ""
    if step.options and len(item.wrong_options) > 1:
        return _("It is not “%s”.") % item.wrong_options[0]
    if item.kind == ItemKind.CLOZE and not step.options:
        return _("It begins with “%s”.") % item.answer[: max(1, len(item.answer) // 4)].strip()
    return _("Look in %s.") % ", ".join(filter(None, [item.document.title, item.place]))


def reveal(seat: Seat, step: Step) -> None:
    require_practising(seat)
    change(step, State.PENDING, state=State.REVEALED, told_at=timezone.now())


@transaction.atomic
def rate(seat: Seat, step: Step, rating: str) -> None:
    """A member's own word on how well they recalled it sets the schedule, and never counts for mastery."""
    require_practising(seat)
    if step.state == State.PENDING:
        raise Conflict(_("Show the answer first, and then say how well you recalled it."))
    change(step, State.REVEALED, state=State.FORGOTTEN if rating == "again" else State.RECALLED)
    record_review(seat, step.item, RATINGS[rating], known=None)


def skip(step: Step) -> None:
    if Step.objects.filter(id=step.id, state__in=UNFINISHED).update(state=State.SKIPPED):
        step.state = State.SKIPPED


def act(seat: Seat, step: Step, action: str, *, option: str = "", text: str = "", rating: str = "") -> None:
    lacking = {
        "answer": not (option or text) and _("Choose an option or type an answer first."),
        "clarify": not text and _("Type your question first."),
        "rate": not rating and _("Say how well you knew it."),
    }
    if reason := lacking.get(action):
        raise Problem(reason)
    actions = {
        "answer": lambda: answer(seat, step, option=option, text=text),
        "clarify": lambda: clarify(seat, step, text),
        "hint": lambda: take_hint(seat, step),
        "reveal": lambda: reveal(seat, step),
        "rate": lambda: rate(seat, step, rating),
        "skip": lambda: skip(step),
    }
    actions[action]()
