"""Hints in place of a solution: when a conversation gets them, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from retrieval.index.questions import lean_of
from tutor.phrases import is_rework, say
from tutor.teaching.matching import Match, match
from tutor.teaching.plans import Plan, moment
from tutor.teaching.problems import LOGISTICS

# "How do I get an A?" and "Must I show my work?" have the words of an attempt, and show none.
ATTEMPT = regex.compile(
    r"""(?ix) \b(?: (?<!\b(?:(?<!why\ )do|can|could|will|would|should|may|if)\ )
        i\ (?:got|get|tried|wrote|found|came\ up\ with|calculated|ended\ up|think\ (?:it|the\ answer))
      | (?<=^\W*|[.,:;?!]\ |\b(?:is|was|does|here['’]?s|check|at|(?:wrong|help)\ with|and|but|so|why)\ )
        my\ (?:answer|attempt|solution|code|result|guess|proof|work)
      | (?:is|was)\ (?:this|that|it)\ (?:right|correct) | where\ did\ i\ go\ wrong )\b
    | ^\W*(?:so\W+)?is\ it\ [^?]{0,40}[\d=] | ^\W*\w{1,4}(?:\(\w\))?\ ?=\ ?\S
    | ^[^\p{L}\d]*+\d\P{L}*+(?:\p{L}++\W*)?$ | ```"""
)
WANTS_MORE = regex.compile(
    r"(?i)\b(?:hints?|stuck|next step|what next|go on|continue|(?:the|full|final) (?:answer|solution|code)|solve it)\b"
)
LOOKED_BACK = 10


@dataclass(frozen=True)
class Hint:
    match: Match
    step: int  # From 1.
    is_attempt: bool

    def why(self, language: str) -> str:
        assignment, number = self.match.assignment, self.match.problem.number
        what = say("matches_problem" if number else "matches_part", language, number=number, title=assignment.title)
        if assignment.due_at:
            return f"{what} {say('hints_until', language, due=moment(assignment.due_at, language))}"
        return f"{what} {say('hints_only', language)}"


def is_attempt(text: str) -> bool:
    return bool(ATTEMPT.search(text)) and not LOGISTICS.search(text)


def goes_on(text: str) -> bool:
    is_more = WANTS_MORE.search(text) or lean_of(text) == "refers" or is_rework(text)
    return is_attempt(text) or (bool(is_more) and not LOGISTICS.search(text))


def hint_for(plan: Plan, text: str, earlier: Sequence[str]) -> Hint | None:
    """Worked out from the questions alone, so a history that an API client brings counts like a saved one."""
    assignments = plan.open_assignments
    if not assignments or not (match(plan, assignments, text) or (earlier and goes_on(text))):
        return None
    current, step = None, 0
    for asked in [*earlier[-LOOKED_BACK:], text]:
        found = match(plan, assignments, asked) or (current if goes_on(asked) else None)
        if found or not LOGISTICS.search(asked):
            current, step = found, step + 1 if found == current else 1
    return Hint(current, step, is_attempt(text)) if current else None
