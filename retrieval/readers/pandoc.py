"""Formats that pandoc turns into HTML. Its sandbox stops a file from including another or fetching an address."""

import re
import subprocess

from retrieval.readers.builder import HIDDEN_TEXT, Builder
from retrieval.readers.formats import FORMATS, damaged
from retrieval.readers.html import add_html
from retrieval.readers.source import Source

OPTIONS = ["--sandbox", "--to=html", "--mathjax", "--wrap=none", "--no-highlight", "--standalone", "--quiet"]
HEAP = ["+RTS", "-M2g", "-RTS"]
HEAP_EXHAUSTED = 251


def convert(source: Source, data: bytes, format: str, out: Builder) -> None:
    command = [str(source.program("pandoc")), *HEAP, f"--from={format}", *OPTIONS, "--variable=pagetitle: "]
    result = subprocess.run(command, input=data, capture_output=True, check=False)
    if result.returncode == HEAP_EXHAUSTED:
        raise MemoryError
    if result.returncode:
        raise damaged(FORMATS[source.suffix].label)
    add_html(result.stdout.decode(), out)


def read_rtf(source: Source, out: Builder) -> None:
    data = source.path.read_bytes()
    if re.search(rb"\\v[ \\]", data):  # pandoc leaves it out.
        out.withhold(HIDDEN_TEXT)
    if rb"\uc0" not in data:
        # After \u8217 comes a stand-in for older programs. pandoc swallows the next letter too, unless it is escaped.
        data = re.sub(rb"(\\u-?\d+)([^\\{}\s\d])", lambda match: rb"%s\'%02x" % (match[1], match[2][0]), data)
    convert(source, with_code_page(data), "rtf", out)


def with_code_page(data: bytes) -> bytes:
    """pandoc takes every escaped byte for Windows-1252, whatever the file declares."""
    declared = re.search(rb"\\ansicpg(125[013-8]|874|93[26]|949|950)\b", data[:1000])
    if not declared:
        return data

    def as_unicode(match: re.Match[bytes]) -> bytes:
        if not match[1]:
            return match[0]
        raw = re.sub(rb"\\'(..)", lambda byte: bytes.fromhex(byte[1].decode()), match[1])
        return b"".join(rb"\u%d\'3f" % ord(letter) for letter in raw.decode(f"cp{int(declared[1])}", "replace"))

    # The bytes after \u1234 only stand in for it. In East Asian code pages a second byte may be a plain letter.
    return re.sub(rb"\\u-?\d+ ?(?:\\'..)+|\\\\|((?:\\'[0-9a-fA-F]{2}[A-Za-z]?)+)", as_unicode, data)


def read_markup(source: Source, out: Builder) -> None:
    convert(source, source.text().encode(), source.suffix[1:], out)
