"""Whether a reply is right. Choices and gaps are graded in code, and free text by a model against the source."""

from typing import Literal

import regex
from django.utils.translation import gettext as _
from pydantic import BaseModel

from tenants.problems import Problem
from tutor.chat.privacy import is_masked
from tutor.courses.access import Seat
from tutor.llm import prompts
from tutor.llm.calls import Payer
from tutor.llm.completions import complete_as
from tutor.llm.masking import mask
from tutor.llm.messages import ModelFailure
from tutor.llm.models import Policy
from tutor.llm.names import Names
from tutor.llm.prompts import tagged
from tutor.practice.models import Item, ItemKind, Option, Step
from tutor.teaching.wording import gist

GRADING_SECONDS = 20
HEDGE = regex.compile(r"(?i)^(?:(?:is it|could it be|maybe|perhaps|i think|i guess|it is|it['’]s|the answer is) )+")
ASKS = regex.compile(
    r"(?i)^\W*(?:sorry\W+|wait\W+)?(?:what(?:['’]s| (?:is|are|does|do))|(?:can|could) you|explain|define|"
    r"i (?:don['’]?t|do not) (?:understand|know what)|meaning of)\b"
)


class NotGraded(Problem):
    status = 503
    code = "not_graded"


class NoSuchOption(Problem):
    code = "no_such_option"


class Grade(BaseModel):
    verdict: Literal["right", "wrong", "question"]
    feedback: str


def chosen_option(step: Step, option_id: str) -> Option:
    if chosen := next((option for option in step.options if option.id == option_id), None):
        return chosen
    raise NoSuchOption(_("That is not one of this question's options. It may have been edited: choose again."))


def is_question(text: str) -> bool:
    """A guess with a question mark is still a guess."""
    is_long = len(text.split()) >= 4 or text.startswith("¿") or text.endswith("？")
    return bool(ASKS.match(text)) or (text.endswith(("?", "？")) and is_long and not HEDGE.match(text))


def unspaced(text: str) -> str:
    """People write both "merge sort" and "mergesort"."""
    return regex.sub(r"(?<=\p{L}) (?=\p{L})", "", gist(text))


def grade_text(seat: Seat, step: Step, text: str) -> Grade:
    item, said = step.item, unspaced(HEDGE.sub("", text))
    right = [item.answer, *item.also_right, *(f"{item.answer} ({also})" for also in item.also_right)]
    # A wrong option may differ from the answer by a space alone, as "in to" does from "into".
    if said in map(unspaced, right) and gist(text) not in map(gist, item.wrong_options):
        return Grade(verdict="right", feedback="")
    if is_question(text):
        return Grade(verdict="question", feedback="")
    if step.options and said not in map(unspaced, item.wrong_options):
        raise NoSuchOption(_("Choose one of the options, or ask a question about it."))
    return judged(seat, item, text) if item.kind == ItemKind.OPEN else Grade(verdict="wrong", feedback="")


def judged(seat: Seat, item: Item, text: str) -> Grade:
    as_sent = mask if is_masked(item.document) else str
    text = Names([text], seat.member, [item.quote, item.prompt, item.answer]).hidden_in(text)
    parts = [
        tagged("source", as_sent(item.quote)),
        tagged("asks", as_sent(item.prompt)),
        tagged("expected", as_sent(item.answer)),
        tagged("reply", mask(text) if Policy.current().mask_questions else text),
    ]
    rules, payer = prompts.load("tutor.practice", "grade").text, Payer("grading", seat.member, seat.course.id)
    try:
        return complete_as(Grade, rules, "\n".join(parts), payer, small=True, max_tokens=300, seconds=GRADING_SECONDS)
    except ModelFailure as failure:
        advice = _("Your answer could not be graded, and was not counted. Send it again, show the answer, or skip.")
        raise NotGraded(advice) from failure
