"""The judge's peer, which runs in a Python environment of its own."""

import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.bench import Bench

# Words in a chunk.
PEERS = {"default peer": 200, "tuned peer": 60}


def peer_python(bench: Bench) -> Path:
    """It gets the product's own build of torch, which a plain install would replace with one for CUDA."""
    folder, requirements = bench.options.peer_environment.resolve(), bench.options.judge / "requirements.txt"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        print(f"Building the peer's environment in {folder} ...", file=sys.stderr, flush=True)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
        torch = f"torch=={version('torch')}"
        if subprocess.run([*pip, torch], stderr=subprocess.DEVNULL).returncode:  # As the Makefile does.
            subprocess.run([*pip, "uv"], check=True)
            uv = [python, "-m", "uv", "pip", "install", "--python", python, "--torch-backend", "auto"]
            subprocess.run([*uv, torch.partition("+")[0]], check=True)
        subprocess.run([*pip, "--requirement", requirements], check=True)
        installed.write_text(requirements.read_text())
    return python


def score_peer(bench: Bench, words: int, sets: list[Path], limit: int) -> dict[str, dict[str, float]]:
    """The judge's figures, by set."""
    # -E keeps the product off its import path.
    command = [peer_python(bench), "-E", bench.options.judge / "score.py", *sets, "--peer", words, "--limit", limit]
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"The peer failed:\n{done.stderr[-2000:]}")
    reports = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    return {report["set"]: report for report in reports}


def published_quality(bench: Bench) -> list[dict[str, float]]:
    """For each peer, `found_2000` by set as the judge's README has it. It does not depend on the machine."""
    rows = re.findall(r"^\| (\S+) \| (0\.\d+) \| (0\.\d+) \|", (bench.options.judge / "README.md").read_text(), re.M)
    return [{row[0]: float(row[column]) for row in rows} for column in (1, 2)]
