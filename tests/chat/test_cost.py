"""A class's questions at random times, against the fake's prompt cache. `pytest -s` prints the figures."""

import random
from datetime import date
from importlib.resources import files

from billing.prices import Usage, cost_of
from retrieval.index.api import search
from tests.chat.asking import forget_traffic
from tests.documents import add_document
from tests.fakes.anthropic import Call
from tutor.chat.caching import COURSE, RULES, with_cache_marks
from tutor.chat.prompt import Brief, build
from tutor.chat.questions import PASSAGES
from tutor.chat.shelves import shelf_of
from tutor.courses.access import every_learner
from tutor.llm.routes import routes
from tutor.llm.wire import parameters

HOUR, DAYS = 3600, 10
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
    forget_traffic()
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
                Call(parameters(route, with_cache_marks(chance.choice(prompts), route, now).request))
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

    days = iter(range(1, 1000))
    for questions, hours, count in [(20, 24, DAYS), (20, 8, DAYS), (5, 24, DAYS), (150, 12, 3)]:
        each_day = [list(costs(questions, hours, day=next(days))) for _ in range(count)]
        savings = [sum(cost.cache_savings for cost in day) for day in each_day]
        each = sum(cost.total for day in each_day for cost in day) / (questions * count)
        print(f"{questions} in {hours} hours: input ${each:.4f} an answer; the worst day saves ${min(savings):.4f}")
        assert min(savings) > 0 if questions > 20 else min(savings) >= 0


def marks_on(times, mark):
    earlier = []
    for now in sorted(times):
        earlier.insert(0, (now, mark.pays(earlier, now)))
    return sum(was_marked for _, was_marked in earlier)


def test_no_quiet_day_pays_for_a_write_and_every_busy_one_soon_reads():
    for seed in range(2000):
        chance = random.Random(seed)
        for hours in (24, 14, 8):
            quiet = [chance.uniform(0, hours * HOUR) for _ in range(20)]
            assert marks_on(quiet, RULES) == marks_on(quiet, COURSE) == 0
        if seed < 200:
            assert marks_on([chance.uniform(0, 2 * HOUR) for _ in range(200)], RULES) - 1 >= 0.9 * 200
