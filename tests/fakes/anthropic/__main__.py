"""Serve the fake on loopback: python -m tests.fakes.anthropic --first 0.5 --total 5"""

import argparse
from collections import deque

from tests.fakes.anthropic import KEY, FakeAnthropic, Reply, Stall, Text
from tests.fakes.anthropic.replies import plausible

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, default=0)
parser.add_argument("--first", type=float, default=0, help="seconds before an answer's first text")
parser.add_argument("--total", type=float, default=0, help="seconds until its last")
parser.add_argument("--chunks", type=int, default=50, help="pieces of text that an answer is sent in")
options = parser.parse_args()


def paced(call):
    reply = plausible(call)
    if not call.body.get("tools") or not options.total:
        return reply
    pause = Stall((options.total - options.first) / options.chunks)
    padding = [step for _ in range(options.chunks) for step in (pause, " More words follow.")]
    return Reply(Stall(options.first), *reply.parts, Text(padding))


fake = FakeAnthropic(port=options.port)
fake.respond, fake.calls = paced, deque(maxlen=100)
print(f"TUTOR_ANTHROPIC_BASE_URL={fake.url} TUTOR_ANTHROPIC_API_KEY={KEY}", flush=True)
fake.server().run([fake.listener])
