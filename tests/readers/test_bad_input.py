import io
import os
import random
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor

import billiard
import psutil
import pypdfium2
import pytest
from PIL import Image

from retrieval import programs
from retrieval.extraction import UnreadableDocument
from retrieval.readers import api, limits, sandbox
from tests.documents import make_pdf, make_zip
from tests.readers.samples import docx, encoded, opendocument, read, run

SLOW_MARKDOWN = "A *slow* paragraph.\n\n" * 500_000


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ppt", b"x", "save it as .pptx"),
        ("a.exe", b"x", ".exe are not supported"),
        ("README", b"x", "no ending"),
        ("a.pdf", b"", "empty"),
        ("a.md", b" \n\n", "No text was found"),
        ("a.pdf", make_pdf([""]), "No text was found"),
        ("a.html", b"<p hidden>Key</p>", "All of its text is hidden"),
        ("a.pdf", make_pdf(["Text"])[:400], "PDF is damaged"),
        ("a.docx", make_pdf(["Text"]), "this is a PDF"),
        ("a.pdf", b"<!DOCTYPE html><p>Sign in", "it is a web page"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(99), "password-protected Office file"),
        ("a.docx", make_zip({"a.txt": "x"}), "Word document is damaged"),
        ("a.odt", make_zip({"META-INF/manifest.xml": "<encryption-data/>"}), "needs a password"),
        ("a.ipynb", b"{", "notebook is damaged"),
        ("a.srt", b"Just words", "No timed captions"),
        ("a.txt", random.Random(0).randbytes(2000), "no readable text"),
        ("a.png", b"Just words", "picture is damaged"),
        ("a.png", encoded(Image.new("1", (12_000, 12_000)), "PNG"), "megapixels"),
        ("a.csv", b"a,b\n" * (limits.SHEET_CELLS // 2 + 1), "cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(UnreadableDocument, match=cause):
        read(name, content)


def test_size_is_checked_without_the_file():
    api.check_upload("Textbook.PDF", 200 * limits.MB)
    for name, size in [("a.pdf", limits.FILE_BYTES + 1), ("a.md", limits.TEXT_FILE_BYTES + 1)]:
        with pytest.raises(UnreadableDocument, match="over the limit"):
            api.check_upload(name, size)


def test_too_many_pages_are_refused():
    document = pypdfium2.PdfDocument.new()
    for _ in range(limits.PAGES + 1):
        document.new_page(10, 10).close()
    with pytest.raises(UnreadableDocument, match="5,001 pages"):
        read("a.pdf", encoded(document))


def test_no_file_includes_another_or_fetches_an_address(tmp_path):
    other = tmp_path / "other.tex"
    other.write_text("INCLUDED")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        entities = f'<!DOCTYPE d SYSTEM "{address}" [<!ENTITY e SYSTEM "{other}">]>'
        for name, content in {
            "a.tex": f"Own \\input{{{other}}} \\lstinputlisting{{{other}}} \\includegraphics{{{address}}}",
            "a.rst": f"Own\n\n.. include:: {other}\n\n.. raw:: html\n   :url: {address}\n",
            "a.org": f'Own\n#+INCLUDE: "{other}"\n',
            "a.html": f'{entities}<p>Own &e;<iframe src="{address}"></iframe><img src="{address}">',
            "a.odt": opendocument("<office:text><text:p>Own &e;</text:p></office:text>", prologue=entities),
        }.items():
            text = read(name, content).text
            assert "Own" in text
            assert "INCLUDED" not in text
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_office_file_that_unpacks_to_gigabytes_is_refused_unread():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("word/document.xml", "x")
        package.getinfo("word/document.xml").file_size = limits.UNPACKED_BYTES + 1
    with pytest.raises(UnreadableDocument, match="over the limit"):
        read("a.docx", file.getvalue())


@pytest.fixture
def child(monkeypatch):
    """The process that will serve the next file."""
    monkeypatch.setattr(sandbox, "HEARTBEAT_SECONDS", 0.02)
    read("a.md", "Text")
    return psutil.Process(sandbox._idle[-1].process.pid)


def test_cancelling_ends_the_child(child):
    def cancel(fraction):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        read("a.md", SLOW_MARKDOWN, progress=cancel)
    assert not child.is_running()


def test_a_reader_that_takes_too_long_is_ended(child, monkeypatch):
    monkeypatch.setattr(limits, "READ_SECONDS", 0.05)
    with pytest.raises(UnreadableDocument, match="took too long"):
        read("a.md", SLOW_MARKDOWN)
    assert not child.is_running()


def test_a_crash_fails_only_its_own_file(child):
    with pytest.raises(UnreadableDocument, match="crashed"):
        read("a.md", SLOW_MARKDOWN, progress=lambda fraction: child.kill())
    assert read("a.md", "Next").text == "Next"


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux can change another process's limits")
def test_the_child_has_a_memory_cap_and_no_secrets(child):
    assert child.rlimit(psutil.RLIMIT_DATA)[1] == limits.MEMORY_BYTES
    assert "DJANGO_SETTINGS_MODULE" in os.environ.keys() - child.environ().keys()
    child.rlimit(psutil.RLIMIT_DATA, (child.memory_info().data + 20 * limits.MB,) * 2)
    with pytest.raises(UnreadableDocument, match="memory"):
        read("a.txt", "Many words.\n\n" * 3_000_000)


def test_a_child_leaves_when_its_parent_does(child):
    sandbox._idle[-1].let_go()
    assert sandbox._idle.pop().process.wait(10)


def test_a_failed_download_is_named_as_the_cause(monkeypatch):
    def offline(name, specs):
        raise programs.ProgramUnavailable("No network")

    monkeypatch.setattr(programs, "install", offline)
    with pytest.raises(UnreadableDocument, match="pandoc, which the server could not download"):
        read("a.docx", docx(f"<w:p>{run('Text')}</w:p>"))


def test_threads_never_get_each_others_text():
    texts = [f"Document number {number}" for number in range(24)]
    files = [make_pdf([text]) for text in texts]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda file: read("a.pdf", file).text, files)) == texts


def test_a_forked_daemonic_worker_gets_a_child_of_its_own(child):
    def work():
        os._exit(0 if not sandbox._idle and read("a.md", "Forked").text == "Forked" else 1)

    worker = billiard.Process(target=work, daemon=True)
    worker.start()
    worker.join(20)
    assert worker.exitcode == 0
    assert read("a.md", "Mine").text == "Mine"
    assert child.is_running()
