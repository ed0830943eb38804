"""A class's questions at random times, against the fake's prompt cache. `pytest -s` prints the figures."""

import itertools
import random
from datetime import date
from importlib.resources import files

from billing.prices import Usage, cost_of
from retrieval.index.api import search
from tests.documents import add_document
from tests.fakes.anthropic import Call
from tutor.chat.caching import with_cache_mark
from tutor.chat.prompt import Brief, build
from tutor.chat.questions import PASSAGES
from tutor.chat.shelves import shelf_of
from tutor.courses.access import every_learner
from tutor.llm.routes import routes
from tutor.llm.wire import parameters

HOUR, DAYS = 3600, 30
QUESTIONS = [
    "When is the midterm?",
    "What is the late policy?",
    "What is a loop invariant?",
    "How do hash tables handle collisions?",
    "Why is quicksort sometimes slow?",
    "What is the running time of binary search?",
    "How does merge sort work?",
    "What is a tombstone?",
]


def test_caching_halves_a_busy_class_s_cost_and_does_not_raise_a_quiet_one_s(school, anthropic):
    for file in files("tutor.local").joinpath("demo_course").iterdir():
        if file.name.startswith(("syllabus", "lecture")):
            add_document(school, file.name, file.read_bytes(), pinned=file.name == "syllabus.md")
    audience, [route], chance = every_learner(school.course), routes(), random.Random(1)
    shelf, today = shelf_of(audience), date(2027, 1, 4)
    briefs = [
        Brief("CS 201", shelf, [], text, search(audience, text, top_k=PASSAGES).hits, None, today) for text in QUESTIONS
    ]
    prompts = [build(brief, route.model) for brief in briefs]

    def costs(questions, hours, day):
        for now in sorted(1e9 + day * 24 * HOUR + chance.uniform(0, hours * HOUR) for _ in range(questions)):
            anthropic.cache.clock = lambda now=now: now
            used = anthropic.cache.use(
                Call(parameters(route, with_cache_mark(chance.choice(prompts), route, now).request))
            )
            written = (used["cache_creation"][f"ephemeral_{ttl}_input_tokens"] for ttl in ("5m", "1h"))
            yield cost_of(route.model, Usage(used["input_tokens"], 0, used["cache_read_input_tokens"], *written))

    busy = list(costs(200, hours=2, day=0))
    reading = sum(cost.cache_read_cost > 0 for cost in busy) / len(busy)
    each = sum(cost.total for cost in busy) / len(busy)
    share = each / cost_of(route.model, Usage(10 * 500)).total
    print(f"\nBusy: {reading:.1%} read the cache; input ${each:.4f} an answer, {share:.0%} of ten 500-token chunks")
    assert reading >= 0.9
    assert share <= 0.5

    def daily_savings(questions, hours):
        """The class is alone on its server, which is the worst case for the rules' cache."""
        anthropic.cache.entries.clear()
        quiet = [list(costs(questions, hours, day=next(days))) for _ in range(DAYS)]
        savings = [sum(cost.cache_savings for cost in day) for day in quiet]
        each = sum(cost.total for day in quiet for cost in day) / (questions * DAYS)
        print(f"{questions} in {hours} hours: input ${each:.4f} an answer; a day saves ${sum(savings) / DAYS:.4f},")
        print(f"  ${min(savings):.4f} at worst; caching lost on {sum(day < 0 for day in savings)} of {DAYS} days")
        return savings

    days = itertools.count(1)
    assert sum(daily_savings(20, hours=24)) >= 0
    assert min(daily_savings(20, hours=14)) >= 0
