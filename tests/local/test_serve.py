"""`course-tutor serve`, as real processes."""

import re
import shutil
import signal
import socket
import subprocess
import time
import zipfile
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from tests.environment import free_port
from tests.live import CHECKOUT, WEB_PROCESSES, Instance, add_document, alive, wait_for
from tutor.local import postgres, valkey
from tutor.local.processes import management
from tutor.local.serving import is_healthy

NOTE = "# Firing\n\nThe bisque kiln is fired to 1060 degrees.\n\n# Glaze\n\nCeladon turns green in reduction.\n"
NEXT_MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("accounts", "{latest}")]
    operations = [
        migrations.AddField("member", "pronouns", models.TextField(null=True)),
        migrations.RunSQL("UPDATE accounts_member SET name = name || ', upgraded'"),
    ]
"""


def add_note(api, content=NOTE):
    course_id = api.post("/courses", json={"title": "Pottery"}).json()["id"]
    add_document(api, course_id, "kiln.md", content)
    return {"course_id": course_id}


def first_citation(api, course_id, question="How hot is the bisque kiln fired?"):
    return api.post("/query", json={"course_id": course_id, "query": question}).json()["citations"][0]


def refusal(done):
    """The one line that a command failed with."""
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


@pytest.fixture(scope="module")
def pottery(served):
    organization = served.create_org("pottery")
    return organization | add_note(served.api(organization["api_key"]))


def test_an_upload_becomes_a_cited_answer_through_the_real_worker(served, pottery):
    citation = first_citation(served.api(pottery["api_key"]), pottery["course_id"])
    assert citation["source"] == "kiln.md"
    assert "1060 degrees" in citation["quote"]


def test_commands_in_another_shell_print_the_port_in_use(served, pottery):
    assert pottery["url"] == f"http://pottery.localhost:{served.port}"


def test_only_the_web_server_opens_a_port_and_on_loopback(served):
    listening = [each.laddr for p in served.processes() for each in p.net_connections() if each.status == "LISTEN"]
    assert set(listening) == {("127.0.0.1", served.port)}


def test_a_second_server_on_the_same_folder_is_refused(served):
    assert refusal(served.run("serve", "--port", served.port + 1)).startswith("Course Tutor is already running")
    assert (served.data_dir / "port").read_text() == str(served.port)


def test_a_command_during_the_first_start_is_told_to_wait(tmp_path):
    instance = Instance(tmp_path)
    with postgres.running(instance.data_dir, durable=False), valkey.running(instance.data_dir):
        early = instance.run("create_org", "north", "--owner", "you@north.example")
    assert refusal(early).startswith("The database is not ready for this version. If `serve` is starting, wait")


def test_a_busy_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert refusal(Instance(tmp_path).run("serve", "--port", port)).startswith(f"Port {port} is in use")


def test_service_returns_by_itself_after_its_processes_are_killed(served, pottery):
    for service in ("worker", "valkey", "postgres"):
        served.process_of(service).kill()
    wait_for(lambda: "The postgres process stopped" in served.output and served.is_healthy())

    api = served.api(pottery["api_key"])
    note = add_note(api, "The wheel room closes at 21:30.")
    assert "21:30" in first_citation(api, note["course_id"], "When does the wheel room close?")["quote"]


def test_a_stopping_web_process_closes_its_port_first_and_still_reads_what_is_on_its_way(served):
    def is_refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", served.port)) != 0

    with socket.create_connection(("127.0.0.1", served.port)) as early:
        assert served.is_healthy()  # By its end, the earlier connection has been accepted too.
        served.process_of("web").terminate()
        wait_for(is_refused)
        time.sleep(0.2)
        early.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert early.recv(100).startswith(b"HTTP/1.1 200")
    wait_for(served.is_healthy)


def test_a_web_process_that_dies_is_replaced_while_the_others_answer(served):
    server = served.process_of("web")
    wait_for(lambda: len(server.children()) == WEB_PROCESSES)
    dying, *others = server.children()
    dying.kill()
    wait_for(lambda: not alive([dying]))
    assert served.is_healthy()
    wait_for(lambda: len(alive(server.children())) == WEB_PROCESSES)
    assert alive([server, *others]) == [server, *others]


def test_web_processes_do_not_outlive_the_one_that_forked_them(served):
    port = free_port()
    server = psutil.Popen(management("serve", "--only", "web", "--port", str(port)), env=served.environment)
    try:
        wait_for(lambda: is_healthy("127.0.0.1", port) and len(server.children()) == WEB_PROCESSES)
        forks = server.children()
    finally:
        server.kill()
        server.wait()
    wait_for(lambda: not alive(forks), 30)
    assert not is_healthy("127.0.0.1", port)


def test_a_backup_of_the_running_server_is_restored_whole(served, pottery, tmp_path):
    backup, damaged, copy = tmp_path / "backup.zip", tmp_path / "damaged.zip", Instance(tmp_path / "copy")
    assert served.run("backup", backup).returncode == 0
    assert backup.stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(backup) as archive:
        stored = [archive.read(name) for name in archive.namelist() if name.startswith("files/")]
    assert NOTE.encode() in stored
    damaged.write_bytes(backup.read_bytes().replace(b"1060 degrees", b"1061 degrees"))

    assert "is damaged" in refusal(copy.run("restore", damaged))
    assert copy.run("restore", backup).returncode == 0
    assert "not empty" in refusal(copy.run("restore", backup))

    assert (copy.data_dir / "secret_key").read_text() == (served.data_dir / "secret_key").read_text()
    assert len(list(copy.data_dir.glob("secret_key.until-*"))) == 1
    assert sorted(path.read_bytes() for path in copy.data_dir.glob("uploads/**/*") if path.is_file()) == sorted(stored)
    with copy:
        assert "1060 degrees" in first_citation(copy.api(pottery["api_key"]), pottery["course_id"])["quote"]


def latest_release(folder):
    """The code of the newest `v*` tag. Until there is one, the checkout is the only release."""
    tag = subprocess.run(
        ["git", "describe", "--tags", "--abbrev=0", "--match=v*"], cwd=CHECKOUT, capture_output=True, text=True
    )
    if tag.returncode:
        return CHECKOUT
    subprocess.run(["git", "archive", f"--output={folder}.zip", tag.stdout.strip()], cwd=CHECKOUT, check=True)
    with zipfile.ZipFile(f"{folder}.zip") as archive:
        archive.extractall(folder)
    return folder


def next_release(folder):
    """The checkout and one migration more, of a table that the shared schema and every organization have."""
    for part in ("accounts", "billing", "retrieval", "templates", "tenants", "tutor"):
        shutil.copytree(CHECKOUT / part, folder / part)
    latest = max(path.stem for path in (folder / "accounts" / "migrations").glob("0*.py"))
    (folder / "accounts" / "migrations" / "9999_next.py").write_text(NEXT_MIGRATION.format(latest=latest))
    return folder


def signed_in_page(instance, role):
    link = urlsplit(re.search(rf"{role} +(\S+)", instance.output)[1])
    with httpx.Client(base_url=instance.url, headers={"Host": link.netloc}, follow_redirects=True) as browser:
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(link.path).text)[1]
        return browser.post(link.path, data={"csrfmiddlewaretoken": token}).text


def test_a_folder_left_by_a_killed_release_is_upgraded_and_ctrl_c_leaves_nothing(tmp_path):
    release = Instance(tmp_path, "--demo", PYTHONPATH=str(latest_release(tmp_path / "release")))
    with release:
        release.wait_for_output("As the learner")
        key = release.create_org("pottery")["api_key"]
        note = add_note(release.api(key))
        killed = release.processes()
        release.stop(signal.SIGKILL)

    with Instance(tmp_path, "--demo", PYTHONPATH=str(next_release(tmp_path / "next"))) as current:
        current.wait_for_output("As the learner")
        assert "1060 degrees" in first_citation(current.api(key), note["course_id"])["quote"]
        page = signed_in_page(current, "Learner")
        assert "Sam Rivera, upgraded" in page
        assert "CS 201" in page
        assert '"ERROR"' not in current.output

        running = current.processes()
        assert current.stop(signal.SIGINT) == 0
        assert alive(running) == []
    wait_for(lambda: not alive(killed), seconds=20)
