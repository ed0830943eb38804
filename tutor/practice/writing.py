"""A model writes questions. Code checks them, and then a second call must find the same answer without being told."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from pydantic import BaseModel

from tutor.llm import prompts
from tutor.llm.calls import Payer
from tutor.llm.completions import complete_as
from tutor.llm.prompts import tagged
from tutor.practice.drafts import Draft
from tutor.practice.models import ItemKind, digest
from tutor.site.fields import CONTROLS
from tutor.teaching.statements import Statement
from tutor.teaching.wording import gist

WRITING_SECONDS = 40
CHECKING_SECONDS = 15
SAME_QUESTION = 0.9


class WrittenQuestion(BaseModel):
    sentence: int
    question: str
    answer: str
    wrong_options: list[str]


class Written(BaseModel):
    questions: list[WrittenQuestion]


class Solution(BaseModel):
    question: int
    right_candidates: list[int]


class Solved(BaseModel):
    solutions: list[Solution]


def written_drafts(
    statements: Sequence[Statement], wanted: str, asked_before: list[str], payer: Payer, as_sent: Callable[[str], str]
) -> list[Draft]:
    """Raises what `complete_as` raises. Nothing that a learner typed is sent, since the whole class gets the result."""
    numbered = "\n".join(
        tagged("sentence", as_sent(statement.text), n=number, under=as_sent(statement.heading))
        for number, statement in enumerate(statements, 1)
    )
    rules = prompts.load("tutor.practice", "write").text
    reply = complete_as(Written, rules, f"{numbered}\n\nWrite {wanted}.", payer, seconds=WRITING_SECONDS)
    drafts: dict[int, Draft] = {}
    for written in reply.questions:
        if 0 < written.sentence <= len(statements) and written.sentence not in drafts:
            draft = draft_of(written, statements[written.sentence - 1])
            earlier = [*asked_before, *(other.prompt for other in drafts.values())]
            if not draft.fault and not any(is_same_question(draft.prompt, prompt) for prompt in earlier):
                drafts[written.sentence] = draft
    return confirmed(list(drafts.values()), payer, as_sent) if drafts else []


def draft_of(written: WrittenQuestion, statement: Statement) -> Draft:
    texts = (written.question, written.answer, *written.wrong_options)
    prompt, answer, *wrong = (" ".join(CONTROLS.sub(" ", text).split()) for text in texts)
    return Draft(ItemKind.CHOICE if wrong else ItemKind.OPEN, statement, prompt, answer, wrong)


def is_same_question(one: str, other: str) -> bool:
    return SequenceMatcher(None, gist(one).split(), gist(other).split()).ratio() >= SAME_QUESTION


def confirmed(drafts: list[Draft], payer: Payer, as_sent: Callable[[str], str]) -> list[Draft]:
    candidates = [sorted([draft.answer, *draft.wrong_options], key=digest) for draft in drafts]
    parts = []
    for number, (draft, options) in enumerate(zip(drafts, candidates, strict=True), 1):
        parts += [tagged("source", as_sent(draft.statement.text), question=number)]
        parts += [tagged("asks", draft.prompt, question=number)]
        parts += [tagged("candidate", option, question=number, n=n) for n, option in enumerate(options, 1)]
    rules = prompts.load("tutor.practice", "check").text
    reply = complete_as(Solved, rules, "\n".join(parts), payer, small=True, max_tokens=600, seconds=CHECKING_SECONDS)
    found = {solution.question: solution.right_candidates for solution in reply.solutions}
    return [
        draft
        for number, (draft, options) in enumerate(zip(drafts, candidates, strict=True), 1)
        if found.get(number) == [options.index(draft.answer) + 1]
    ]
