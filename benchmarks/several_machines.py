"""Two web processes and two workers that share only PostgreSQL, Valkey and S3, behind the shipped nginx.conf.

    python -m benchmarks.several_machines

Needs nginx and openssl on PATH. It checks uploads, streaming, Stop, a rolling restart, and a backup from S3.
"""

import json
import secrets
import shutil
import ssl
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import boto3
import httpx

from retrieval import programs
from tests.environment import free_port
from tests.fakes.anthropic import KEY, FakeAnthropic, Reply, Stall
from tests.fakes.anthropic.replies import plausible
from tests.live import CHECKOUT, Instance, add_document, wait_for
from tutor.local import postgres, processes, valkey
from tutor.local.service import Service

STREAMS = 6
SECONDS_PER_ANSWER = 3


def s3_server(stack, folder):
    """SeaweedFS on loopback. Returns the settings that reach its bucket."""
    key, secret, port = secrets.token_hex(10), secrets.token_hex(20), free_port()
    identity = {"name": "tutor", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = [f"-{part}.port{kind}={free_port()}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
    command = [
        programs.install("SeaweedFS", ["seaweedfs"]) / "bin" / "weed",
        *("server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", *ports),
        *("-master.volumeSizeLimitMB=64", "-volume.max=20", f"-filer.localSocket={folder}/filer.sock"),
        *("-s3", f"-s3.config={folder}/s3.json", f"-s3.port={port}", f"-s3.port.grpc={free_port()}"),
        *("-s3.port.iceberg=0", "-s3.ip.bind=127.0.0.1", f"-s3.localSocket={folder}/s3.sock"),
    ]
    endpoint = f"http://127.0.0.1:{port}"
    stack.enter_context(
        Service("s3", folder, command, lambda: status_of(endpoint), options={"cwd": folder}, log_file=folder / "s3.log")
    )
    s3 = boto3.client("s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id=key, aws_secret_access_key=secret)
    s3.create_bucket(Bucket="uploads")
    values = {"BUCKET": "uploads", "ENDPOINT": endpoint, "REGION": "us-east-1", "ACCESS_KEY": key, "SECRET_KEY": secret}
    return {f"TUTOR_S3_{name}": value for name, value in values.items()}


def proxy(stack, folder, port, machines):
    """Returns the TLS context that trusts it."""
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"]
    subprocess.run(["openssl", "req", "-x509", "-nodes", *subject, *files], check=True, capture_output=True)
    site = (CHECKOUT / "deploy" / "nginx.conf").read_text()
    for shipped, here in {
        "server web:8000 max_fails=0;": "".join(f"server 127.0.0.1:{m.port} max_fails=0;" for m in machines),
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/nginx/tls": str(folder),
    }.items():
        site = site.replace(shipped, here)
    scratch = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(f"daemon off; pid {folder}/nginx.pid; events {{}} http {{ {scratch} {site} }}")
    trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
    command = ["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]
    stack.enter_context(Service("nginx", folder, command, lambda: status_of(f"https://localhost:{port}", trust)))
    return trust


def status_of(url, trust=True):
    with suppress(httpx.TransportError):
        return httpx.get(url, verify=trust).status_code


def process(machine, kind):
    command = processes.management("serve", "--only", kind, "--port", str(machine.port))
    is_ready = (lambda: status_of(f"{machine.url}/readyz") == 200) if kind == "web" else (lambda: True)
    return Service(kind, machine.data_dir, command, is_ready, options={"env": machine.environment}, stop_seconds=130)


def succeed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def events(api, course_id, question):
    with api.stream("POST", "/query", json={"course_id": course_id, "query": question, "stream": True}) as response:
        response.raise_for_status()
        for line in response.iter_lines():
            if line.startswith("data:"):
                yield json.loads(line.removeprefix("data:"))


def check_streaming_and_stop(api, course_id, model):
    for attempt in range(4):  # nginx takes the web processes in turn.
        model.script(lambda call: Reply(*plausible(call).parts, " More follows. " * 20, Stall(60)))
        stream = events(api, course_id, f"When is the midterm exam, please ({attempt})?")
        assert next(stream)["text"]
        stopped = time.monotonic()
        stream.close()
        assert model.calls[-1].disconnected.wait(5)
        print(f"Text streamed before the answer ended; Stop reached the model in {time.monotonic() - stopped:.2f} s")


def check_rolling_restart(api, course_id, model, webs):
    model.respond = lambda call: Reply(*plausible(call).parts, Stall(SECONDS_PER_ANSWER))
    numbers, restarted = count(), threading.Event()

    def keep_asking():
        outcomes = []
        while not restarted.is_set():
            *_, done = events(api, course_id, f"Where is the final exam held ({next(numbers)})?")
            outcomes.append(done["outcome"])
        return outcomes

    with ThreadPoolExecutor(STREAMS) as pool:
        askers = [pool.submit(keep_asking) for _ in range(STREAMS)]
        try:
            for web in webs:
                time.sleep(SECONDS_PER_ANSWER + 1)
                web.stop()
                web.start()
                web.wait_until_ready()
        finally:
            restarted.set()
    outcomes = [outcome for asker in askers for outcome in asker.result()]
    assert set(outcomes) == {"answered"}, outcomes
    print(f"Rolling restart: {len(outcomes)} of {next(numbers)} answers arrived whole")


def main(stack):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    folder.chmod(0o711)  # Under root, nginx keeps request bodies here as another user.
    model, port = stack.enter_context(FakeAnthropic().running()), free_port()
    shared = s3_server(stack, folder) | {
        "DATABASE_URL": stack.enter_context(postgres.running(folder)),
        "REDIS_URL": stack.enter_context(valkey.running(folder)),
        "TUTOR_URL": f"https://localhost:{port}",
        "TUTOR_SECRET_KEY": secrets.token_hex(32),
        "TUTOR_ANTHROPIC_API_KEY": KEY,
        "TUTOR_ANTHROPIC_BASE_URL": model.url,
    }
    machines = [Instance(folder / name, **shared) for name in ("one", "two")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda machine: succeed(machine.run("prepare")), machines))
    print(succeed(machines[0].run("check", "--deploy", "--fail-level=WARNING")))
    for machine in machines:
        stack.enter_context(process(machine, "worker"))
        stack.enter_context(process(machine, "scheduler"))
    webs = [stack.enter_context(process(machine, "web")) for machine in machines]
    trust = proxy(stack, folder, port, machines)

    organization = machines[1].create_org("north")
    headers = {"Authorization": f"Bearer {organization['api_key']}"}
    api = stack.enter_context(httpx.Client(base_url=organization["api_url"], headers=headers, verify=trust, timeout=60))
    course_id = api.post("/courses", json={"title": "CS 201"}).json()["id"]
    documents = sorted((CHECKOUT / "tutor" / "local" / "demo_course").iterdir())
    for path in documents:
        add_document(api, course_id, path.name, path.read_bytes())
    assert not any((machine.data_dir / "uploads").exists() for machine in machines)
    print(f"{len(documents)} documents indexed, with no file on either machine's disk")

    check_streaming_and_stop(api, course_id, model)
    check_rolling_restart(api, course_id, model, webs)
    wait_for(lambda: api.get("/usage").json()["questions"]["reserved"] == 0, seconds=10)
    print(succeed(machines[0].run("backup", folder / "backup.zip")))
    print(succeed(Instance(folder / "laptop").run("restore", folder / "backup.zip")))


if __name__ == "__main__":
    if not shutil.which("nginx"):
        raise SystemExit("Install nginx first.")
    with ExitStack() as running:
        main(running)
