"""The prompt cache: exact prefixes, a minimum length, a lifetime, and a look back from each mark."""

import hashlib
import itertools
import time

from tests.fakes.anthropic.rules import MODELS, unmarked

LOOK_BACK = 20
LIFETIMES = {"5m": 300, "1h": 3600}


class PromptCache:
    def __init__(self):
        self.clock = time.time
        self.entries = {}  # The digest of a prefix: when it expires, and its lifetime.

    def use(self, call):
        """Read and write what the call's marks allow, and return its input usage."""
        now = self.clock()
        sizes = [0, *itertools.accumulate(call.sizes)]
        marks = {
            end: block["cache_control"] for end, (_, block) in enumerate(call.blocks, 1) if "cache_control" in block
        }
        if "cache_control" in call.body:
            marks[len(call.blocks)] = call.body["cache_control"]
        marks = {end: mark for end, mark in marks.items() if sizes[end] >= MODELS[call.model].min_cacheable}
        digests = prefixes(call) if marks else []
        seen = (end for mark in marks for end in range(max(1, mark - LOOK_BACK), mark + 1))
        read = max((end for end in seen if self.entries.get(digests[end], (0,))[0] > now), default=0)
        if read:
            lifetime = self.entries[digests[read]][1]
            self.entries[digests[read]] = (now + lifetime, lifetime)
        written, stored = dict.fromkeys(LIFETIMES, 0), read
        for end in sorted(end for end in marks if end > read):
            ttl = marks[end].get("ttl", "5m")
            self.entries[digests[end]] = (now + LIFETIMES[ttl], LIFETIMES[ttl])
            written[ttl] += sizes[end] - sizes[stored]
            stored = end
        return {
            "input_tokens": sizes[-1] - sizes[stored],
            "cache_read_input_tokens": sizes[read],
            "cache_creation_input_tokens": sum(written.values()),
            "cache_creation": {f"ephemeral_{ttl}_input_tokens": tokens for ttl, tokens in written.items()},
        }


def prefixes(call):
    """A digest for each number of blocks. Toggling citations loses all but the tools; other settings, the messages."""
    cites = any(result.get("citations", {}).get("enabled") for result in call.search_results)
    settings = {"tools": "", "system": str(cites)}
    of_messages = str((cites, call.body.get("tool_choice"), call.body.get("thinking")))
    running, digests = hashlib.sha256(call.model.encode()), [None]
    for role, block in call.blocks:
        running.update(f"{role}{settings.get(role, of_messages)}{unmarked(block)}".encode())
        digests.append(running.digest())
    return digests
