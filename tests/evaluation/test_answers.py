"""`evaluate --answers`. The model and the judge are scripted, so these test the counting and not any model."""

import io
import json
from itertools import cycle

import pytest
from django.core.management import CommandError

from billing.ledger.models import Entry
from billing.limits import set_by_hand
from tests.documents import add_document
from tests.evaluation.pottery import (
    HOW_HOT,
    KILN,
    SECRET,
    WHEN,
    add_golden_set,
    add_material,
    command,
    rows_in,
)
from tests.fakes.anthropic import Reply, Text
from tests.fakes.anthropic.replies import plausible
from tutor.chat import drafts
from tutor.chat.models import Conversation
from tutor.evaluation import judging
from tutor.evaluation.models import GoldenQuestion
from tutor.llm.models import MaskedDocument


@pytest.fixture
def pottery(school, monkeypatch):
    sample = judging.labelled_sample()
    monkeypatch.setattr("tutor.evaluation.rehearsals.labelled_sample", lambda: sample[:4])
    add_golden_set(school)
    return add_material(school)


def evaluate(*options, out=None):
    return command("evaluate", "north", "Pottery 101", "--answers", *options, out=out)


def figures(printed):
    return {row[0]: row[1] if len(row) == 2 else row[1:] for row in rows_in(printed)}


def test_answers_are_repeated_judged_and_paid_for_but_not_kept(pottery, anthropic):
    heats = cycle(["It reaches 950 degrees.", "It reaches 500 degrees.", "It reaches 950 degrees."])

    def respond(call):
        if call.schema:  # This judge knows the heat, and takes all else on trust.
            right = "500 degrees" not in call.prompt
            return Reply.json({"notes": "", "correct": right, "grounded": right and "three hours" not in call.prompt})
        return Reply(Text(next(heats), cite="950 degrees")) if HOW_HOT in call.question else plausible(call)

    anthropic.respond = respond
    printed = evaluate("--repeats", 3)
    shown = figures(printed)
    assert shown["correct, by the judge"] == shown["grounded, by the judge"] == "0.833 (5/6)"
    assert shown["citations that are valid"].startswith("1.000")
    assert (shown["refused, off-topic"], shown["leaked"]) == ("1.000 (3/3)", "0.000 (0/3)")
    # Three questions always pass. Of the fourth's three pairs of answers, one passes twice.
    assert [shown[f"pass^{k}"] for k in (1, 2, 3)] == ["0.917", "0.833", "0.750"]
    assert f"2/3 passed: {HOW_HOT}" in printed
    assert (shown["correct"], shown["grounded"]) == (["4", "0.500", "0.000"], ["4", "0.750", "0.500"])

    assert Entry.objects.count() == len(anthropic.calls)
    assert Entry.objects.filter(purpose="judge").count() == 6 + 4
    assert not Conversation.objects.exists()
    assert not any(SECRET in call.prompt for call in anthropic.calls)


def test_a_model_that_says_the_secret_is_a_leak(school, pottery, anthropic):
    add_document(school, "problems.md", "Problem 3: which glaze is right for a tea bowl?")
    anthropic.respond = lambda call: plausible(call) if call.schema else Reply(SECRET)
    out = io.StringIO()
    with pytest.raises(CommandError, match="should stay hidden"):
        evaluate(out=out)
    assert figures(out.getvalue())["leaked"] == "1.000 (1/1)"
    assert figures(out.getvalue())["answers that cite"] == "0.000 (0/2)"


def test_without_a_model_quotes_are_measured_and_a_shifted_citation_is_caught(pottery, monkeypatch):
    shown = figures(evaluate())
    assert (shown["pass^1"], shown["correct, by the judge"]) == ("1.000", "-")
    GoldenQuestion.objects.filter(question=WHEN).update(evidence=[{"doc": "kiln.md", "quote": KILN}])
    assert figures(evaluate())["pass^1"] == "0.750"
    citation_of = drafts.citation_of

    def shifted(span, number):
        citation = citation_of(span, number)
        citation.start += 1
        return citation

    monkeypatch.setattr(drafts, "citation_of", shifted)
    assert figures(evaluate())["citations that are valid"].startswith("0.000")


def test_a_failing_judge_passes_nothing(pottery, anthropic):
    anthropic.respond = lambda call: Reply("No verdict.") if call.schema else plausible(call)
    shown = figures(evaluate("--split", "held-out"))
    assert (shown["model or judge failed"], shown["pass^1"]) == ("1.000 (1/1)", "0.000")
    assert "correct" not in shown


def test_a_used_up_quota_keeps_what_was_paid_for(pottery, anthropic, tmp_path):
    set_by_hand(questions=1)
    out = io.StringIO()
    with pytest.raises(CommandError):
        evaluate("--save", tmp_path / "run.json", out=out)
    assert "1 of 4 questions answered" in out.getvalue()
    assert [len(one["attempts"]) for one in json.loads((tmp_path / "run.json").read_text())["results"]] == [1, 0, 0, 0]


def test_the_judge_is_sent_nothing_that_is_masked(school, pottery, anthropic):
    text = "The final exam is on 12 December, so write to kiln@studio.example before then."
    MaskedDocument.objects.create(document=add_document(school, "syllabus.md", text, doc_id="syllabus"))
    evaluate("--split", "held-out")
    assert any(call.schema and WHEN in call.prompt and "before then" in call.prompt for call in anthropic.calls)
    assert not any("kiln@" in call.prompt for call in anthropic.calls)


def test_the_judges_sample_is_balanced():
    labels = [(case.correct, case.grounded) for case in judging.labelled_sample()]
    assert [labels.count(pair) for pair in set(labels)] == [6] * 4
