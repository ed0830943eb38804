"""How well the inbox groups questions, and what its pages and the charts cost in a large course.

python -m benchmarks.insights
"""

# ruff: noqa: E402
import os
import statistics
import time
from datetime import timedelta
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any

from tests.environment import DATA_DIR

os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"

import django

django.setup()

import numpy as np
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection
from django.db.models import Count
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Member
from benchmarks.bench import show
from retrieval.index.api import embed
from tenants.context import enter
from tenants.models import Organization
from tests.cast import populate
from tests.documents import add_document
from tutor.chat.models import Citation, Conversation, Message
from tutor.courses.access import every_learner
from tutor.courses.courses import create_course
from tutor.courses.models import Enrolment
from tutor.insights import counting, grouping
from tutor.insights.models import Ask, Gap, Uncounted
from tutor.local import postgres, valkey
from tutor.practice.models import Card, Item
from tutor.site.celery import app as celery_app

LEARNERS, MESSAGES, DAYS, DOCUMENTS, GAPS, CARDS_EACH = 1000, 100_000, 100, 40, 2000, 50
REFUSED_SHARE = 0.1
ORDERS = 20
LOOKS = 9


def measure_grouping(school: Any) -> None:
    lines = Path(__file__).with_name("gap_questions.txt").read_text().splitlines()[1:]
    labelled = [(text, label) for label, line in enumerate(lines) for text in line.split(" | ")]
    vectors, _model = embed(every_learner(school.course), [text for text, _label in labelled])
    rows = []
    for likeness in (0.6, 0.65, 0.7, 0.75, 0.8):
        pairs = []
        for seed in range(ORDERS):
            centres = grouping.Centres(np.empty((0, vectors.shape[1])), [], [], room=len(labelled))
            placed = [
                (centres.place(vectors[at], grouping.particulars(labelled[at][0]), likeness), labelled[at][1])
                for at in Random(seed).sample(range(len(labelled)), len(labelled))
            ]
            pairs += [(one[0] == other[0], one[1] == other[1]) for one, other in combinations(placed, 2)]
        right = pairs.count((True, True))
        rows.append([likeness, right / sum(pair[0] for pair in pairs), right / sum(pair[1] for pair in pairs)])
    show("Grouping", ["likeness", "grouped pairs that belong together", "such pairs that are grouped"], rows, digits=2)


def fill(school: Any, count: int = MESSAGES) -> None:
    """Rows as the chat would have left them. The tallies are then made by the product's own counting."""
    dice, course, now = Random(0), school.course, timezone.now()
    documents = [add_document(school, f"week-{n}.md", f"Week {n} is about firing.") for n in range(DOCUMENTS)]
    members = Member.objects.bulk_create(Member(name=f"Learner {n}") for n in range(LEARNERS))
    Enrolment.objects.bulk_create(Enrolment(course=course, member=member) for member in members)
    chats = [Conversation(course=course, member=dice.choice(members)) for _ in range(count // 4)]
    Conversation.objects.bulk_create(chats, batch_size=5000)
    vectors, model = embed(every_learner(course), ["Where can I park?"])
    centres = np.random.default_rng(0).normal(size=(GAPS, vectors.shape[1])) / vectors.shape[1] ** 0.5
    gaps = Gap.objects.bulk_create(
        Gap(course=course, embedder=model, centre=centre.astype(grouping.STORED).tobytes(), weight=1)
        for centre in centres
    )
    messages, citations, asks = [], [], []
    for number in range(count):
        is_refused, text = dice.random() < REFUSED_SHARE, f"What about part {number} of the reading?"
        chat, at = dice.choice(chats), now - timedelta(days=DAYS * (1 - number / count))
        said = {"question": text, "standalone": text, "answer": text * 10, "created_at": at, "progress": "complete"}
        message = Message(conversation=chat, course=course, outcome="refused" if is_refused else "answered", **said)
        messages.append(message)
        if is_refused:
            gap = gaps[int(GAPS * dice.random() ** 2)]
            reasons = {"refused": True, "thumbed_down": False, "sent": False}
            asks.append(Ask(message=message, course=course, member=chat.member, gap=gap, created_at=at, **reasons))
        else:
            document, sentence = dice.choice(documents[5:]), dice.randrange(200)
            place = {"document": document, "version_id": document.version_id, "chunk_id": 1, "start": 0, "end": 9}
            words = {"quote": f"Sentence {sentence}.", "heading": f"Section {sentence // 20}"}
            citations.append(Citation(message=message, number=1, **place, **words))
    items = Item.objects.bulk_create(
        Item(course=course, document=each, version_id=each.version_id, start=0, end=9, fingerprint=str(n))
        for each in documents
        for n in range(10)
    )
    cards = [Card(member=one, item=it, known=dice.random() < 0.7) for one in members for it in items[:CARDS_EACH]]
    rows: Any
    for rows in (messages, citations, asks, cards, [Uncounted(message=each, course=course) for each in messages]):
        rows[0]._meta.model.objects.bulk_create(rows, batch_size=2000)
    connection.cursor().execute("ANALYZE")
    started = time.monotonic()
    while counting.count_waiting(course.id):
        pass
    print(f"\nCounting {count:,} messages took {time.monotonic() - started:.0f} s.")
    connection.cursor().execute("VACUUM ANALYZE")


def cost(client: Any, address: str, before: Any = tuple) -> tuple[float, int]:
    """The median in ms, and the number of queries."""
    times = []
    for _ in range(LOOKS):
        before()
        with CaptureQueriesContext(connection) as queries:
            started = time.perf_counter()
            assert client.get(address).status_code == 200
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times), len(queries)


def measure_pages(school: Any) -> None:
    empty = create_course("Empty", by=school.instructor)
    fill(school)
    page, api = school.client(school.instructor), school.api(school.instructor)
    top = Ask.objects.values_list("gap").annotate(count=Count("id")).latest("count")[0]
    last = Ask.objects.filter(id=Ask.objects.latest("id").id)
    Enrolment.objects.create(course=empty, member=Member.objects.get(name="Learner 0"))
    learner = school.client(Member.objects.get(name="Learner 0"))
    looks: dict[str, Any] = {
        "Inbox": (page, "/courses/{}/inbox"),
        "Inbox, with a new question to group": (page, "/courses/{}/inbox", lambda: last.update(gap=None)),
        "GET gaps": (api, "/api/v1/courses/{}/gaps"),
        "Insights, 30 days": (page, "/courses/{}/insights"),
        "Insights, a year": (page, "/courses/{}/insights?days=364"),
        "Insights, with mastery to work out": (page, "/courses/{}/insights", cache.clear),
        "GET insights": (api, "/api/v1/courses/{}/insights"),
        "Report card": (page, "/courses/{}/report-card"),
        "Answers": (page, "/courses/{}/report-card/answers"),
        "Practice items": (page, "/courses/{}/teaching/items"),
        "A learner's practice": (learner, "/courses/{}/practice"),
        "A learner's empty chat": (learner, "/courses/{}"),
    }
    rows = []
    for name, (client, address, *before) in looks.items():
        small, large = cost(client, address.format(empty.id)), cost(client, address.format(school.course.id), *before)
        rows.append([name, small[0], large[0], large[0] / small[0], small[1], large[1]])
    large = cost(page, f"/gaps/{top}")
    rows.append(["The most asked gap", None, large[0], None, None, large[1]])
    show("Pages", ["", "empty, ms", "large, ms", "ratio", "queries, empty", "queries, large"], rows, digits=1)

    started, chunks = time.monotonic(), school.api(school.owner).get("/api/v1/organization/export").streaming_content
    size = sum(map(len, chunks))
    print(f"\nThe organization's export: {size / 2**20:.0f} MiB in {time.monotonic() - started:.0f} s.")


def main() -> None:
    celery_app.conf.update(CELERY_TASK_ALWAYS_EAGER=True)
    with postgres.running(DATA_DIR, durable=False), valkey.running(DATA_DIR):
        call_command("migrate_schemas", shared=True, verbosity=0)
        school = populate(Organization.objects.create(slug="north", name="North College"))
        with enter(school.organization):
            measure_grouping(school)
            measure_pages(school)
        connection.close()
        connection.close_pool()  # type: ignore[attr-defined]


if __name__ == "__main__":
    main()
