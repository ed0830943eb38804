"""Calls a minute, per API key and per member, counted in one round trip to Valkey."""

import logging
import time
from dataclasses import dataclass
from functools import cache

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.commands.core import Script
from redis.retry import Retry

from accounts.models import ApiKey
from tenants.context import current_organization

logger = logging.getLogger(__name__)

WINDOW_SECONDS = 60
# Returns the tightest limit and what is left of it. A call that one counter refuses is not charged to the next.
COUNT = """
local limit, left
for i, counter in ipairs(KEYS) do
    local used = redis.call('INCR', counter)
    if used == 1 then redis.call('EXPIRE', counter, 120) end
    if not left or ARGV[i] - used < left then limit, left = tonumber(ARGV[i]), ARGV[i] - used end
    if left < 0 then break end
end
return {limit, left}
"""


@dataclass(frozen=True)
class Allowance:
    limit: int
    left: int
    resets_in: int

    @property
    def is_exceeded(self) -> bool:
        return self.left < 0

    @property
    def headers(self) -> dict[str, int]:
        return {
            "RateLimit-Limit": self.limit,
            "RateLimit-Remaining": max(0, self.left),
            "RateLimit-Reset": self.resets_in,
        }


@cache
def counter() -> Script:
    # Not Django's cache, which opens a new connection for each request under ASGI.
    client = redis.Redis.from_url(
        settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 0)
    )
    return client.register_script(COUNT)


def count_call(key: ApiKey) -> Allowance | None:
    """None while Valkey is down: the API keeps working, and quotas still bound what is spent."""
    window, elapsed = divmod(int(time.time()), WINDOW_SECONDS)
    limits = {key.id: key.calls_per_minute} if key.calls_per_minute else {}
    limits[key.member_id] = settings.API_RATE_ADMIN if key.member.is_admin else settings.API_RATE_MEMBER
    names = [f"{current_organization().schema_name}:calls:{holder}:{window}" for holder in limits]
    try:
        limit, left = counter()(keys=names, args=list(limits.values()))
    except redis.RedisError:
        logger.warning("Valkey cannot be reached, so API calls are not rate-limited")
        return None
    return Allowance(limit, left, WINDOW_SECONDS - elapsed)
