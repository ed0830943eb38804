"""Hints in place of a solution: when a conversation gets them, and what they say with no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from retrieval.audience import Audience
from retrieval.index.api import Hit
from retrieval.index.questions import lean_of
from tutor.chat import finding, quote_layout, quoting
from tutor.chat.drafts import Draft
from tutor.chat.phrases import say
from tutor.chat.questions import Turn
from tutor.chat.sources import joined, sentences_of
from tutor.teaching.matching import Match, match
from tutor.teaching.plans import Plan, moment
from tutor.teaching.problems import LOGISTICS

ATTEMPT = regex.compile(
    r"""(?ix) \b(?: i\ (?:got|get|tried|wrote|found|came\ up\ with|calculated|ended\ up|think\ (?:it|the\ answer))
      | my\ (?:answer|attempt|solution|code|result|guess|proof|work) | (?:is|was)\ (?:this|that|it)\ (?:right|correct)
      | where\ did\ i\ go\ wrong )\b
    | ^\W*(?:so\W+)?is\ it\ [^?]{0,40}[\d=] | ^\W*\w{1,4}(?:\(\w\))?\ ?=\ ?\S
    | ^[^\p{L}\d]*+\d\P{L}*+(?:\p{L}++\W*)?$ | ```"""
)
WANTS_MORE = regex.compile(
    r"(?i)\b(?:hints?|stuck|next step|what next|go on|continue|(?:the|full|final) (?:answer|solution|code)|solve it)\b"
)
LOOKED_BACK = 10
PLACES = 3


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
    is_more = WANTS_MORE.search(text) or lean_of(text) == "refers" or finding.is_rework(text)
    return is_attempt(text) or (bool(is_more) and not LOGISTICS.search(text))


def hint_for(plan: Plan, text: str, turns: Sequence[Turn]) -> Hint | None:
    """Worked out from the questions alone, so a history that an API client brings counts like a saved one."""
    assignments = plan.open_assignments
    if not assignments or not (match(plan, assignments, text) or (turns and goes_on(text))):
        return None
    current, step = None, 0
    for asked in [*(turn.question for turn in turns[-LOOKED_BACK:]), text]:
        found = match(plan, assignments, asked) or (current if goes_on(asked) else None)
        if found or not LOGISTICS.search(asked):
            current, step = found, step + 1 if found == current else 1
    return Hint(current, step, is_attempt(text)) if current else None


def places_in(hits: Sequence[Hit]) -> list[list[Hit]]:
    """The best sections, each with its passages."""
    sections: dict[object, list[Hit]] = {}
    for hit in hits:
        sections.setdefault((hit.document_id, hit.headings or hit.page), []).append(hit)
    return list(sections.values())[:PLACES]


def from_the_material(audience: Audience, hint: Hint, hits: Sequence[Hit], language: str) -> Draft:
    """Where to read, then the sentences to use, then further places, and last a person to ask.

    The sentences would be the answer to a problem of recall, so that gets only the places.
    """
    problem, places = hint.match.problem, places_in(hits)
    only_points = hint.step == 1 or problem.is_recall
    at = hint.step - (1 if only_points else 2)
    draft, lead = Draft(()), ""
    if at >= len(places):
        lead, closing = say("no_more_hints", language), say("ask_about_step", language)
    else:
        best = places[at][0]
        where = quote_layout.literal(" › ".join(dict.fromkeys([best.title, *best.headings[-1:]])))
        if only_points:
            draft.write(say("read_too" if at else "read_first", language, where=where))
            draft.cite(joined(sentences_of(best)))
            draft.close()
            closing = say("which_idea", language)
        else:
            quotes = quoting.best_sentences(audience, problem.text, places[at], widen=True)
            draft = quote_layout.written(replace(quotes, runs=quotes.runs[:1]))
            lead = say("look_too" if at else "look_first", language, where=where)
            closing = say("try_by_hand", language)
    parts = [say("check_yourself", language) if hint.is_attempt else "", lead, draft.answer.strip(), closing]
    draft.answer = "\n\n".join(filter(None, parts))
    return draft
