"""A question's prompt: what the whole class shares, then the conversation, passages, date and question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from uuid import UUID

from billing.models import LanguageModel
from retrieval.index.api import Hit
from tutor.chat.evidence import Evidence, sources_of
from tutor.chat.questions import Turn
from tutor.chat.research import TOOLS
from tutor.chat.shelves import Shelf
from tutor.chat.sources import within
from tutor.chat.whole_documents import Whole
from tutor.llm import prompts
from tutor.llm.aliases import EXPLANATION, Aliases, Part
from tutor.llm.messages import Block, Request
from tutor.llm.prompts import escape, shortened, tagged, tokens_in
from tutor.teaching.guidance import Guidance

ANSWER_TOKENS = 1500
RULES_TOKENS = 2000  # With the tools.
FOLDED_QUESTION_TOKENS = 40


@dataclass(frozen=True)
class Budget:
    """Tokens for each part. A whole document takes the place of the passages."""

    answer: int = ANSWER_TOKENS
    outline: int = 1200
    pinned: int = 12_000
    history: int = 2000
    passages: int = 1700
    whole: int = 30_000
    question: int = 8000

    @classmethod
    def of(cls, model: LanguageModel, guidance_tokens: int = 0) -> "Budget":
        answer = min(ANSWER_TOKENS, model.context_tokens // 6)
        room = max(model.context_tokens - answer - RULES_TOKENS - guidance_tokens, 600)
        shares = {"outline": 0.05, "pinned": 0.15, "history": 0.15, "passages": 0.5, "whole": 0.5, "question": 0.15}
        return cls(answer, **{part: min(getattr(cls, part), int(room * share)) for part, share in shares.items()})


@dataclass(frozen=True)
class Brief:
    """All that the answer may be written from, for whichever model writes it."""

    course_title: str
    shelf: Shelf
    turns: list[Turn]
    question: str
    hits: list[Hit]
    whole: Whole | None
    today: date
    guidance: Guidance = field(default_factory=Guidance)
    language: str = "en"  # Of the notices.
    course_id: UUID | None = None


@dataclass(frozen=True)
class Built:
    request: Request
    evidence: Evidence
    version: str
    shared_blocks: int  # How many blocks of the first message are the same for every learner of the audience.
    used: list[Hit]
    notice: str

    @property
    def prefix(self) -> Request:
        shared = self.request.messages[0]["content"][: self.shared_blocks]
        return replace(self.request, messages=[{"role": "user", "content": shared}])

    def marked_for_caching(self, *, rules: bool, course: bool) -> "Built":
        first, *others = self.request.messages
        blocks = list(first["content"])
        if course:
            blocks[self.shared_blocks - 1] = blocks[self.shared_blocks - 1] | {"cache_control": {"type": "ephemeral"}}
        request = replace(self.request, messages=[first | {"content": blocks}, *others], caches_system=rules)
        return replace(self, request=request)


def build(brief: Brief, model: LanguageModel) -> Built:
    budget, shelf, guidance = Budget.of(model, brief.guidance.tokens), brief.shelf, brief.guidance
    citing = "native" if model.native_citations else "markers"
    rules = prompts.load("tutor.chat", "answer", citing, aliases=EXPLANATION)
    evidence = Evidence(Aliases(brief.course_id), native=model.native_citations)
    shared = [
        text_block(tagged("outline", shelf.outline(budget.outline), course=brief.course_title)),
        *evidence.send(shelf.pinned(budget.pinned)),
    ]
    used, notice = within(brief.hits, budget.passages), ""
    if brief.whole:
        used, notice = brief.whole.fitted(budget.whole, brief.language)
    latest = evidence.send(sources_of([hit for hit in used if hit.chunk_id not in evidence.passages], shelf.masked))
    if brief.whole:
        read = "only a part" if notice else "all"
        latest.append(text_block(f"You have been given {read} of the document or section that is asked about."))
    latest += map(text_block, guidance.notes)
    latest += [text_block(f"Today is {brief.today:%A, %Y-%m-%d}."), asking(shortened(brief.question, budget.question))]
    messages = [*conversation(brief.turns, budget.history), {"role": "user", "content": latest}]
    (course_rules, shared), messages = evidence.aliases.hidden_in_turn(
        Part([guidance.rules, shared], is_shared=True), Part(messages, documents=latest)
    )
    messages[0] = {"role": "user", "content": shared + messages[0]["content"]}
    version = " ".join(filter(None, [rules.version, guidance.version]))
    tools = TOOLS if model.native_citations else []
    request = Request(rules.text, messages, budget.answer, tools, course_rules=course_rules)
    return Built(request, evidence, version, len(shared), used, notice)


def conversation(turns: Sequence[Turn], tokens: int) -> list[Block]:
    """The latest turns as plain text. Of those that do not fit, only the start of each question is kept."""
    left = tokens * 3 // 4
    recent = [
        Turn(shortened(turn.question, left // 4), shortened(turn.answer, left * 2 // 3) or "(no answer)")
        for turn in turns
    ]
    recent = last_that_fit(recent, left, lambda turn: turn.question + turn.answer)
    messages: list[Block] = []
    for turn in recent:
        messages.append({"role": "user", "content": [asking(turn.question)]})
        messages.append({"role": "assistant", "content": [text_block(escape(turn.answer).strip() or "…")]})
    older = [
        Turn(shortened(" ".join(turn.question.split()), FOLDED_QUESTION_TOKENS))
        for turn in turns[: len(turns) - len(recent)]
    ]
    if recent and (folded := last_that_fit(older, tokens - left, lambda turn: turn.question)):
        asked = "\n".join(f"- {turn.question}" for turn in folded)
        messages[0]["content"].insert(0, text_block(tagged("earlier", asked, holds="questions asked before")))
    return messages


def last_that_fit(turns: list[Turn], tokens: int, text: Callable[[Turn], str]) -> list[Turn]:
    kept: list[Turn] = []
    for turn in reversed(turns):
        tokens -= tokens_in(text(turn)) + 10
        if tokens < 0:
            break
        kept.insert(0, turn)
    return kept


def asking(question: str) -> Block:
    return text_block(tagged("question", question))


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}
