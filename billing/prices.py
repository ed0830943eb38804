"""The model table, and the exact cost of a call."""

import re
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import QuerySet

from billing.models import LanguageModel
from tenants.prepared import first, prepared

MILLION = Decimal(1_000_000)
PRICES = ("input_price", "output_price", "cache_read_price", "cache_write_5m_price", "cache_write_1h_price")
SNAPSHOT_DATE = re.compile(r"-\d{8}$")


@dataclass(frozen=True)
class Usage:
    """One call's tokens. As in the provider's reply, `input_tokens` leaves out what was read from or put in cache."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_5m_tokens: int = 0
    cache_write_1h_tokens: int = 0
    # For a stream that ended before it reported its output.
    is_estimate: bool = False

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_5m_tokens + self.cache_write_1h_tokens


@dataclass(frozen=True)
class Cost:
    input_cost: Decimal
    output_cost: Decimal
    cache_read_cost: Decimal
    cache_write_cost: Decimal
    # Against the same call with no cache. Negative for a call that only wrote to it.
    cache_savings: Decimal

    @property
    def total(self) -> Decimal:
        return self.input_cost + self.output_cost + self.cache_read_cost + self.cache_write_cost


@prepared
def longest_of(name: str, undated: str) -> QuerySet[LanguageModel]:
    return LanguageModel.objects.filter(id__in=[name, undated]).order_by("-id")


def language_model(name: str) -> LanguageModel:
    """The model's row or, if the table lacks it, a stand-in whose calls are marked as estimates in the ledger.

    An unknown Claude model is priced like the dearest one known, so that budgets still hold. Any other is taken
    to be run by the operator: free, small, and with none of the optional features.
    """
    undated = SNAPSHOT_DATE.sub("", name)
    if model := first(longest_of(name, undated)):
        model.id = name
        return model
    if "claude" in name and (dearest := LanguageModel.objects.order_by("output_price").last()):
        prices = {price: getattr(dearest, price) for price in PRICES}
        model = LanguageModel(id=name, min_cacheable_tokens=1024, thinking_tokens=4000, **prices)
    else:
        model = LanguageModel(id=name, context_tokens=8192, max_output_tokens=4096, **dict.fromkeys(PRICES, Decimal(0)))
        model.native_citations = model.structured_output = False
    model.listed = False
    return model


def cost_of(model: LanguageModel, usage: Usage, *, regional: bool = False) -> Cost:
    scale = (model.region_factor if regional else 1) / MILLION
    if model.long_prompt_tokens is not None and usage.prompt_tokens > model.long_prompt_tokens:
        scale *= model.long_prompt_factor
    plain = usage.input_tokens * model.input_price
    read = usage.cache_read_tokens * model.cache_read_price
    written = (
        usage.cache_write_5m_tokens * model.cache_write_5m_price
        + usage.cache_write_1h_tokens * model.cache_write_1h_price
    )
    return Cost(
        input_cost=plain * scale,
        output_cost=usage.output_tokens * model.output_price * scale,
        cache_read_cost=read * scale,
        cache_write_cost=written * scale,
        cache_savings=(usage.prompt_tokens * model.input_price - plain - read - written) * scale,
    )


def worst_case(model: LanguageModel, prompt_tokens: int, max_tokens: int, *, regional: bool = False) -> Decimal:
    """The most a call can cost: its whole prompt at the dearest rate, and all the output that it may write."""
    prompts = (
        Usage(input_tokens=prompt_tokens, output_tokens=max_tokens),
        Usage(cache_write_5m_tokens=prompt_tokens, output_tokens=max_tokens),
        Usage(cache_write_1h_tokens=prompt_tokens, output_tokens=max_tokens),
    )
    return max(cost_of(model, usage, regional=regional).total for usage in prompts)
