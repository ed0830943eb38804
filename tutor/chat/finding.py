"""From a question to the passages that may answer it."""

import re
from dataclasses import dataclass

from accounts.models import Member
from billing.quotas import QuotaExceeded
from retrieval.audience import Audience
from retrieval.index.api import Filters, Hit, Ranking
from retrieval.index.questions import read_question
from tenants.metrics import STAGE_SECONDS
from tutor import phrases
from tutor.chat.questions import Turn
from tutor.chat.shelves import shelf_of
from tutor.chat.whole_documents import Whole, asks_for_whole, whole_for
from tutor.courses.searching import search_in_turn
from tutor.llm import prompts
from tutor.llm.calls import Payer
from tutor.llm.completions import complete
from tutor.llm.masking import without_members
from tutor.llm.messages import ModelFailure
from tutor.llm.prompts import shortened, tagged

REWRITE_SECONDS = 2.0
REWRITE_TURNS = 3
TOPICS = 3
NEAR_THE_FLOOR = -1.5  # The margin below which the nearest passages are mostly unrelated. See docs/answers.md.
NO_TOPIC = re.compile(
    r"(?i)\W*\d*\W*|references|bibliography|appendix|index|contents|introduction|summary|conclusions?"
)


@dataclass(frozen=True)
class Found:
    ranking: Ranking
    whole: Whole | None

    @property
    def relevant(self) -> bool:
        return self.ranking.relevant or bool(self.whole)

    @property
    def topics(self) -> list[str]:
        if not self.relevant and self.ranking.margin < NEAR_THE_FLOOR:
            return []
        nearest = dict.fromkeys(map(topic_of, self.ranking.hits))
        return [topic for topic in nearest if not NO_TOPIC.fullmatch(topic)][:TOPICS]


def topic_of(hit: Hit) -> str:
    return (hit.headings[-1] if hit.headings else hit.title).rstrip(": ")


def real_questions(turns: list[Turn]) -> list[Turn]:
    return [turn for turn in turns if not phrases.made_of(turn.question, "rework", "thanks", "greeting")]


def as_history(turns: list[Turn]) -> list[dict[str, str]]:
    pairs = (pair for turn in turns for pair in (("user", turn.question), ("assistant", turn.answer)))
    return [{"role": role, "content": content} for role, content in pairs if content]


def needs_rewriting(text: str, turns: list[Turn]) -> bool:
    return bool(turns) and read_question(text, as_history(turns)).leans and not asks_for_whole(text)


def as_typed_if_signed(text: str, turns: list[Turn], asker: Member) -> str | None:
    """Search may take a name for a slip, and staff would then read it: names are hidden by their spelling."""
    typed = read_question(text, as_history(turns)).standalone
    return typed if without_members(typed, asker) != typed else None


def rewritten(text: str, turns: list[Turn], payer: Payer) -> str | None:
    """None if the small model is slow, fails or is out of budget: search can join the turns by itself."""
    earlier = "\n".join(
        f"Learner: {shortened(turn.question, 150)}\nTutor: {shortened(turn.answer, 200)}"
        for turn in turns[-REWRITE_TURNS:]
    )
    asked = f"{tagged('earlier', earlier)}\n{tagged('question', shortened(text, 300))}"
    rules = prompts.load("tutor.chat", "rewrite").text
    try:
        with STAGE_SECONDS.time("rewrite"):
            reply = complete(rules, asked, payer, small=True, max_tokens=120, seconds=REWRITE_SECONDS)
    except (ModelFailure, QuotaExceeded):
        return None
    return "".join(filter(str.isprintable, reply.splitlines()[0]))


def find(audience: Audience, text: str, turns: list[Turn], filters: Filters | None, top_k: int) -> Found:
    ranking = search_in_turn(audience, text, history=as_history(turns), top_k=top_k, filters=filters)
    return Found(ranking, whole_for(text, shelf_of(audience, filters), ranking) if asks_for_whole(text) else None)
