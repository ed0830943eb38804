"""Adding finished messages to a course's tallies, each exactly once, so that no chart reads the messages."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from retrieval.models import Document
from tutor.chat.models import SAVING_MARGIN, Citation, Message, Progress
from tutor.evaluation.reviewing import ABOUT_THE_COURSE
from tutor.insights.models import DayTally, PassageTally, Tally, Topic, TopicTally, Uncounted
from tutor.insights.turns import take_turn
from tutor.practice.models import digest

BATCH = 1000
LONGEST_HEADING = 200
LATEST = ["version_id", "start", "end", "quote", "page"]


def count_waiting(course_id: UUID) -> bool:
    """True if more may be waiting."""
    lapsed = timezone.now() - timedelta(seconds=settings.TUTOR_ANSWER_TIMEOUT) - SAVING_MARGIN
    waiting = Uncounted.objects.filter(course_id=course_id)
    if not waiting.exists():
        return False
    finished = waiting.filter(~Q(message__progress=Progress.WRITING) | Q(message__created_at__lt=lapsed))
    with transaction.atomic():
        take_turn(course_id)
        ids = list(finished.values_list("message_id", flat=True)[:BATCH])
        asked = Message.objects.filter(id__in=ids, intent__in=ABOUT_THE_COURSE).exclude(outcome="")
        rows = list(asked.values_list("id", "created_at", "outcome"))
        days = {id_: timezone.localdate(at) for id_, at, _outcome in rows}
        by_day = [DayTally(course_id=course_id, day=days[id_], outcome=outcome) for id_, _at, outcome in rows]
        add(by_day, ["course_id", "day", "outcome"])

        citations = citations_in(list(days))
        firsts = {each.message_id: topic_key(each) for each in reversed(citations)}
        topics = topic_ids(set(firsts.values()))
        by_topic = [TopicTally(course_id=course_id, day=days[id_], topic_id=topics[key]) for id_, key in firsts.items()]
        add(by_topic, ["course_id", "day", "topic_id"])
        once = {(each.message_id, each.document_id, each.quote): each for each in citations if each.quote}
        add([passage(course_id, each) for each in once.values()], ["document_id", "fingerprint"], LATEST)
        waiting.filter(message_id__in=ids).delete()
    return len(ids) == BATCH


def citations_in(message_ids: list[UUID]) -> list[Citation]:
    """Oldest first. Their documents are held, so none is deleted under its new tallies."""
    citations = list(Citation.objects.filter(message_id__in=message_ids).order_by("message__created_at", "number"))
    cited = Document.objects.filter(id__in={each.document_id for each in citations}).order_by("id")
    present = set(cited.select_for_update(no_key=True).values_list("id", flat=True))
    return [each for each in citations if each.document_id in present]


def topic_key(citation: Citation) -> tuple[UUID, str]:
    return citation.document_id, "" if citation.heading == citation.title else citation.heading[:LONGEST_HEADING]


def topic_ids(keys: set[tuple[UUID, str]]) -> dict[tuple[UUID, str], int]:
    topics = [Topic(document_id=document_id, heading=heading) for document_id, heading in keys]
    Topic.objects.bulk_create(
        topics, update_conflicts=True, unique_fields=["document", "heading"], update_fields=["heading"]
    )
    return {(topic.document_id, topic.heading): topic.id for topic in topics}


def passage(course_id: UUID, citation: Citation) -> PassageTally:
    latest = {name: getattr(citation, name) for name in LATEST}
    return PassageTally(
        course_id=course_id, document_id=citation.document_id, fingerprint=digest(citation.quote), **latest
    )


def add(marks: Sequence[Tally], key: list[str], latest: Sequence[str] = ()) -> None:
    """Each mark adds one to the tally that has the same `key` fields."""
    if not marks:
        return
    keys = [tuple(getattr(mark, name) for name in key) for mark in marks]
    tallies: Any = type(marks[0])._default_manager
    near = tallies.filter(**{f"{name}__in": {each[at] for each in keys} for at, name in enumerate(key)})
    counts = Counter(keys) + Counter({row[:-1]: row[-1] for row in near.values_list(*key, "count")})
    merged = dict(zip(keys, marks, strict=True))
    for each, mark in merged.items():
        mark.count = counts[each]
    tallies.bulk_create(merged.values(), update_conflicts=True, unique_fields=key, update_fields=["count", *latest])
