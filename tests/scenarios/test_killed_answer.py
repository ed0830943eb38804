import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx

from billing.ledger.models import Entry, Reservation
from billing.limits import set_by_hand
from tests.billing.spending import later, run_chores, usage
from tests.chat.asking import Asker, events, stock
from tests.fakes.anthropic import KEY, Reply, Stall, Text
from tests.live import CHECKOUT

QUESTION = "When is the final exam?"


@contextmanager
def web_process(model_url):
    """A web process of its own on the tests' database. Yields it and its address."""
    model = {"TUTOR_ANTHROPIC_API_KEY": KEY, "TUTOR_ANTHROPIC_BASE_URL": model_url, "TUTOR_ANSWER_TIMEOUT": "120"}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "tutor.site.asgi:application", "--fd", str(listener.fileno())]
        with subprocess.Popen(command, cwd=CHECKOUT, env=os.environ | model, pass_fds=[listener.fileno()]) as process:
            try:
                yield process, f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                process.kill()


def test_kill_9_in_mid_answer_leaks_no_quota(school, anthropic):
    set_by_hand(questions=1)
    anthropic.script(Reply(Text("The exam is on 14 December. ", cite="14 December"), "Bring ", Stall()))
    body = {"course_id": str(school.course.id), "query": QUESTION, "stream": True}
    headers = {"Authorization": f"Bearer {school.key(school.learner)}"}

    with web_process(anthropic.url) as (process, url):
        stock(school)
        with httpx.stream("POST", f"{url}/api/v1/query", json=body, headers=headers, timeout=120) as reply:
            stream = events(reply.iter_lines())
            assert any(name == "delta" for name, _ in stream)
            process.kill()
            process.wait()

    assert usage(school)["questions"] == {"limit": 1, "used": 0, "reserved": 1}
    assert Asker(school).post(QUESTION).json()["code"] == "quota_exceeded"
    with later(seconds=150):
        run_chores()
    assert (Reservation.objects.count(), Entry.objects.get().outcome) == (0, "expired")
    assert Asker(school)(QUESTION)["outcome"] == "answered"
    assert usage(school)["questions"] == {"limit": 1, "used": 1, "reserved": 0}
