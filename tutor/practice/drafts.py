"""An item before it is stored, and the checks that it must pass whoever wrote it."""

from dataclasses import dataclass, field

import regex
from django.utils.translation import gettext as _

from tutor.practice.models import BLANK, LONGEST_ANSWER, LONGEST_PROMPT, ItemKind
from tutor.teaching.statements import Statement
from tutor.teaching.wording import gist

MOST_WRONG_OPTIONS = 5
# Options are shuffled, so none may speak of the others.
ABOUT_OTHERS = regex.compile(r"(?i)\b(?:all|none|both|neither) of the(?:se| above| others)\b|^both [a-d] and [a-d]$")


@dataclass(frozen=True)
class Draft:
    kind: str
    statement: Statement
    prompt: str
    answer: str
    wrong_options: list[str] = field(default_factory=list)
    also_right: list[str] = field(default_factory=list)

    @property
    def fault(self) -> str:
        return fault_in(self.kind, self.prompt, self.answer, self.wrong_options, self.also_right)


def fault_in(kind: str, prompt: str, answer: str, wrong_options: list[str], also_right: list[str]) -> str:
    """Why it cannot be shown, or else nothing."""
    options = [answer, *wrong_options]
    gists = [gist(option) for option in options]
    if not prompt.strip() or not all(gists):
        return _("The question, its answer and each option need some text.")
    if len(prompt) > LONGEST_PROMPT or max(map(len, options)) > LONGEST_ANSWER:
        return _("The question or one of its answers is too long.")
    if len(set(gists)) < len(gists) or set(gists[1:]) & set(map(gist, also_right)):
        return _("Two of the options say the same thing.")
    if wrong_options and any(map(ABOUT_OTHERS.search, options)):
        return _("Options are shuffled, so one cannot speak of the others.")
    if kind == ItemKind.CLOZE and BLANK not in prompt:
        return _("Mark the gap with underscores: %s.") % BLANK
    if kind == ItemKind.OPEN and wrong_options:
        return _("A short-answer question has no options.")
    if len(wrong_options) > MOST_WRONG_OPTIONS or (kind == ItemKind.CHOICE and not wrong_options):
        return _("Give between one and %d wrong options.") % MOST_WRONG_OPTIONS
    return ""
