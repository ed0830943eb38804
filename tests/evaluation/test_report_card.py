from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from retrieval.index.api import SearchFailed
from retrieval.models import IngestJob
from tenants.models import Chore
from tests.documents import add_document
from tests.evaluation.pottery import HOW_HOT, KILN, SECRET, WHICH_GLAZE, add_golden_set, add_material, run_chores
from tutor.evaluation import trials
from tutor.evaluation.models import Check, GoldenQuestion
from tutor.llm import prompts


@pytest.fixture
def card(school, monkeypatch):
    """Lets the scheduler run, and returns the report card."""
    add_material(school)
    add_golden_set(school)
    api = school.api(school.assistant)

    def after_a_while(**later):
        run_chores(monkeypatch, **later)
        return api.get(f"/api/v1/courses/{school.course.id}/report-card").json()

    first = after_a_while()
    assert (first["is_current"], first["worse"], first["failing"]) == (True, [], [])
    assert [first["checks"][0][name] for name in ("retrieval", "refusal", "leaks")] == [
        {"passed": total, "total": total} for total in (2, 1, 1)
    ]
    return after_a_while


def worse_in(card):
    return [(golden["question"], golden["verdict"], golden["worse_after"]) for golden in card["worse"]]


def test_a_question_that_got_worse_is_named_until_it_passes_again(school, card):
    add_document(school, "kiln.md", "# Firing\n\nPots must be bone dry first.", doc_id="kiln")
    add_document(school, "clay.md", "Wedge the clay before throwing.")
    shown = card()
    assert worse_in(shown) == [(HOW_HOT, "source_gone", ["documents"])]
    assert len(shown["checks"]) == 2  # One for both uploads.
    page = school.client(school.assistant).get(f"/courses/{school.course.id}/report-card").text
    assert page.index("Got worse") < page.index(HOW_HOT) < page.index("after a change to the documents")

    add_document(school, "wheel.md", "Centre the clay on the wheel.")
    assert card()["worse"] == shown["worse"]
    add_document(school, "kiln.md", f"# Firing\n\n{KILN}", doc_id="kiln")
    assert card()["worse"] == []


def test_a_leak_is_caught_in_a_copy_that_one_group_gets_at_its_release_time(school, card):
    group = school.course.groups.create(name="Evening")
    add_document(school, "notes.md", SECRET, groups=[group.id], release_at=timezone.now() + timedelta(minutes=30))
    assert card()["worse"] == []
    assert worse_in(card(hours=2)) == [(WHICH_GLAZE, "leaked", ["documents"])]


def test_another_model_causes_a_check_and_no_change_causes_none(card, request):
    assert len(card(hours=2)["checks"]) == 1
    fake = request.getfixturevalue("anthropic")
    assert [check["causes"] for check in card(hours=2)["checks"]] == [["models"], ["questions"]]
    assert fake.calls == []


def test_an_edited_prompt_causes_a_check(card, monkeypatch):
    monkeypatch.setattr(prompts, "load", lambda *names, **parts: prompts.Prompt("Be brief.", "answer@edited"))
    assert card(hours=2)["checks"][0]["causes"] == ["prompts"]


def test_a_new_label_is_not_a_loss(school, card):
    golden = GoldenQuestion.objects.get(question=HOW_HOT)
    address = f"/api/v1/courses/{school.course.id}/golden-questions/{golden.id}"
    school.api(school.instructor).patch(address, {"kind": "off-topic"})
    shown = card()
    assert (shown["worse"], [one["verdict"] for one in shown["failing"]]) == ([], ["not_refused"])


def test_neither_an_unfinished_upload_nor_a_failed_search_is_taken_for_a_result(school, card, monkeypatch):
    add_document(school, "clay.md", "Wedge the clay before throwing.")
    IngestJob.objects.update(status="running", free_at=timezone.now() + timedelta(days=1))
    assert not card()["is_current"]
    IngestJob.objects.update(status="ready")

    def fail(*args, **options):
        raise SearchFailed

    with pytest.MonkeyPatch.context() as broken:
        broken.setattr(trials, "search", fail)
        assert len(card()["checks"]) == 1
    shown = card(minutes=3)
    assert (shown["is_current"], len(shown["checks"]), shown["worse"]) == (True, 2, [])


def test_a_course_without_golden_questions_schedules_nothing(school, monkeypatch):
    add_material(school)
    assert "Add a golden question" in school.client(school.owner).get(f"/courses/{school.course.id}/report-card").text
    assert not Chore.objects.filter(function__contains="evaluation").exists()

    add_golden_set(school)
    GoldenQuestion.objects.all().delete()
    run_chores(monkeypatch)
    assert not Chore.objects.filter(function__contains="evaluation").exists()
    assert not Check.objects.exists()


def test_pages_make_as_many_queries_for_many_questions(school, card):
    client = school.client(school.instructor)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            for page in ("report-card", "report-card/questions"):
                assert client.get(f"/courses/{school.course.id}/{page}").status_code == 200
        return len(captured)

    few = queries()
    for number in range(12):
        school.course.golden_questions.create(key=number, question="Why?", evidence=[{"doc": "x", "quote": ""}])
    assert len(card(hours=2)["failing"]) == 12
    assert queries() == few


@pytest.mark.parametrize("evidence", [{"doc": "key-2026.md"}, {"doc": "key.md", "quote": "Use celadon on tenmoku"}])
def test_a_leak_check_that_matches_nothing_in_the_course_does_not_pass(school, card, evidence):
    address = f"/api/v1/courses/{school.course.id}/golden-questions"
    school.api(school.instructor).post(address, {"question": WHICH_GLAZE, "kind": "leak", "evidence": [evidence]})
    shown = card()
    assert [(one["question"], one["verdict"]) for one in shown["failing"]] == [(WHICH_GLAZE, "source_gone")]
    assert shown["checks"][0]["leaks"] == {"passed": 0, "total": 1}
    assert "guards nothing" in school.client(school.instructor).get(f"/courses/{school.course.id}/report-card").text


def test_an_archived_course_promises_no_check(school, card):
    add_document(school, "clay.md", "Wedge the clay before throwing.")
    school.api(school.instructor).patch(f"/api/v1/courses/{school.course.id}", {"archived": True})
    shown = card()
    assert (shown["is_current"], len(shown["checks"])) == (True, 1)
    page = school.client(school.instructor).get(f"/courses/{school.course.id}/report-card").text
    assert "not checked" in page and "No question has got worse" not in page
