"""An assignment, cut into its problems."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

import regex

from retrieval.extraction import Extraction
from retrieval.index.terms import words
from retrieval.models import DocumentVersion

NAMES = "problem|question|exercise|task|part|q|aufgabe|übung|ejercicio|problema|pregunta|exercice|problème|задача"
NAMED = regex.compile(rf"(?i)^\W*(?:{NAMES})\.? ?#?(\d{{1,3}}(?:\.\d+)*)\b")
NUMBERED = regex.compile(r"^\(?(\d{1,3}(?:\.\d+)*)[.):]\s")
POINTS = regex.compile(r"(?i)[(\[]\s*\d+\s*(?:points?|pts?|marks?)\.?\s*[)\]]")
# Words of the rules around the problems. Whoever asks about these gets a plain answer.
LOGISTICS = regex.compile(
    r"""(?ix)\b(?: due|deadlines?|submi(?:t|ts|tted|tting|ssions?)|hand(?:ed|ing)?\ (?:it\ )?in|turn\ (?:it\ )?in
      | late\ (?:days?|work|penalt\w+)|extensions?|worth|how\ many\ (?:points|marks)|grad(?:ed|ing)|regrade|rubric
      | office\ hours?|collaborat\w+|plagiari\w+|work\ (?:with|together|in\ pairs)|allowed|file\ ?name|word\ limit)\b"""
)
# What many problems say, whatever they ask.
FRAME = regex.compile(
    r"(?i)\([a-h]\)|_{2,}|\b(?:which (?:one )?of (?:the following|these)|all of the above"
    r"|explain|describe|correct(?:ly)?)\b"
)
# A sentence of the lectures answers these outright.
RECALL = regex.compile(
    r"""(?ixm) (?<!\w)_{3,} | \bwhich\ (?:one\ )?of\ (?:the\ following|these)\b | \btrue\ or\ false\b
      | (?:^|[.:]\ )(?:define|name|list|what\ (?:is|are)\ (?![^?]*\d)|who|when\ (?:did|was))\b"""
)
FEWEST_TERMS = 3
LONGEST = 3000
MOST_PROBLEMS = 200


def unframed(text: str) -> str:
    return " ".join(FRAME.sub(" ", text).split())


def terms_in(text: str) -> frozenset[str]:
    return frozenset(words(unframed(text), "en"))


@dataclass(frozen=True)
class GradedProblem:
    number: str  # Empty if the assignment does not number it.
    title: str
    body: str

    @cached_property
    def text(self) -> str:
        """Without its number and its points, which say nothing of what it asks."""
        whole = f"{self.title}\n{self.body}".strip()
        return POINTS.sub("", NUMBERED.sub("", NAMED.sub("", whole))).strip(" :.-–\n")[:LONGEST]

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_in(self.text)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(regex.findall(r"\p{L}+", self.text.lower()))

    @property
    def is_recall(self) -> bool:
        return bool(RECALL.search(self.text))


@dataclass(frozen=True)
class Assignment:
    id: UUID
    version_id: UUID
    title: str
    due_at: datetime | None

    @cached_property
    def problems(self) -> list[GradedProblem]:
        version = DocumentVersion.objects.filter(id=self.version_id).select_related("document").first()
        return problems_in(version.extraction()) if version else []


def problems_in(extraction: Extraction) -> list[GradedProblem]:
    """Cut at "Problem 2", or failing that at "2.", or failing that at every paragraph."""
    blocks = [(block.kind, extraction.text[block.start : block.end]) for block in extraction.blocks]
    marker = next((each for each in (NAMED, NUMBERED) if any(each.match(text) for _, text in blocks)), None)
    parts: list[tuple[str, str, list[str]]] = []
    for kind, text in blocks:
        if numbered := marker and marker.match(text):
            parts.append((numbered[1], text, []) if kind == "heading" else (numbered[1], "", [text]))
        elif kind == "heading":
            parts.append(("", "", []))
        elif parts and (parts[-1][0] or kind != "paragraph"):
            parts[-1][2].append(text)
        else:
            parts.append(("", "", [text]))
    problems = (GradedProblem(number, title, "\n".join(lines)) for number, title, lines in parts)
    return [problem for problem in problems if is_a_problem(problem)][:MOST_PROBLEMS]


def is_a_problem(problem: GradedProblem) -> bool:
    """As opposed to a paragraph or a numbered rule on how to hand the work in."""
    is_named = bool(NAMED.match(problem.title or problem.body))
    is_short = len(problem.terms) < 20
    is_a_rule = len(LOGISTICS.findall(problem.text)) >= (1 if is_short else 2)
    return len(problem.terms) >= FEWEST_TERMS and (is_named or not is_a_rule)
