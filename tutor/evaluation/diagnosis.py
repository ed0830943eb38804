"""Why an answer came out as it did: whether search missed the source, or the writing failed with it in hand."""

from dataclasses import dataclass

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts import audit
from retrieval.audience import Audience
from retrieval.index import passages
from retrieval.index.api import Hit
from retrieval.index.scope import scope_of
from retrieval.models import Document
from tutor.chat.answers import Answer
from tutor.chat.conversations import as_they_stand
from tutor.chat.models import Message, Outcome
from tutor.courses.access import Seat
from tutor.evaluation.golden import golden_question_asking
from tutor.evaluation.matching import Library, is_cited, is_evidence
from tutor.evaluation.models import Kind
from tutor.evaluation.reviewing import as_staff_read, asker_name
from tutor.evaluation.trials import any_learner


class Fault(models.TextChoices):
    RETRIEVAL = "retrieval", _("Retrieval miss")
    GENERATION = "generation", _("Generation fault")
    MATERIAL = "material", _("Gap in the material")
    NONE = "none", _("The right source was used")
    UNDECIDED = "undecided", _("Not decided yet")


class Finding(models.TextChoices):
    CITED = (
        "cited",
        _("The tutor had this passage and cited it. If the answer is still wrong, its wording is at fault."),
    )
    IGNORED = "ignored", _("Search did its part: the tutor had this passage, and did not use it.")
    UNSUPPORTED = "unsupported", _("The model was given passages, and made claims without citing any.")
    MODEL_FAILED = "model_failed", _("The model gave no usable answer, so the tutor quoted the course instead.")
    NOT_FOUND = "not_found", _("The course has this passage, but search did not find it. Try a clearer heading.")
    RANKED_LOW = "ranked_low", _("Search found this passage, but ranked it too low for the model to be given it.")
    BELOW_FLOOR = "below_floor", _("Search found this passage, but was too unsure of it, so the tutor refused.")
    NOT_IN_COURSE = "not_in_course", _("No document has these words. Check that they are exact, or add a note.")
    HIDDEN = "hidden", _("These words are only in a document that learners cannot read.")
    CHANGED = "changed", _("The document or the index has changed since this answer. Ask the question again.")
    NOTHING_RELEVANT = "nothing_relevant", _("Search found nothing relevant enough, so no answer was written.")
    DECLINED = "declined", _("The model read the passages below, and said that they do not answer the question.")
    ANSWERED = "answered", _("Search found passages, and the answer cites them.")


FAULTS = {
    Finding.CITED: Fault.NONE,
    **dict.fromkeys([Finding.IGNORED, Finding.UNSUPPORTED, Finding.MODEL_FAILED], Fault.GENERATION),
    **dict.fromkeys([Finding.NOT_FOUND, Finding.RANKED_LOW, Finding.BELOW_FLOOR], Fault.RETRIEVAL),
    **dict.fromkeys([Finding.NOT_IN_COURSE, Finding.HIDDEN], Fault.MATERIAL),
}


@dataclass(frozen=True)
class TracedPassage:
    chunk_id: str
    score: float
    found_by: str
    used: bool
    cited: bool
    expected: bool
    hit: Hit | None  # None once its document has been replaced or deleted, or its index rebuilt.


@dataclass(frozen=True)
class Explanation:
    answer: Answer
    asker: str | None
    question: str
    searched: str
    comment: str
    expected: str  # The words, or else the document, that the finding is about.
    finding: Finding
    passages: list[TracedPassage]

    @property
    def fault(self) -> Fault:
        return FAULTS.get(self.finding, Fault.UNDECIDED)


def explain(seat: Seat, message: Message, expected: str = "") -> Explanation:
    """`expected` is the sentence that answers the question. Without it, the golden set is asked for one."""
    audit.record("answer.trace_read", by=seat.member, target=message)
    [answer] = as_they_stand(seat, [message])
    wanted = [{"doc": "", "quote": expected}] if expected else labelled_evidence(message)
    hits = hits_of(message, seat.audience())
    cited = {str(citation.chunk_id) for citation in answer.citations}
    traced = [
        TracedPassage(
            step["chunk_id"],
            step["score"],
            step["source"],
            used=step["used"],
            cited=step["chunk_id"] in cited,
            expected=bool(hit and any(is_evidence(hit, item) for item in wanted)),
            hit=hit,
        )
        for step in message.trace
        for hit in [hits.get(int(step["chunk_id"]))]
    ]
    return Explanation(
        answer,
        asker_name(message),
        question=as_staff_read(message.question, message),
        searched=as_staff_read(message.standalone, message),
        comment=as_staff_read(message.comment, message),
        expected=(wanted[0]["quote"] or wanted[0]["doc"]) if wanted else "",
        finding=finding_about(wanted, seat, answer, traced) if wanted else first_finding(message),
        passages=traced,
    )


def labelled_evidence(message: Message) -> list[dict[str, str]]:
    golden = golden_question_asking(message.course_id, message.standalone)
    return golden.evidence if golden and golden.kind == Kind.ANSWERABLE else []


def hits_of(message: Message, audience: Audience) -> dict[int, Hit]:
    """Without those that have left the index since."""
    if not message.trace or not (scope := scope_of(audience, None)):
        return {}
    ids = np.array([int(step["chunk_id"]) for step in message.trace], np.int64)
    return passages.read(scope, ids[scope.place(ids)[1]])


def first_finding(message: Message) -> Finding:
    """Only a message for which a prompt was built has a prompt version."""
    if message.outcome == Outcome.REFUSED:
        return Finding.DECLINED if message.prompt_version else Finding.NOTHING_RELEVANT
    if message.outcome == Outcome.QUOTED and message.prompt_version:
        return Finding.MODEL_FAILED
    return Finding.UNSUPPORTED if message.unsupported else Finding.ANSWERED


def finding_about(wanted: list[dict[str, str]], seat: Seat, answer: Answer, traced: list[TracedPassage]) -> Finding:
    message, found = answer.message, [passage for passage in traced if passage.expected]
    so_far = first_finding(message)
    if any(is_cited(item, answer.citations) for item in wanted):
        return Finding.CITED
    if found and so_far in (Finding.NOTHING_RELEVANT, Finding.MODEL_FAILED):
        return Finding.BELOW_FLOOR if so_far == Finding.NOTHING_RELEVANT else so_far
    # Quotes are picked from all that was found.
    if any(passage.used or message.outcome == Outcome.QUOTED for passage in found):
        return Finding.IGNORED

    everything = Library(seat.audience())
    askers = everything if message.by_staff else Library(any_learner(seat.course))
    document = next(filter(None, map(askers.holding, wanted)), None)
    if not document:
        return Finding.HIDDEN if any(map(everything.holding, wanted)) else Finding.NOT_IN_COURSE
    same = Document.objects.filter(id=document.id, version__created_at__lt=message.created_at)
    if not same.exists():
        return Finding.CHANGED
    if message.prompt_version and same.filter(material__pinned=True).exists():
        return Finding.IGNORED
    if found:
        return Finding.RANKED_LOW
    return Finding.CHANGED if traced and not any(passage.hit for passage in traced) else Finding.NOT_FOUND
