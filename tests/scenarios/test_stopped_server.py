import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import httpx

from billing.ledger.models import Entry, Reservation
from tenants.metrics import QUESTIONS
from tests.chat.asking import events, stock
from tests.environment import free_port
from tests.fakes.anthropic import KEY, Reply, Stall, Text
from tests.live import CHECKOUT, wait_for
from tutor.chat.models import Message
from tutor.local import processes
from tutor.local.serving import is_healthy


@contextmanager
def web_server(model_url):
    """On the tests' database, and in a group of its own, as a terminal would start it."""
    port = free_port()
    variables = {"TUTOR_ANTHROPIC_API_KEY": KEY, "TUTOR_ANTHROPIC_BASE_URL": model_url, "TUTOR_WEB_PROCESSES": "2"}
    command = processes.web("127.0.0.1", port, seconds_to_finish=2)
    environment = os.environ | variables | {"PYTHONPATH": str(CHECKOUT)}
    hear_hang_ups = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # The tests may be running under nohup.
    with subprocess.Popen(command, env=environment, process_group=0, preexec_fn=hear_hang_ups) as server:
        try:
            wait_for(lambda: is_healthy("127.0.0.1", port))
            yield server, port
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def test_a_stopping_server_lets_answers_finish_and_keeps_and_settles_the_rest(school, anthropic):
    pause, opening = Stall(), Text("The exam is on 14 December. ", cite="14 December")
    anthropic.script(Reply(opening, "Bring ", pause, "a pen."), Reply(opening, "Bring ", Stall()))
    headers = {"Authorization": f"Bearer {school.key(school.learner)}"}
    stock(school)
    counted = sum(QUESTIONS.totals().values())

    with web_server(anthropic.url) as (server, port), ExitStack() as stack:
        url, streams = f"http://127.0.0.1:{port}/api/v1/query", []
        for question in ("When is the final exam?", "On which day is the final exam?"):
            body = {"course_id": str(school.course.id), "query": question, "stream": True}
            asking = httpx.stream("POST", url, json=body, headers=headers, timeout=120)
            streams.append(events(stack.enter_context(asking).iter_lines()))
            assert any(name == "delta" for name, _ in streams[-1])
        os.killpg(server.pid, signal.SIGHUP)
        wait_for(lambda: not is_healthy("127.0.0.1", port))
        pause.resume.set()
        assert server.wait(30) == 0

    assert dict(Message.objects.values_list("progress", "answer")) == {
        "complete": "The exam is on 14 December. [1] Bring a pen.",
        "interrupted": "The exam is on 14 December. [1] Bring",
    }
    assert (Reservation.objects.count(), [entry.outcome for entry in Entry.objects.all()]) == (0, ["settled"] * 2)
    assert sum(QUESTIONS.totals().values()) == counted + 2
