"""Through the official client, against the real server."""

import asyncio
import re
import subprocess
import sys
import threading
from contextlib import asynccontextmanager

import httpx2
import pytest

from accounts.keys import create_key
from billing.limits import set_by_hand
from tests.chat.asking import HANDBOOK, stock
from tests.documents import add_document, make_pdf
from tests.fakes.anthropic.replies import Reply, Stall
from tests.live import CHECKOUT, wait_for
from tutor.courses.access import instructor_seat_in
from tutor.courses.groups import create_group

EXAM = {"question": "When is the final exam?"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def address(server, school, query=""):
    return f"{server}/api/v1/courses/{school.course.id}/mcp{query}"


@asynccontextmanager
async def connected(url, key, mode="auto"):
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


def outcome(result):
    return result.content[0].text if result.is_error else result.structured_content


def use(url, key, *calls, mode="auto"):
    """The tools on offer, then what came of each (tool, arguments)."""

    async def session():
        async with connected(url, key, mode) as client:
            offered = {tool.name for tool in (await client.list_tools()).tools}
            return [offered] + [outcome(await client.call_tool(*call)) for call in calls]

    return asyncio.run(session())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_searches_reads_and_asks(school, server, anthropic, mode):
    handbook, _ = stock(school)
    offered, listed, found, text, answer = use(
        address(server, school),
        school.key(school.learner),
        ("list_documents", {}),
        ("search", {"query": "How hot is a bisque\0firing?", "top_k": 1}),
        ("read", {"document_id": str(handbook.id), "length": 100}),
        ("ask", EXAM),
        mode=mode,
    )

    assert offered == {"list_documents", "search", "read", "ask"}
    assert [document["source"] for document in listed["documents"]] == ["handbook.md", "syllabus.md"]
    assert ["1000 degrees" in hit["text"] for hit in found["results"]] == [True]
    assert (text["text"], text["next_start"]) == (handbook.version.text[:100], 100)
    assert (answer["outcome"], answer["citations"][0]["source"]) == ("answered", "syllabus.md")
    assert school.api(school.owner).get("/api/v1/usage").json()["questions"]["used"] == 1


def test_reading_by_page_and_bad_arguments(school, server):
    notes = {"document_id": str(add_document(school, "a.pdf", make_pdf(["Clay is wedged.", "Kilns are hot."])).id)}
    _, page, *refusals = use(
        address(server, school),
        school.key(school.learner),
        ("read", notes | {"page": 2}),
        ("read", notes | {"page": 3}),
        ("read", notes | {"start": 10**30}),
        ("read", {"document_id": "a.pdf"}),
        ("search", {"query": " "}),
        ("search", {"query": "clay", "as_member": school.owner.email}),
    )
    assert (page["text"].strip(), page["next_start"]) == ("Kilns are hot.", None)
    assert [refusal.split(": ")[1] for refusal in refusals] == [
        "The document ends before that.",
        "start",
        "document_id",
        "query",
        "as_member",
    ]


def test_hidden_documents_stay_hidden_unless_staff_ask_as_themselves(school, server):
    group = create_group(instructor_seat_in(school.instructor, school.course.id), "Lab 1")
    school.learner.enrolments.get().groups.add(group)
    add_document(school, "lab.md", "The lab glaze is celadon.", groups=[group.id])
    answers = add_document(school, "key.md", "The exam glaze is tenmoku.", visibility="staff")
    calls = [("list_documents", {}), ("search", {"query": "glaze"}), ("read", {"document_id": str(answers.id)})]

    def seen(member, query=""):
        everything = str(use(address(server, school, query), school.key(member), *calls))
        return {word for word in ("celadon", "tenmoku", "key.md", "forbidden") if word in everything}

    assert seen(school.learner) == {"celadon"}
    assert seen(school.instructor) == set()
    assert seen(school.instructor, f"?as_member={school.instructor.id}") == {"celadon", "tenmoku", "key.md"}
    assert seen(school.learner, f"?as_member={school.instructor.id}") == {"forbidden"}


def test_scopes_and_the_quota_hold(school, server, anthropic):
    stock(school)
    set_by_hand(questions=1)
    url, (_, reading), (_, asking) = (
        address(server, school),
        *(create_key(school.learner, scope, scopes=[scope]) for scope in ("read", "ask")),
    )
    assert use(url, reading, ("ask", EXAM)) == [
        {"list_documents", "read"},
        "insufficient_scope: This tool needs a key with the scope 'ask'.",
    ]
    offered, first, second = use(url, asking, ("ask", EXAM), ("ask", {"question": "How hot is a bisque firing?"}))
    assert (offered, first["outcome"], second.partition(":")[0]) == ({"search", "ask"}, "answered", "quota_exceeded")


def test_the_key_is_checked_and_counted_for_every_message(school, other_school, server, monkeypatch):
    def status(key, **headers):
        headers |= {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
        return httpx2.post(address(server, school), json=PING, headers=headers, trust_env=False).status_code

    monkeypatch.setattr("accounts.rates.WINDOW_SECONDS", 10**9)
    _, slow = create_key(school.learner, "slow", calls_per_minute=1)
    assert [status(slow), status(slow)] == [200, 429]
    assert status(create_key(school.owner, "manage", scopes=["manage", "write"])[1]) == 403
    assert status(school.key(school.learner), Origin="null") == 403
    assert [status(school.key(school.visitor)), status(other_school.key(other_school.owner))] == [404, 404]
    key = school.key(school.learner)
    school.api(school.owner).delete(f"/api/v1/members/{school.learner.id}")
    assert status(key) == 401


def test_interleaved_calls_of_two_organizations_stay_apart(school, other_school, server, anthropic):
    add_document(school, "north.md", HANDBOOK)
    add_document(other_school, "south.md", HANDBOOK)
    doors = [(address(server, each), each.key(each.learner)) for each in (school, other_school)]

    async def sources(url, key):
        async with connected(url, key) as client:
            asking = (client.call_tool("ask", {"question": f"How hot is bisque firing {n}?"}) for n in range(4))
            answers = map(outcome, await asyncio.gather(*asking))
            return {citation["source"] for answer in answers for citation in answer["citations"]}

    async def both():
        return await asyncio.gather(*(sources(*door) for door in doors))

    assert asyncio.run(both()) == [{"north.md"}, {"south.md"}]


def test_a_client_that_leaves_stops_the_model(school, server, anthropic):
    stock(school)
    began = threading.Event()
    anthropic.script(lambda call: began.set() or Reply(Stall()))
    url, key = address(server, school), school.key(school.learner)

    async def leave():
        async with connected(url, key) as client:
            asking = asyncio.create_task(client.call_tool("ask", EXAM))
            assert await asyncio.to_thread(began.wait, 30)
            asking.cancel()

    asyncio.run(leave())
    assert anthropic.calls[0].disconnected.wait(20)
    wait_for(lambda: school.api(school.owner).get("/api/v1/usage").json()["questions"]["reserved"] == 0, 20)


def test_the_example_in_the_docs_runs(school, server, monkeypatch, capsys):
    stock(school)
    monkeypatch.setenv("TUTOR_MCP_URL", address(server, school))
    monkeypatch.setenv("TUTOR_API_KEY", school.key(school.learner))
    (example,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/mcp.md").read_text(), re.DOTALL)
    exec(example, {})
    assert "14 December" in capsys.readouterr().out


def test_a_fault_tells_the_client_nothing_of_itself(school, server, monkeypatch):
    monkeypatch.setattr("tutor.integrations.mcp.tools.documents_of", lambda seat: {}["private"])
    _, refusal = use(address(server, school), school.key(school.learner), ("list_documents", {}))
    assert refusal == "server_error: Something went wrong on our side. Try again in a moment."


def test_the_web_process_starts_without_the_sdk():
    program = "import sys, tutor.site.asgi, tutor.site.urls; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_an_exam_pause_covers_asking_and_searching(school, server):
    stock(school)
    pause = {"ends_at": "2099-01-01T12:00Z", "reason": "Midterm."}
    school.api(school.instructor).post(f"/api/v1/courses/{school.course.id}/pauses", pause)
    _, *refusals = use(
        address(server, school), school.key(school.learner), ("search", {"query": "kiln"}), ("ask", EXAM)
    )
    assert ["Midterm." in refusal for refusal in refusals] == [True, True]
