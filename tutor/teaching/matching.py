"""Whether a question is an assignment problem: named, pasted or put in other words. See docs/teaching.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from retrieval.audience import Audience
from retrieval.index.api import embed
from retrieval.index.chatter import without_chatter
from retrieval.index.parts import asking_part, parts_of
from retrieval.index.questions import read_question
from retrieval.index.spelling import respelled_from
from tutor.teaching.plans import Plan
from tutor.teaching.problems import LOGISTICS, NAMES, Assignment, GradedProblem, terms_in, unframed

REFERENCE = regex.compile(rf"(?i)\b(?:{NAMES})\.? ?(?:#|no\.? |number )?(\d{{1,3}}(?:\.\d+)*)[a-z]?\b")
HOMEWORK = regex.compile(r"(?i)\b(?:homework|hw|assignment|p(?:roblem )?set|ps|worksheet|sheet)(?![a-z])\W*(\d*)")
ELSEWHERE = regex.compile(r"(?i)\b(?:lecture|slides?|chapter|book|textbook|exam|midterm|quiz|notes|lab|project)\b")
WANTS_IT_DONE = regex.compile(r"(?i)\b(?:solve|solutions?|answers?|do my|write my)\b")
CODE_NAME = regex.compile(r"\b[a-z]+(?:_[a-z]+)+\b|\b[a-z]+(?:[A-Z][a-z]+)+\b")

PASTED = 0.7  # The share of a problem's terms that a question repeats.
FEWEST_SHARED = 3  # Two shared terms are mostly the name of an idea, as in "What is comparative advantage?".
COMPARED = 3
ALIKE = 0.7
PER_CODE_NAME = 0.25
PER_OVERLAP = 0.3  # For the share of the question's terms that the problem has too.


@dataclass(frozen=True)
class Match:
    assignment: Assignment
    problem: GradedProblem


def match(plan: Plan, assignments: Sequence[Assignment], text: str) -> Match | None:
    """Search sees through slips, courtesies, remarks and other questions, so they must not hide a problem either."""
    everything = [Match(assignment, problem) for assignment in assignments for problem in assignment.problems]
    if found := match_as_worded(plan, everything, text):
        return found
    vocabulary = frozenset[str]().union(*(each.problem.vocabulary for each in everything))
    plain = without_chatter(respelled_from(vocabulary, text))
    question = read_question(plain, [])
    wordings = dict.fromkeys([plain, *(part.asked for part in (asking_part(question), *parts_of(question)) if part)])
    return next(filter(None, (match_as_worded(plan, everything, each) for each in wordings if each != text)), None)


def match_as_worded(plan: Plan, everything: list[Match], text: str) -> Match | None:
    """A question that shares almost no word with any problem is settled without a model."""
    asked = terms_in(text)

    def coverage(each: Match) -> float:
        return len(asked & each.problem.terms) / len(each.problem.terms)

    near = [each for each in everything if len(asked & each.problem.terms) >= FEWEST_SHARED]
    near = sorted(near, key=coverage, reverse=True)[:COMPARED]
    if near and coverage(near[0]) >= PASTED:
        return near[0]
    if LOGISTICS.search(text) and not WANTS_IT_DONE.search(text) and len(asked) <= 12:
        return None
    if named := by_name(everything, text):
        return named

    def score(each: Match) -> float:
        shares_a_name = any(name in each.problem.text for name in CODE_NAME.findall(text))
        overlap = len(asked & each.problem.terms) / len(asked)
        return likeness(plan, text, each.problem) + PER_OVERLAP * overlap + PER_CODE_NAME * shares_a_name

    best = max(near, key=score, default=None)
    return best if best and score(best) >= ALIKE else None


def by_name(everything: list[Match], text: str) -> Match | None:
    """As in "problem 3 of homework 2". With no assignment named, it is the one that is due first."""
    reference, homework = REFERENCE.search(text), HOMEWORK.search(text)
    titled = [each for each in everything if each.assignment.title.casefold() in text.casefold()]
    if not titled and homework and homework[1]:
        titled = [each for each in everything if homework[1] in regex.findall(r"\d+", each.assignment.title)]
    elif not titled and (homework or not ELSEWHERE.search(text)):
        titled = everything
    if reference:
        return next((each for each in titled if each.problem.number == reference[1]), None)
    is_named = homework or titled is not everything
    return titled[0] if titled and is_named and WANTS_IT_DONE.search(text) else None


def likeness(plan: Plan, text: str, problem: GradedProblem) -> float:
    key = plan.audience, plan.revision
    (asked, model), (posed, its_model) = vector_of(*key, text), vector_of(*key, problem.text)
    if model != its_model:  # The course's index has changed its model between the two.
        vector_of.cache_clear()
        return likeness(plan, text, problem)
    return float(asked @ posed)


@lru_cache(maxsize=4000)
def vector_of(audience: Audience, revision: str, text: str) -> tuple[np.ndarray, str]:
    vectors, model = embed(audience, [unframed(text)])
    return vectors[0], model
