"""A model writes the answer, looking further if it must. However that ends, the answer is saved and paid for once."""

import asyncio
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import regex
from django.conf import settings
from django.db import OperationalError

from billing.quotas import QuotaExceeded
from retrieval.index.api import Filters
from tenants.context import current_organization, run_in
from tenants.metrics import STAGE_SECONDS
from tutor.chat.answers import Answer, usage_summary
from tutor.chat.caching import with_cache_marks
from tutor.chat.drafts import Emit, Event, ModelDraft, unheard
from tutor.chat.finding import Found
from tutor.chat.models import Outcome, Progress
from tutor.chat.prompt import Brief, Built, build
from tutor.chat.research import ROUNDS, Research
from tutor.llm.calls import Call, Payer
from tutor.llm.messages import Block, ModelDeclined, ModelFailure, ModelTimeout, Reply, Request
from tutor.llm.routes import Route

# A sentence that is not a question, and long enough to claim something.
STATEMENT = regex.compile(r"(?:^|(?<=[.!?。！？\n]))[^.!?。！？\n]{12,}(?:[.!。！\n]|$)")
CUT_SHORT = ("max_tokens", "model_context_window_exceeded")
CAUSES = {ModelTimeout: "timed_out", ModelDeclined: "declined", ModelFailure: "failed", QuotaExceeded: "used_up"}
SAVING_SECONDS = 30

saving: set[asyncio.Task[None]] = set()


class Teller:
    """Apart from the generation, so that drafts do not refer back to it, and all is freed as soon as it ends."""

    def __init__(self) -> None:
        self.emit: Emit = unheard
        self.first_text: float | None = None

    def __call__(self, event: Event) -> None:
        if event.name == "delta" and not self.first_text:
            self.first_text = time.monotonic()
        self.emit(event)


class Generation:
    def __init__(
        self,
        answer: Answer,
        found: Found,
        brief: Brief,
        filters: Filters | None,
        *,
        built: Built,
        call: Call,
        payer: Payer,
        fallbacks: list[Route],
        started: float,
    ) -> None:
        self.organization = current_organization()
        self.answer, self.found, self.brief, self.filters = answer, found, brief, filters
        self.payer, self.fallbacks, self.started = payer, fallbacks, started
        self.deadline = started + settings.TUTOR_ANSWER_TIMEOUT
        self.cache_key: str | None = None
        self.calls: list[Call] = []
        # Cancelling does not stop a thread, so saving waits for one that may be making a reservation.
        self.turn = threading.Lock()
        self.is_saved = False
        self.tell = Teller()
        self.start_with(built, call)

    def start_with(self, built: Built, call: Call) -> None:
        self.calls.append(call)
        self.built, self.question_call = with_cache_marks(built, call.route), call
        self.research = Research(self.brief.shelf, self.filters, built.evidence, self.brief.language)
        self.draft = ModelDraft(built.evidence, self.tell, self.brief.language)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    async def run(self, emit: Emit) -> None:
        """Cancelling it closes the connection to the model, and keeps what was written."""
        self.tell.emit = emit
        conclude: Callable[[], bool] = self.interrupted
        try:
            conclude = partial(self.completed, await self.from_any_model())
        except (ModelFailure, QuotaExceeded) as failure:
            conclude = partial(self.failed, failure)
        finally:
            self.draft.close()
            self.tell.emit = unheard
            task = asyncio.create_task(self.save_patiently(conclude))
            saving.add(task)
            task.add_done_callback(saving.discard)
            await asyncio.shield(task)

    async def save_patiently(self, conclude: Callable[[], bool]) -> None:
        """The learner has read this answer, so it outwaits a restart of the database."""
        give_up_at = time.monotonic() + SAVING_SECONDS
        while True:
            try:
                return await run_in(self.organization, self.save, conclude)
            except OperationalError:
                if time.monotonic() > give_up_at:
                    raise
                await asyncio.sleep(1)

    async def from_any_model(self) -> Reply:
        while True:
            try:
                return await self.with_research()
            except ModelFailure as failure:
                if (
                    self.draft.citations
                    or not self.fallbacks
                    or isinstance(failure, ModelDeclined)
                    or not self.seconds_left
                ):
                    raise
            self.start_again()
            await self.in_turn(self.change_model)

    async def with_research(self) -> Reply:
        request, call = self.built.request, self.question_call
        for round_ in range(1, ROUNDS + 2):
            patience = self.seconds_left / (1 + len(self.fallbacks))
            reply = await call.run(request, self.draft, self.seconds_left, patience)
            if reply.stop_reason != "tool_use":
                if not reply.text.strip():
                    break
                return reply
            if not (request.tools and request.may_use_tools and reply.tool_uses):
                break
            self.start_again()
            told = len(self.research.steps)
            await self.in_turn(partial(self.look_up, request, reply, round_))
            for step in self.research.steps[told:]:
                self.tell(Event("step", step))
            request, call = self.next_request, self.calls[-1]
        raise ModelFailure

    def start_again(self) -> None:
        if self.draft.answer:
            self.tell(Event("reset"))
        self.draft = ModelDraft(self.built.evidence, self.tell, self.brief.language)

    async def in_turn(self, work: Callable[[], None]) -> None:
        def unless_saved() -> None:
            with self.turn:
                if not self.is_saved:
                    work()

        await run_in(self.organization, unless_saved)

    def look_up(self, request: Request, reply: Reply, round_: int) -> None:
        if self.calls[-1] is not self.question_call:
            self.calls[-1].end(delivered=True)
        messages: list[Block] = [*request.messages, reply.as_message(), self.research.observe(reply.tool_uses)]
        has_time = self.seconds_left > settings.TUTOR_ANSWER_TIMEOUT / 2
        may_go_on = round_ < ROUNDS and has_time and self.research.tokens_left > 0
        self.next_request = replace(request, messages=messages, may_use_tools=may_go_on)
        payer = replace(self.payer, purpose="research", part_of=self.question_call.reservation)
        self.calls.append(Call.of(self.next_request, self.question_call.route, payer, self.seconds_left))

    def change_model(self) -> None:
        for call in self.calls:
            call.end(delivered=False)
        route, self.cache_key = self.fallbacks.pop(0), None
        built = build(self.brief, route.model)
        self.start_with(built, Call.of(built.request, route, self.payer, self.seconds_left, is_question=True))

    # Each way to end fills in the answer, and says whether the learner got one that counts as a question.

    def completed(self, reply: Reply) -> bool:
        if self.draft.asks_for_support:
            self.answer.support(self.answer.language)
        elif self.draft.refuses and self.answer.hint:
            self.answer.quote(self.brief.shelf.audience, self.found)
        elif self.draft.refuses:
            self.answer.refuse(self.brief.shelf.audience, self.found)
        elif not self.draft.answer.strip():
            return self.failed(ModelFailure())
        elif reply.stop_reason in CUT_SHORT:
            return self.written(self.answer.phrase("too_long"))
        else:
            self.answer.message.cache_key = self.cache_key if self.draft.citations else None
            return self.written()
        return False

    def failed(self, failure: ModelFailure | QuotaExceeded) -> bool:
        if self.draft.citations and not isinstance(failure, ModelDeclined):
            self.answer.message.progress = Progress.INTERRUPTED
            return self.written(self.answer.phrase("cut_short"))
        cause = self.answer.phrase(next(reply for kind, reply in CAUSES.items() if isinstance(failure, kind)))
        self.answer.quote(self.brief.shelf.audience, self.found, cause)
        return False

    def interrupted(self) -> bool:
        self.answer.message.progress = Progress.INTERRUPTED
        return bool(self.draft.answer) and self.written(self.answer.phrase("stopped"))

    def written(self, notice: str = "") -> bool:
        message = self.answer.message
        message.unsupported = not self.draft.citations and bool(STATEMENT.search(self.draft.answer))
        warning = self.answer.phrase("uncited") if message.unsupported else ""
        self.answer.take(self.draft, Outcome.ANSWERED, notice, self.built.notice, warning)
        return True

    def save(self, conclude: Callable[[], bool]) -> None:
        message, delivered = self.answer.message, False
        with self.turn:
            self.is_saved = True
            try:
                cited = {citation.chunk_id for citation in self.draft.citations}
                pinned = [hit for source in self.built.evidence.sources for hit in source.hits if hit.chunk_id in cited]
                self.answer.traced(self.found.ranking.hits, [*self.built.used, *self.research.found, *pinned])
                message.documents = list({source.hits[0].document_id for source in self.built.evidence.sources})
                message.steps, message.prompt_version = self.research.steps, self.built.version
                usages = [call.usage for call in self.calls if call.usage]
                message.usage = usage_summary(self.question_call.route.name, usages)
                delivered = conclude()
                self.answer.finish(
                    Progress.INTERRUPTED if message.progress == Progress.INTERRUPTED else Progress.COMPLETE
                )
            finally:
                for call in self.calls:
                    call.end(delivered=delivered)
        if self.tell.first_text:
            STAGE_SECONDS.observe("first_text", self.tell.first_text - self.started)
        STAGE_SECONDS.observe("answer", time.monotonic() - self.started)
