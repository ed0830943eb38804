"""The ways that a question can end, and saving the one it took."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db import transaction

from accounts import audit
from billing.prices import Usage
from retrieval.audience import Audience, readable_documents
from retrieval.index.api import Hit
from retrieval.models import UNFINISHED, DocumentVersion
from tenants.metrics import QUESTIONS
from tutor import phrases
from tutor.chat import quote_layout, quoted_hints, quoting
from tutor.chat.drafts import Draft
from tutor.chat.finding import Found
from tutor.chat.links import links_in
from tutor.chat.models import Citation, Conversation, Intent, Message, Outcome, Progress
from tutor.chat.signals import gap_found
from tutor.chat.support import support_message
from tutor.llm.calls import by_kind
from tutor.teaching import hints

WRITTEN_FIELDS = [
    *("intent", "progress", "outcome", "answer", "notice", "unsupported", "links", "topics", "hint_step"),
    *("trace", "steps", "documents", "usage", "prompt_version", "cache_key"),
]


@dataclass
class Answer:
    """A message with its citations, which are numbered as its markers are."""

    message: Message
    citations: list[Citation] = field(default_factory=list)
    # The language of a learner who wrote of distress and also asked about the course.
    distress: str | None = None
    rehearsal: bool = False
    hint: hints.Hint | None = None  # Set when the question is a problem of an open assignment.
    earlier_questions: Sequence[str] = ()

    @cached_property
    def language(self) -> str:
        return phrases.language_in(self.message.question, self.earlier_questions)

    def phrase(self, reply: str, **values: object) -> str:
        return phrases.say(reply, self.language, **values)

    def take(self, draft: Draft, outcome: Outcome, *notices: str) -> None:
        self.citations = draft.citations
        message = self.message
        message.outcome, message.answer = outcome, draft.answer.rstrip()
        message.links = sorted(draft.guard.shown_links)
        message.notice = " ".join(filter(None, [self.hint.why(self.language) if self.hint else "", *notices]))
        message.hint_step = self.hint.step if self.hint else 0

    def say(self, text: str, outcome: Outcome = Outcome.ANSWERED) -> None:
        draft = Draft(links_in(text))
        draft.write(text)
        draft.close()
        self.take(draft, outcome)

    def support(self, language: str) -> None:
        self.message.intent, self.distress, self.hint = Intent.SUPPORT, None, None
        self.say(support_message(language))

    def refuse(self, audience: Audience, found: Found) -> None:
        if self.distress:
            self.support(self.distress)
            return
        self.say(f"{phrases.REFUSAL} {self.phrase('refusal')}", Outcome.REFUSED)
        self.message.topics = found.topics
        if readable_documents(audience).filter(job__status__in=UNFINISHED).exists():
            self.message.notice = f"{self.message.notice} {self.phrase('still_reading')}".lstrip()

    def quote(self, audience: Audience, found: Found, cause: str = "") -> None:
        if self.hint:
            draft = quoted_hints.from_the_material(audience, self.hint, found.ranking.hits, self.language)
            self.take(draft, Outcome.QUOTED if draft.citations else Outcome.ANSWERED, cause)
            cited = {citation.chunk_id for citation in draft.citations}
            self.traced(found.ranking.hits, [hit for hit in found.ranking.hits if hit.chunk_id in cited])
            return
        quotes, notice = quotes_for(audience, found, self.language, is_rework=self.message.intent == Intent.REWORK)
        if hints.is_attempt(self.message.question):
            notice = self.phrase("quotes_cannot_check")
        mended = ", ".join(found.ranking.mended)
        spelling = mended and self.phrase("respelled", words=mended)
        self.take(quote_layout.written(quotes), Outcome.QUOTED, cause, notice, spelling)
        self.traced(found.ranking.hits, [span.hit for run in quotes.runs for span in run])

    def repeat(self, earlier: Message) -> None:
        for name in ("outcome", "answer", "notice", "links", "steps", "documents", "prompt_version", "cache_key"):
            setattr(self.message, name, getattr(earlier, name))
        self.message.usage = usage_summary(earlier.usage["model"], cached=True)
        self.citations = list(earlier.citations.all())
        for citation in self.citations:
            citation.pk = None

    def traced(self, ranked: Sequence[Hit], used: Sequence[Hit]) -> None:
        used_ids = {hit.chunk_id for hit in used}
        hits = {hit.chunk_id: hit for hit in (*used, *ranked)}
        self.message.trace = [
            {
                "chunk_id": str(id_),
                "score": round(hits[id_].score, 4),
                "source": hits[id_].found_by,
                "used": id_ in used_ids,
            }
            for id_ in dict.fromkeys(hit.chunk_id for hit in (*ranked, *used))
        ]
        self.message.documents = list({hit.document_id for hit in used})

    @transaction.atomic(savepoint=False)
    def begin(self) -> None:
        """Store the question, so that it shows while its answer is being written."""
        if self.rehearsal:
            return
        conversation = self.message.conversation
        if conversation._state.adding:
            conversation.save(force_insert=True)
        else:
            Conversation.objects.filter(id=conversation.id).update(updated_at=self.message.created_at)
        self.message.save(force_insert=True)

    def finish(self, progress: Progress = Progress.COMPLETE) -> None:
        message = self.message
        message.progress = progress
        if self.distress and message.outcome:
            addition, self.distress = support_message(self.distress), None
            message.answer += f"\n\n---\n\n{addition}"
            message.intent, message.links = Intent.SUPPORT, [*message.links, *links_in(addition)]
        label_pages(self.citations)
        if self.rehearsal:
            return
        with transaction.atomic():
            if message._state.adding:
                self.begin()
            elif not Message.objects.filter(id=message.id).update(
                **{name: getattr(message, name) for name in WRITTEN_FIELDS}
            ):
                return  # Its conversation was deleted meanwhile.
            for citation in self.citations:
                citation.message = message
            Citation.objects.bulk_create(self.citations, ignore_conflicts=True)  # Saving may be tried again.
            self.record_sources()
        QUESTIONS.add(message.outcome if progress == Progress.COMPLETE else progress)
        if message.outcome == Outcome.REFUSED:
            gap_found.send_robust(Message, message=message, reason="refused")

    def record_sources(self) -> None:
        """With no actor, or the audit log would tell admins who asked. A span is [version, start, end]."""
        message = self.message
        used = [step["chunk_id"] for step in message.trace if step["used"]]
        if used or self.citations:
            audit.record(
                "answer.given",
                by=None,
                target=message,
                documents=[str(id_) for id_ in message.documents],
                passages=used,
                cited=[[str(each.version_id), each.start, each.end] for each in self.citations],
            )


def quotes_for(audience: Audience, found: Found, language: str, *, is_rework: bool) -> tuple[quoting.Quotes, str]:
    """With the notice that says what they are."""
    hits = found.ranking.hits
    if whole := found.whole:
        quotes, is_partial = quoting.overview(whole)
        notice = phrases.say("listed" if whole.listed else "openings", language, title=whole.title)
        if quotes.runs:
            return quotes, f"{notice} {phrases.say('left_out', language)}" if is_partial else notice
        hits = hits or whole.hits
    parts = found.ranking.parts
    asked = [(part.query, part.hits) for part in parts if part.relevant] or [(found.ranking.query, hits)]
    quotes = quoting.together([quoting.best_sentences(audience, *each, widen=is_rework) for each in asked])
    kind = "quotes_around" if is_rework else "doubtful" if quotes.doubtful else "not_all" if whole else "quoted"
    notice = phrases.say(kind, language)
    return quotes, f"{notice} {phrases.say('part_unanswered', language)}" if len(asked) < len(parts) else notice


def label_pages(citations: list[Citation]) -> None:
    if not (paged := {citation.version_id for citation in citations if citation.page}):
        return
    labels = dict(DocumentVersion.objects.filter(id__in=paged).values_list("id", "page_labels"))
    for citation in citations:
        citation.page_label = labels.get(citation.version_id, {}).get(str(citation.page), "")


def usage_summary(model: str | None = None, usages: Iterable[Usage] = (), *, cached: bool = False) -> dict[str, Any]:
    calls = [by_kind(usage) for usage in usages]
    tokens = {f"{kind}_tokens": sum(call[kind] for call in calls) for kind in by_kind(Usage())}
    return {"model": model, "calls": len(calls), "cached": cached, **tokens}
