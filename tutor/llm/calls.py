"""A model is reached only through a `Call`, and a `Call` exists only with a reservation."""

from dataclasses import dataclass
from uuid import UUID

from accounts.models import Member
from billing import quotas
from billing.ledger.models import Reservation
from billing.prices import Usage, cost_of, worst_case
from billing.terms import Terms
from tenants import metrics
from tutor.llm.messages import Listener, Reply, Request
from tutor.llm.routes import Route
from tutor.llm.wire import Exchange, output_limit


@dataclass(frozen=True)
class Payer:
    """Whose allowance a call counts against, and what the ledger says it was for."""

    purpose: str
    member: Member | None = None
    course_id: UUID | None = None
    part_of: Reservation | None = None
    terms: Terms | None = None  # Saves a query, for a caller that has just read them.


class Call:
    """Make it, await `run` once at most, then end it. Making and ending use the database, outside any transaction."""

    def __init__(
        self,
        route: Route,
        payer: Payer,
        *,
        prompt_tokens: int,
        max_tokens: int,
        seconds: float,
        is_question: bool = False,
    ) -> None:
        self.route = route
        self.exchange: Exchange | None = None
        self.has_ended = False
        regional = bool(route.region)
        self.reservation = quotas.reserve(
            payer.member,
            payer.course_id,
            purpose=payer.purpose,
            model=route.model,
            is_question=is_question,
            worst_case=worst_case(route.model, prompt_tokens, output_limit(route, max_tokens), regional=regional),
            timeout=seconds,
            part_of=payer.part_of,
            regional=regional,
            terms=payer.terms,
        )

    @classmethod
    def of(cls, request: Request, route: Route, payer: Payer, seconds: float, *, is_question: bool = False) -> "Call":
        size, most = request.prompt_tokens, request.max_tokens
        return cls(route, payer, prompt_tokens=size, max_tokens=most, seconds=seconds, is_question=is_question)

    @property
    def usage(self) -> Usage | None:
        return self.exchange.usage if self.exchange else None

    async def run(self, request: Request, listener: Listener, seconds: float, patience: float | None = None) -> Reply:
        """Raises ModelFailure. Cancelling it closes the connection to the model."""
        self.exchange = Exchange(self.route, request, listener)
        return await self.exchange.run(seconds, patience or seconds)

    def end(self, *, delivered: bool) -> None:
        if self.has_ended:
            return
        usage = self.usage
        if delivered:
            quotas.settle(self.reservation, usage or Usage())
        else:
            quotas.release(self.reservation, usage)
        self.has_ended = True
        if usage:
            self.count(usage)

    def count(self, usage: Usage) -> None:
        for kind, tokens in by_kind(usage).items():
            if tokens:
                metrics.TOKENS.add(kind, tokens)
        cost = cost_of(self.route.model, usage, regional=bool(self.route.region))
        metrics.COST.add(self.route.model.id, float(cost.total))


def by_kind(usage: Usage) -> dict[str, int]:
    return {
        "input": usage.input_tokens,
        "output": usage.output_tokens,
        "cache_read": usage.cache_read_tokens,
        "cache_write": usage.cache_write_5m_tokens + usage.cache_write_1h_tokens,
    }
