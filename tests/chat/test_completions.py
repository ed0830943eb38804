import pytest
from pydantic import BaseModel, Field

from billing.ledger.models import Entry, Reservation
from billing.models import LanguageModel
from tests.fakes.anthropic import Fault, Reply, Stall, rules
from tutor.llm.calls import Payer
from tutor.llm.completions import complete, complete_as
from tutor.llm.messages import ModelDeclined, ModelFailure, ModelTimeout, NoModel
from tutor.llm.models import Destination, Policy
from tutor.llm.routes import breakers

PAYER = Payer("quiz")


class Grade(BaseModel):
    marks: int = Field(ge=0, le=5)


def test_every_model_in_the_table_is_sent_parameters_that_it_accepts(school, anthropic, settings):
    for name in LanguageModel.objects.filter(id__in=rules.MODELS).values_list("id", flat=True):
        settings.TUTOR_MODEL = name
        assert complete("Repeat.", "Hello there", PAYER) == "Hello there"
    assert {call.model for call in anthropic.calls} == set(rules.MODELS)
    charged = Entry.objects.order_by("created_at").values_list("input_tokens", "output_tokens", "is_estimate")
    assert list(charged) == [
        (call.usage["input_tokens"], call.usage["output_tokens"], False) for call in anthropic.calls
    ]


def test_structured_replies_are_validated_here(school, anthropic):
    anthropic.script(Reply.json({"marks": 4}), Reply.json({"marks": 9}))
    assert complete_as(Grade, "Grade it.", "An essay", PAYER, small=True) == Grade(marks=4)
    with pytest.raises(ModelFailure):
        complete_as(Grade, "Grade it.", "An essay", PAYER, small=True)
    assert sorted(Entry.objects.values_list("outcome", flat=True)) == ["released", "settled"]


def test_a_local_model_is_told_the_schema_in_words(school, local_model):
    local_model.script(Reply('Sure!\n```json\n{"marks": 2}\n```'))
    assert complete_as(Grade, "Grade it.", "An essay", PAYER).marks == 2
    assert '"marks"' in local_model.calls[0].prompt


def test_each_kind_of_failure_releases_its_reservation(school, anthropic):
    for reply, failure in [
        (Reply(status=529), ModelFailure),
        (Reply(status=429, headers={"retry-after": "600"}), ModelFailure),
        (Reply("Half", Fault("error")), ModelFailure),
        (Reply("Half", Fault("dropped")), ModelFailure),
        (Reply("Half", Fault("malformed")), ModelFailure),
        (Reply("Half", Fault("cut")), ModelFailure),
        (Reply("Half", stop_reason="max_tokens"), ModelFailure),
        (Reply("Half", stop_reason="refusal"), ModelDeclined),
        (Reply(Stall(pings=True)), ModelTimeout),
    ]:
        anthropic.script(reply)
        with pytest.raises(ModelFailure) as raised:
            complete("Repeat.", "private words", PAYER, seconds=0.4 if failure is ModelTimeout else 20)
        assert type(raised.value) is failure
        assert "private words" not in str(raised.value)
    assert not Reservation.objects.exists()
    assert list(Entry.objects.values_list("outcome", flat=True)) == ["released"] * 9


def test_a_key_in_the_shell_is_never_used(school, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "someone-elses")
    with pytest.raises(NoModel):
        complete("Repeat.", "Hello", PAYER)


def test_a_failing_provider_is_skipped_and_tried_again_later(school, anthropic, local_model):
    anthropic.script(*[Reply(status=529)] * 3)
    for _ in range(5):
        assert complete("Repeat.", "Hello", PAYER) == "Hello"
    assert (len(anthropic.calls), len(local_model.calls)) == (3, 5)
    for breaker in breakers.values():
        breaker.next_try = 0
    complete("Repeat.", "Hello", PAYER)
    complete("Repeat.", "Hello", PAYER)
    assert (len(anthropic.calls), len(local_model.calls)) == (5, 5)


def test_an_organization_restricts_where_text_goes(school, anthropic, local_model, settings):
    def restrict(destination):
        Policy(id=1, destination=destination).save()

    restrict(Destination.LOCAL)
    complete("Repeat.", "Hello", PAYER)
    assert (len(anthropic.calls), len(local_model.calls)) == (0, 1)

    restrict(Destination.ANTHROPIC_US)
    anthropic.script(Reply(status=529))
    with pytest.raises(ModelFailure):
        complete("Repeat.", "Hello", PAYER)
    assert anthropic.calls[0].body["inference_geo"] == "us"
    assert len(local_model.calls) == 1

    settings.TUTOR_MODEL = "claude-haiku-4-5"  # It cannot be held to a region.
    with pytest.raises(NoModel):
        complete("Repeat.", "Hello", PAYER)
