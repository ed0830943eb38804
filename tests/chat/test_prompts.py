"""What any change to a prompt must keep true. The hostile cases are in tests/scenarios/test_injection.py."""

from collections import Counter
from datetime import date, timedelta
from unittest.mock import patch

from django.utils import timezone

from billing.ledger.models import Entry
from billing.models import LanguageModel
from retrieval import revisions
from tenants.metrics import ANSWER_CACHE
from tests.chat.asking import SYLLABUS, Asker, forget_traffic, stock
from tests.documents import add_document
from tests.fakes.anthropic import Call
from tests.fakes.anthropic.calls import tokens_in
from tutor.chat import shelves
from tutor.chat.caching import REMEMBERED_CALLS
from tutor.chat.prompt import RULES_TOKENS, Brief, Budget, build
from tutor.chat.questions import Turn
from tutor.chat.shelves import Shelf, shelf_of
from tutor.courses.access import every_learner
from tutor.llm.routes import Route
from tutor.llm.wire import parameters

EXAM = "When is the final exam?"


def size(request, model):
    return sum(tokens_in(block) for _, block in Call(parameters(Route("", "", model.id, model), request)).blocks)


def test_the_prefix_is_stable_cacheable_and_in_budget_however_long_the_conversation(school, settings):
    stock(school, pinned=True)
    shelf = shelf_of(every_learner(school.course))
    turns = [Turn(f"Question {number} " * 30, "A long answer. " * 300) for number in range(40)]
    for model in LanguageModel.objects.filter(id__in=[settings.TUTOR_MODEL, "local"]):
        first = build(Brief("Pottery", shelf, [], "Why?", [], None, date(2027, 1, 1)), model)
        later = build(Brief("Pottery", shelf, turns, "How? " * 1600, [], None, date(2027, 2, 2)), model)
        assert first.prefix == later.prefix
        assert "Question 39" in str(later.request.messages[-3])
        assert "<earlier" in str(later.request.messages[0])
        budget = Budget.of(model)
        assert size(later.request, model) - size(later.prefix, model) <= budget.history + budget.question
        assert size(later.request, model) + budget.passages + budget.answer <= model.context_tokens

        bare = build(Brief("", Shelf(shelf.audience, "", []), [], "Why?", [], None, date(2027, 1, 1)), model)
        assert (model.min_cacheable_tokens or 0) <= size(bare.prefix, model) <= RULES_TOKENS


def test_a_busy_class_shares_one_cached_prefix_that_staff_do_not(school, anthropic):
    stock(school, pinned=True)
    add_document(school, "key.md", "# Marking key\n\nThe final exam's answer is B.", visibility="staff", pinned=True)
    forget_traffic()
    for number, member in enumerate([school.learner, school.assistant, school.owner] * 3):
        Asker(school, member)(f"{EXAM} ({number})")
    Asker(school, school.owner)(EXAM, as_member=school.owner.email)
    written = [call.usage["cache_creation_input_tokens"] for call in anthropic.calls]
    reads = [call.usage["cache_read_input_tokens"] for call in anthropic.calls]
    assert written[7] > 0
    assert (written, reads) == ([0] * 7 + [written[7], 0, 0], [0] * 8 + [written[7], 0])
    assert ["Marking key" in call.prompt for call in anthropic.calls] == [False] * 9 + [True]
    assert Entry.objects.filter(cache_read_tokens=written[7]).count() == 1


def test_a_quiet_class_caches_the_rules_on_a_busy_server(school, other_school, anthropic):
    for each in (school, other_school):
        stock(each)
    path = f"/api/v1/courses/{school.course.id}/teaching"
    assert school.api(school.instructor).patch(path, {"instructions": "Be brief."}).status_code == 200
    forget_traffic()
    for number in range(REMEMBERED_CALLS):
        Asker(other_school)(f"{EXAM} ({number})")
    for number in range(2):
        Asker(school)(f"{EXAM} ({number})")
    busy, first, second = anthropic.calls[-3:]
    assert busy.body["system"][0]["text"] == second.body["system"][0]["text"]
    assert "Be brief." in second.body["system"][1]["text"]
    rules = first.usage["cache_creation"]["ephemeral_1h_input_tokens"]
    assert rules > 0
    assert set(Entry.objects.values_list("cache_read_tokens", "cache_write_1h_tokens")) == {(0, rules), (rules, 0)}


def test_an_answer_is_repeated_only_for_the_very_same_prompt(school, anthropic, settings):
    _, syllabus = stock(school)
    ask = Asker(school, school.owner)

    def is_repeated(question=EXAM, **body):
        return ask(question, **body)["usage"]["cached"]

    counted = Counter(ANSWER_CACHE.totals())
    assert not is_repeated()
    first = ask.last
    assert is_repeated("when is the  final exam")
    assert Counter(ANSWER_CACHE.totals()) - counted == {("miss", "sum"): 1, ("hit", "sum"): 1}
    assert (ask.last["answer"], ask.last["citations"]) == (first["answer"], first["citations"])
    assert (len(anthropic.calls), Entry.objects.filter(is_question=True, cost=0).count()) == (1, 1)

    assert not is_repeated("When is the final exam not?")
    assert not any(is_repeated(f"Is the final exam in week {week}?") for week in (3, 4))
    assert not any(is_repeated(f"{EXAM} My number is s1234567") for _ in range(2))
    assert not any(is_repeated(history=[{"role": "user", "content": "What is glazing?"}]) for _ in range(2))
    assert not is_repeated(as_member=school.owner.email)
    with patch("django.utils.timezone.localdate", return_value=timezone.localdate() + timedelta(days=1)):
        assert not is_repeated()

    assert is_repeated()
    ask.api.put(f"/api/v1/messages/{first['message_id']}/feedback", {"rating": "down"})
    assert not is_repeated()
    add_document(school, "syllabus.md", SYLLABUS.replace("pencil", "pen"), doc_id=syllabus.doc_id)
    assert not is_repeated()
    settings.TUTOR_MODEL = "claude-opus-5-5"
    assert not is_repeated()


def test_the_shelves_of_earlier_revisions_give_way_by_their_size(school, monkeypatch):
    stock(school)
    audience = every_learner(school.course)
    monkeypatch.setattr(shelves, "BYTES_FOR_A_VOLUME", shelves.MOST_REMEMBERED_BYTES)
    for _ in range(5):
        revisions.advance(audience.collection_id)
        assert shelf_of(audience) is shelf_of(audience)
    assert len(shelves.whole_shelf.cache) == 2
    shelves.whole_shelf.cache_clear()
