"""Two ways not to pay twice: the provider's prompt cache, and earlier answers to the very same prompt."""

import hashlib
import json
import logging
import time
from typing import cast

import redis

from tenants.context import current_organization
from tenants.metrics import client
from tutor.chat.models import Message
from tutor.chat.prompt import Brief, Built
from tutor.llm.routes import Route

logger = logging.getLogger(__name__)

CACHE_SECONDS = 300
BUSY_CALLS = 3


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


def with_cache_mark(built: Built, route: Route, now: float | None = None) -> Built:
    """Marks the course's part while its cache is warm, or the class is busy enough to read it before it expires.

    A write costs a quarter more than plain input, so in a quiet class a mark on every call would only lose money.
    The rules before it are always marked.
    """
    if route.model.min_cacheable_tokens is None:
        return built
    now, prefix = now or time.time(), built.prefix
    key = f"{current_organization().schema_name}:prefix:{digest(route.name, prefix.course_rules, prefix.messages)}"
    try:
        calls = [json.loads(call) for call in cast(list[bytes], client().lrange(key, 0, -1))]
        recent = [was_marked for at, was_marked in calls if now - at < CACHE_SECONDS]
        mark = any(recent) or len(recent) == BUSY_CALLS
        note = client().pipeline()
        note.lpush(key, json.dumps([now, mark]))
        note.ltrim(key, 0, BUSY_CALLS - 1)
        note.expire(key, CACHE_SECONDS)
        note.execute()
    except redis.RedisError:
        logger.warning("Valkey cannot be reached, so prompts are not cached")
        return built
    return built.marked_for_caching() if mark else built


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


def earlier_answer(key: str) -> Message | None:
    return Message.objects.filter(cache_key=key).defer("trace").first()
