"""Optional lines, written by the small model, that tell search what each passage of a document is about."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel

from accounts import audit
from billing.limits import require_active
from billing.prices import Usage, cost_of
from billing.quotas import QuotaExceeded
from retrieval import revisions
from retrieval.audience import Audience
from retrieval.index import api as index
from retrieval.index.api import Hit, passages_of
from retrieval.models import UNFINISHED, Document, IngestJob, Status
from tenants.chores import schedule
from tenants.context import current_organization
from tenants.problems import Conflict
from tutor.chat.models import ContextLines
from tutor.chat.privacy import is_masked
from tutor.courses.access import Seat
from tutor.llm import prompts
from tutor.llm.calls import Payer
from tutor.llm.completions import complete_as
from tutor.llm.masking import mask
from tutor.llm.messages import ModelFailure, NoModel
from tutor.llm.prompts import shortened, tagged, tokens_in
from tutor.llm.routes import routes

BATCH = 20
LINE_TOKENS = 60
OPENING_TOKENS = 300
PASSAGE_TOKENS = 140
PASSAGES_IN_100_PAGES = 1000
WAIT_FOR_READING = timedelta(seconds=15)
CALL_SECONDS = 45
# A chore's claim lasts two minutes, so each run does a part and asks for the next.
RUN_SECONDS = 30


class Line(BaseModel):
    n: int
    line: str


class Lines(BaseModel):
    lines: list[Line]


@dataclass(frozen=True)
class Estimate:
    passages: int
    model: str
    dollars: Decimal


def passages_in(document: Document) -> list[Hit]:
    return passages_of(Audience(current_organization().id, document.collection_id, staff=True), document.id)


def batches(document: Document, hits: list[Hit], skip: int = 0) -> Iterator[tuple[list[Hit], str]]:
    hide = mask if is_masked(document) else str
    opening = hide(shortened("\n".join(hit.text for hit in hits[:8]), OPENING_TOKENS))
    for start in range(skip, len(hits), BATCH):
        batch = hits[start : start + BATCH]
        passages = [
            tagged("passage", hide(hit.text), n=n, under=hide(" › ".join(hit.headings)))
            for n, hit in enumerate(batch, 1)
        ]
        yield batch, "\n".join([tagged("opening", opening, title=hide(document.title)), *passages])


def estimate(document: Document) -> Estimate | None:
    """None when there is no model, or no text yet."""
    available = routes(small=True)
    hits = passages_in(document) if available else []
    if not hits:
        return None
    route, rules = available[0], prompts.load("tutor.chat", "context").text
    usages = (Usage(tokens_in(rules + text), LINE_TOKENS * len(batch)) for batch, text in batches(document, hits))
    dollars = sum((cost_of(route.model, usage, regional=bool(route.region)).total for usage in usages), Decimal(0))
    return Estimate(len(hits), route.name, dollars)


def rate() -> Estimate | None:
    """For 100 pages of prose, since a file's length is not known before it is read."""
    if not (available := routes(small=True)):
        return None
    route, rules = available[0], prompts.load("tutor.chat", "context").text
    batch = Usage(tokens_in(rules) + OPENING_TOKENS + BATCH * PASSAGE_TOKENS, BATCH * LINE_TOKENS)
    dollars = cost_of(route.model, batch, regional=bool(route.region)).total * PASSAGES_IN_100_PAGES / BATCH
    return Estimate(PASSAGES_IN_100_PAGES, route.name, dollars)


def latest_version(document: Document) -> UUID | None:
    """The one that is being read, if there is one."""
    uploaded = document.job_row().exclude(status=Status.FAILED).values_list("version_id", flat=True).first()
    return uploaded or document.version_id


def lines_of(document: Document) -> ContextLines | None:
    """A new version has none until someone has seen its cost too."""
    version_id = latest_version(document)
    return ContextLines.objects.filter(version_id=version_id).first() if version_id else None


def request_lines(seat: Seat, document: Document) -> None:
    """For an upload, they are written once it has been read. Asking again takes up a run that has failed."""
    seat.require_instructor()
    require_active()
    if not routes(small=True):
        raise NoModel
    if not (version_id := latest_version(document)):
        raise Conflict(_("This document has no text to write context lines for."))
    ContextLines.objects.update_or_create(version_id=version_id, defaults={"error": ""})
    audit.record("document.context_lines_requested", by=seat.member, target=document)
    schedule(write_requested, timezone.now())


def write_requested() -> None:
    stop_at = time.monotonic() + RUN_SECONDS
    for work in ContextLines.objects.filter(is_done=False, error=""):
        row = ContextLines.objects.filter(version_id=work.version_id)
        document = Document.objects.filter(version_id=work.version_id).select_related("material").first()
        try:
            if IngestJob.objects.filter(version_id=work.version_id, status__in=UNFINISHED).exists():
                schedule(write_requested, timezone.now() + WAIT_FOR_READING)
            elif not document:
                row.delete()
            elif written(work, document, stop_at) and indexed(work, document, stop_at):
                row.update(is_done=True)
            else:
                schedule(write_requested, timezone.now())
                return
        except (ModelFailure, QuotaExceeded) as failure:
            row.update(error=str(failure))


def written(work: ContextLines, document: Document, stop_at: float) -> bool:
    for batch, text in batches(document, passages_in(document), skip=work.written):
        if time.monotonic() > stop_at:
            return False
        work.lines |= lines_for(batch, text, Payer("context", course_id=document.material.course_id))
        work.written += len(batch)
        ContextLines.objects.filter(version_id=work.version_id).update(lines=work.lines, written=work.written)
    return True


def indexed(work: ContextLines, document: Document, stop_at: float) -> bool:
    if work.lines:
        ids = {str(hit.start): hit.chunk_id for hit in passages_in(document)}
        with transaction.atomic():
            index.describe(work.version, {ids[start]: line for start, line in work.lines.items() if start in ids})
            ContextLines.objects.filter(version_id=work.version_id).update(lines={})
            revisions.advance(document.collection_id)
    return index.embed_passages(work.version, seconds=max(1, stop_at - time.monotonic())) == 1


def lines_for(batch: list[Hit], text: str, payer: Payer) -> dict[str, str]:
    rules, most = prompts.load("tutor.chat", "context").text, 2 * LINE_TOKENS * len(batch)
    reply = complete_as(Lines, rules, text, payer, small=True, max_tokens=most, seconds=CALL_SECONDS)
    return {
        str(batch[each.n - 1].start): shortened("".join(filter(str.isprintable, each.line)), LINE_TOKENS)
        for each in reply.lines
        if 1 <= each.n <= len(batch)
    }
