"""Putting questions of one meaning into one gap. docs/insights.md says how the threshold was chosen."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np
import regex
from django.db import transaction
from django.db.models import Min

from retrieval.index.api import embed
from tutor.chat.whole_documents import NUMBER_WORDS
from tutor.courses.access import every_learner
from tutor.courses.models import Course
from tutor.insights.models import Ask, Gap, GapStatus
from tutor.insights.turns import take_turn
from tutor.insights.wording import with_messages, wording
from tutor.practice.models import digest

LIKENESS = 0.65
WORTH_A_LOOK = 0.4
SUGGESTIONS = 5
BATCH = 200
STORED = np.float16
WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
# "One" is left out, since it is seldom a number.
PARTICULAR = regex.compile(rf"\d+|\b{WEEKDAY}|\b(?:{'|'.join(NUMBER_WORDS[1:])})\b")


def particulars(text: str) -> str:
    """To an embedder, problem set 3 is problem set 4, and Monday is Friday. Questions that differ so stay apart."""
    found = PARTICULAR.findall(text.lower())
    named = {str(NUMBER_WORDS.index(each) + 1) if each in NUMBER_WORDS else each.lstrip("0") for each in found}
    return digest(*sorted(named)) if named else ""


class Centres:
    """For each group, the mean of its questions' vectors. Its product with a vector is their mean likeness."""

    def __init__(self, means: np.ndarray, weights: Sequence[int], named: Sequence[str], room: int) -> None:
        self.means = np.vstack([means, np.zeros((room, means.shape[1]))], dtype=np.float32)
        self.weights, self.particulars = list(weights), list(named)

    def place(self, vector: np.ndarray, named: str, likeness: float = LIKENESS) -> int:
        """The position of the group that it joins, which is a new one at the end if none is like it."""
        scores = self.means[: len(self.weights)] @ vector
        alike = (int(at) for at in np.flatnonzero(scores >= likeness) if self.particulars[at] == named)
        at = max(alike, key=lambda at: scores[at], default=len(self.weights))
        if at == len(self.weights):
            self.weights.append(0)
            self.particulars.append(named)
        self.weights[at] += 1
        self.means[at] += (vector - self.means[at]) / self.weights[at]
        return at


def group_waiting(course: Course, most: int = BATCH) -> bool:
    """True if more may be waiting. Raises SearchFailed if the embedder cannot be loaded."""
    waiting = Ask.objects.filter(course=course, gap=None).order_by("id")
    texts = {ask.id: wording(ask.message) for ask in with_messages(waiting)[:most]}
    if not texts:
        return False
    rows, embedder = embed(every_learner(course), list(texts.values()))
    vectors = dict(zip(texts, rows, strict=True))
    with transaction.atomic():
        take_turn(course.id)
        renew_centres(course, embedder)
        known = course.gaps.filter(embedder=embedder).exclude(status=GapStatus.ANSWERED)
        stored = list(known.values_list("id", "centre", "weight", "particulars"))
        means = np.frombuffer(b"".join(row[1] for row in stored), STORED).reshape(len(stored), rows.shape[1])
        centres = Centres(means, [row[2] for row in stored], [row[3] for row in stored], room=len(texts))
        ids: dict[int, UUID] = {at: row[0] for at, row in enumerate(stored)}
        asks, touched = list(waiting.filter(id__in=texts).select_for_update()), set()
        for ask in asks:
            at = centres.place(vectors[ask.id], particulars(texts[ask.id]))
            ask.gap_id = ids.setdefault(at, Gap().id)
            touched.add(at)
        gaps = [
            Gap(
                id=ids[at],
                course=course,
                embedder=embedder,
                centre=centres.means[at].astype(STORED).tobytes(),
                weight=centres.weights[at],
                particulars=centres.particulars[at],
            )
            for at in touched
        ]
        Gap.objects.bulk_create(gaps, update_conflicts=True, unique_fields=["id"], update_fields=["centre", "weight"])
        Ask.objects.bulk_update(asks, ["gap"])
        # A dismissed gap takes in more of the same quietly, but not a question that a learner sends to the staff.
        sent = Gap.objects.filter(asks__in=[ask for ask in asks if ask.sent], status=GapStatus.DISMISSED)
        sent.update(status=GapStatus.OPEN)
    return len(texts) == most


def renew_centres(course: Course, embedder: str) -> None:
    """A gap that has no centre from this embedder starts afresh from its first question."""
    stale = course.gaps.exclude(embedder=embedder).exclude(status=GapStatus.ANSWERED)
    firsts = Ask.objects.filter(gap__in=stale).values("gap").annotate(first=Min("id")).values("first")
    texts = {ask.gap_id: wording(ask.message) for ask in with_messages(Ask.objects.filter(id__in=firsts))}
    if texts:
        vectors, name = embed(every_learner(course), list(texts.values()))
        gaps = [
            Gap(id=id_, embedder=name, centre=vector.astype(STORED).tobytes(), weight=1, particulars=particulars(text))
            for (id_, text), vector in zip(texts.items(), vectors, strict=True)
        ]
        Gap.objects.bulk_update(gaps, ["embedder", "centre", "weight", "particulars"], batch_size=BATCH)


def nearest_to(gap: Gap) -> list[UUID]:
    """Open gaps that were not like enough to be grouped with it, for staff to judge. The nearest is first."""
    if not gap.embedder:
        return []
    others = Gap.objects.filter(course_id=gap.course_id, embedder=gap.embedder, status=GapStatus.OPEN)
    stored, own = list(others.exclude(id=gap.id).values_list("id", "centre")), np.frombuffer(gap.centre, STORED)
    means = np.frombuffer(b"".join(centre for _id, centre in stored), STORED).reshape(len(stored), len(own))
    scores = means.astype(np.float32) @ own
    return [stored[at][0] for at in np.argsort(-scores)[:SUGGESTIONS] if scores[at] >= WORTH_A_LOOK]


def pool_centres(gap: Gap, other: Gap) -> None:
    if gap.embedder and gap.embedder == other.embedder:
        means = [np.frombuffer(each.centre, STORED) for each in (gap, other)]
        centre = np.average(means, axis=0, weights=[gap.weight, other.weight]).astype(STORED).tobytes()
        Gap.objects.filter(id=gap.id).update(centre=centre, weight=gap.weight + other.weight)
