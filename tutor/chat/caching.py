"""Two ways not to pay twice: the provider's prompt cache, and earlier answers to the very same prompt."""

import hashlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import redis
from django.db.models import QuerySet

from tenants.context import current_organization
from tenants.metrics import ANSWER_CACHE, client
from tenants.prepared import first, prepared
from tutor.chat.models import Message
from tutor.chat.prompt import Brief, Built
from tutor.llm.routes import Route

logger = logging.getLogger(__name__)

MINUTE, HOUR = 60, 3600

Use = tuple[float, bool]  # When a prefix was sent, and whether it was marked.


@dataclass(frozen=True)
class Mark:
    """A write costs more than plain input, so it waits for traffic that a quiet class does not have by chance."""

    lifetime: int
    signs: tuple[tuple[int, int], ...]  # Each is so many earlier calls within so many seconds.

    def pays(self, earlier: Sequence[Use], now: float) -> bool:
        """`earlier` has the latest first. Reading a warm prefix always pays, and keeps it warm."""
        if earlier and earlier[0][1] and now - earlier[0][0] < self.lifetime:
            return True
        return any(len(earlier) >= calls and now - earlier[calls - 1][0] < seconds for calls, seconds in self.signs)


REMEMBERED_CALLS = 13
STEADY, RUSH = (REMEMBERED_CALLS, HOUR), (7, 10 * MINUTE)
# The rules are the same in every organization, and cost double to write. A course's part costs a quarter more.
RULES, COURSE = Mark(HOUR, (STEADY,)), Mark(5 * MINUTE, (STEADY, RUSH))


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


def with_cache_marks(built: Built, route: Route, now: float | None = None) -> Built:
    """Marks the rules by the traffic of the whole server, and the course's part by that of its audience."""
    if route.model.min_cacheable_tokens is None:
        return built
    now, prefix = now or time.time(), built.prefix
    rules = digest(route.name, route.region, prefix.system, prefix.tools)
    course = digest(rules, prefix.course_rules, prefix.messages)
    marks = {f"prefix:{rules}": RULES, f"{current_organization().schema_name}:prefix:{course}": COURSE}
    try:
        histories = [json.loads(uses or "[]") for uses in cast(list[bytes | None], client().mget(marks))]
        paying = [mark.pays(earlier, now) for mark, earlier in zip(marks.values(), histories, strict=True)]
        # Of calls at the same instant one may go uncounted, which can only put a mark off by a call.
        valkey = client().pipeline(transaction=False)
        for key, pays, earlier in zip(marks, paying, histories, strict=True):
            valkey.set(key, json.dumps([(round(now), pays), *earlier][:REMEMBERED_CALLS]), ex=HOUR)
        valkey.execute()
    except redis.RedisError:
        logger.warning("Valkey cannot be reached, so prompts are not cached")
        return built
    return built.marked_for_caching(rules=paying[0], course=paying[1])


def answer_key(brief: Brief, built: Built, route: Route) -> str:
    """Of the audience, the state of its documents, the model and the whole prompt, which holds the date.

    Questions are the same only letter for letter, but for spacing, the first capital and the closing mark.
    """
    question = " ".join(brief.question.split()).rstrip("?.？ ")
    audience, request = brief.shelf.audience, built.request
    return digest(
        [audience.organization_id, audience.collection_id, audience.staff, sorted(audience.groups)],
        [brief.shelf.revision, route.name, route.region, request.system, request.course_rules, request.tools],
        [request.messages[-1]["content"][:-1], question[:1].lower() + question[1:]],
    )


@prepared
def answers_under(key: str) -> QuerySet[Message]:
    return Message.objects.filter(cache_key=key).defer("trace")[:1]


def earlier_answer(key: str) -> Message | None:
    earlier = first(answers_under(key))
    ANSWER_CACHE.add("hit" if earlier else "miss")
    return earlier
