"""Answers through the production server."""

import asyncio
import logging
import re

import httpx
import pytest

from billing.ledger.models import Entry, Reservation
from billing.limits import set_by_hand
from billing.quotas import allowance
from tenants.context import enter
from tests.chat.asking import events, stock
from tests.documents import add_document
from tests.fakes.anthropic import KEY, Fault, Reply, Stall, Text
from tests.live import wait_for
from tutor.chat.models import Message
from tutor.llm import clients, wire
from tutor.llm.routes import routes
from tutor.site.logs import JsonFormatter

EXAM = "When is the final exam?"


def request(school, question, key=None, headers=None, **body):
    return {
        "method": "POST",
        "url": "/api/v1/query",
        "headers": {"Authorization": f"Bearer {key or school.key(school.owner)}", **(headers or {})},
        "json": {"course_id": str(school.course.id), "query": question, **body},
    }


@pytest.fixture
def http(server):
    with httpx.Client(base_url=server, timeout=60) as client:
        yield client


def all_at_once(server, requests):
    async def send():
        async with httpx.AsyncClient(base_url=server, timeout=120, limits=httpx.Limits(max_connections=None)) as client:
            return await asyncio.gather(*(client.request(**each) for each in requests))

    return asyncio.run(send())


def has_ended():
    return not Reservation.objects.exists()


def test_the_first_token_arrives_while_the_model_is_still_waiting(school, anthropic, http):
    stock(school)
    stall = Stall()
    anthropic.script(Reply(Text(["December", stall, " the 14th."], cite="14 December")))
    accepting = {"Accept-Encoding": "gzip", "Accept": "text/event-stream"}
    with http.stream(**request(school, EXAM, headers=accepting, stream=True)) as response:
        heard = events(response.iter_lines())
        assert next(heard) == ("delta", {"text": "December"})
        assert anthropic.calls[0].chunks_sent == 1
        stall.resume.set()
        *rest, (last, done) = heard
    assert (last, done["answer"]) == ("done", "December the 14th. [1]")
    assert "".join(data["text"] for name, data in rest if name == "delta") == " the 14th. [1]"
    assert [data for name, data in rest if name == "citation"] == done["citations"]


def test_a_disconnect_closes_the_model_call_and_keeps_the_part_that_was_written(school, anthropic, http):
    stock(school)
    anthropic.script(Reply(Text(["One ", "two ", "three ", Stall(), *["more "] * 197])))
    with http.stream(**request(school, EXAM, stream=True)) as response:
        next(data for _, data in events(response.iter_lines()) if "three" in data["text"])
    assert anthropic.calls[0].disconnected.wait(10)
    wait_for(has_ended, 10)
    message, entry = Message.objects.get(), Entry.objects.get()
    assert (message.status, message.answer, anthropic.calls[0].chunks_sent) == ("interrupted", "One two three", 3)
    assert (entry.outcome, entry.is_question, entry.is_estimate) == ("settled", True, True)
    assert entry.input_tokens == anthropic.calls[0].usage["input_tokens"]


def test_leaving_before_any_text_costs_no_question_and_a_retry_is_charged_once(school, anthropic, http):
    stock(school)
    anthropic.script(Reply(Stall()))
    again = request(school, EXAM, headers={"Idempotency-Key": "one"})

    async def leave():
        async with httpx.AsyncClient(base_url=http.base_url, timeout=60) as client:
            waiting = asyncio.create_task(client.request(**again))
            await asyncio.to_thread(wait_for, lambda: anthropic.calls, 30)
            assert (await client.request(**again)).status_code == 409
            waiting.cancel()

    asyncio.run(leave())
    assert anthropic.calls[0].disconnected.wait(10)
    wait_for(has_ended, 10)
    assert (Entry.objects.get().outcome, Message.objects.get().status) == ("released", "interrupted")

    first, second = http.request(**again).json(), http.request(**again).json()
    assert first == second
    assert first["outcome"] == "answered"
    assert (len(anthropic.calls), Entry.objects.filter(is_question=True).count(), Message.objects.count()) == (2, 1, 1)


@pytest.mark.parametrize("pings", [False, True])
def test_a_model_timeout_ends_in_quotes_and_releases_its_reservation(school, anthropic, http, settings, pings):
    stock(school)
    settings.TUTOR_ANSWER_TIMEOUT = 1
    anthropic.respond = Reply("It is ", Stall(3600, pings=pings))
    heard = list(events(http.request(**request(school, EXAM, stream=True)).text.splitlines()))
    done = heard[-1][1]
    assert (done["outcome"], done["notice"][:33]) == ("quoted", "The language model took too long.")
    assert [name for name, _ in heard][-3:] == ["delta", "citation", "done"]
    assert heard[-3][1]["text"] == done["answer"]
    assert all(call.disconnected.wait(10) for call in anthropic.calls)
    assert has_ended()
    assert allowance(school.owner, school.course.id).taken == 0


def test_200_questions_at_once_against_an_allowance_of_50_make_50_calls(school, anthropic, server, monkeypatch):
    monkeypatch.setattr("tutor.site.admission.BURST_SECONDS", 600)  # However slow the machine is.
    add_document(school, "syllabus.md", "The final exam is on 14 December.")
    set_by_hand(questions=50)
    key = school.key(school.owner)
    replies = all_at_once(server, [request(school, f"{EXAM} ({number})", key) for number in range(200)])
    outcomes = [reply.json().get("outcome") or reply.json()["code"] for reply in replies]
    assert (outcomes.count("answered"), outcomes.count("quota_exceeded")) == (50, 150)
    assert len(anthropic.calls) == Entry.objects.filter(is_question=True).count() == Message.objects.count() == 50
    assert has_ended()


def test_interleaved_streams_of_two_organizations_never_mix(school, other_school, anthropic, server):
    schools, each_asks = {"Narnia": school, "Sparta": other_school}, 15
    for place, each in schools.items():
        add_document(each, "syllabus.md", f"The final exam is in {place}.")
    together = Stall()

    def once_all_are_open(call):
        if len(anthropic.calls) == 2 * each_asks:
            together.resume.set()
        place = re.search("Narnia|Sparta", call.prompt)[0]
        return Reply(Text([f"{place} ", together, f"{place} ", Stall(0.01), f"{place}."], cite=place))

    anthropic.respond = once_all_are_open
    keys = {place: each.key(each.owner) for place, each in schools.items()}
    asked = [(place, number) for number in range(each_asks) for place in schools]
    replies = all_at_once(
        server,
        [request(schools[place], f"Where is the final exam? ({n})", keys[place], stream=True) for place, n in asked],
    )
    assert together.resume.is_set()
    for (place, _), reply in zip(asked, replies, strict=True):
        assert set(re.findall("Narnia|Sparta", reply.text)) == {place}
    for place, each in schools.items():
        with enter(each.organization):
            saved = Message.objects.values_list("answer", "citations__quote")
            assert list(saved) == [(f"{place} {place} {place}. [1]", f"The final exam is in {place}.")] * each_asks
            assert list(Entry.objects.values_list("member_id", flat=True)) == [each.owner.id] * each_asks


def test_logs_at_debug_hold_no_key_question_or_document_text(school, anthropic, http, caplog, monkeypatch):
    stock(school)
    for name in ("", "tutor", "retrieval", "billing", "accounts", "tenants"):
        caplog.set_level(logging.DEBUG, name)
    caplog.set_level(logging.WARNING, "httpx")  # This test's own client.
    caplog.set_level(logging.WARNING, "httpcore")
    caplog.handler.setLevel(logging.DEBUG)
    caplog.handler.setFormatter(JsonFormatter())
    key, failures = (
        school.key(school.owner),
        [Reply(status=400), Reply("Hall 12", Fault("error")), Reply(Fault("dropped"))],
    )
    anthropic.script(*failures, Reply("Hall 12"), Reply("Hall 12"))
    for number in range(4):
        assert http.request(**request(school, f"{EXAM} wombat {number}", key)).status_code == 200

    def broken(answer, progress):
        raise RuntimeError(answer.message.question)

    monkeypatch.setattr("tutor.chat.answers.Answer.finish", broken)
    assert "event: error" in http.request(**request(school, f"{EXAM} wombat", key, stream=True)).text
    assert has_ended()
    assert "HTTP 400" in caplog.text
    assert "RuntimeError" in caplog.text
    assert [
        secret for secret in (KEY, key, "wombat", "Hall 12", "sketchbook", "tutor of one") if secret in caplog.text
    ] == []


def test_a_busy_server_sends_the_same_answer_in_fewer_pieces(school, anthropic, http, monkeypatch):
    stock(school)
    words = [step for number in range(30) for step in (Stall(0.005), f" word{number}")]
    reply = Reply(Text("The final exam takes place on 14 December.", cite="14 December"), Text(words), Fault())

    def deltas(question):
        anthropic.script(reply)
        with http.stream(**request(school, question, stream=True)) as response:
            return [data["text"] for name, data in events(response.iter_lines()) if name == "delta"]

    quiet = deltas(EXAM)
    monkeypatch.setattr(wire, "BUSY_EXCHANGES", 1)
    monkeypatch.setattr(wire, "READS_A_SECOND", 2)
    busy = deltas("Which day is the final exam?")

    assert "".join(busy) == "".join(quiet)
    assert "".join(busy).rstrip().endswith("word29")
    assert len(busy) < 10


def test_calls_share_a_client_only_where_the_event_loop_lasts(school, anthropic, settings):
    [route] = routes()

    async def is_shared():
        async with clients.client_for(route) as first, clients.client_for(route) as second:
            return first is second

    async def in_the_web_process():
        async with clients.kept_open():
            return await is_shared()

    assert (asyncio.run(is_shared()), asyncio.run(in_the_web_process())) == (False, True)
    settings.TUTOR_LOCAL_BASE_URL = route.url
    assert not asyncio.run(in_the_web_process())
