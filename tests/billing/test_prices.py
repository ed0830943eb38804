from decimal import Decimal

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from billing import quotas
from billing.ledger.models import Entry
from billing.models import DailyUsage, LanguageModel
from billing.prices import Usage, cost_of, language_model, worst_case
from tests.billing.spending import MODEL, ask, reserve


def test_the_ledger_prices_each_kind_of_token_exactly(school):
    quotas.settle(reserve(school), Usage(1001, 333, 4097, 777, 11))

    entry = Entry.objects.get()
    assert (entry.input_tokens, entry.output_tokens, entry.cache_read_tokens) == (1001, 333, 4097)
    assert (entry.input_cost, entry.output_cost) == (Decimal("0.002002"), Decimal("0.00333"))
    assert (entry.cache_read_cost, entry.cache_write_cost) == (Decimal("0.0008194"), Decimal("0.0019865"))
    assert (entry.cost, entry.cache_savings) == (Decimal("0.0081379"), Decimal("0.0069641"))
    assert DailyUsage.objects.values_list("questions", "cost").get() == (1, entry.cost)


def test_a_changed_price_applies_to_later_calls_only(school):
    ask(school)
    LanguageModel.objects.filter(id=MODEL).update(output_price=20)
    ask(school)

    assert [entry.cost for entry in Entry.objects.order_by("created_at")] == [Decimal("0.01"), Decimal("0.015")]


def test_long_prompts_and_regions_cost_more(database):
    haiku = language_model("claude-haiku-5-5")

    assert cost_of(haiku, Usage(100_000)).total == Decimal("0.01")
    assert cost_of(haiku, Usage(100_000, cache_read_tokens=1)).total == Decimal("0.05000005")
    assert cost_of(haiku, Usage(1), regional=True).total == Decimal("0.00000011")


def test_an_unknown_claude_model_is_priced_high_and_marked_as_an_estimate(school):
    quotas.settle(reserve(school, model=language_model("claude-next")), Usage(output_tokens=1000))

    assert Entry.objects.values_list("cost", "is_estimate").get() == (Decimal("0.04"), True)


def test_a_dated_snapshot_has_its_model_s_row_and_an_unknown_local_model_is_free(database):
    snapshot, local = language_model("claude-haiku-4-5-20251001"), language_model("llama3")

    assert (snapshot.id, snapshot.input_price, snapshot.listed) == ("claude-haiku-4-5-20251001", 1, True)
    assert (worst_case(local, 1000, 1000), local.native_citations) == (0, False)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.builds(Usage, *[st.integers(0, 60_000)] * 5), st.booleans())
def test_no_call_costs_more_than_its_worst_case(database, usage, regional):
    for model in LanguageModel.objects.all():
        most = worst_case(model, usage.prompt_tokens, usage.output_tokens, regional=regional)
        assert cost_of(model, usage, regional=regional).total <= most
