"""Plain text and source code."""

import re

from retrieval.readers.builder import Builder
from retrieval.readers.characters import clean
from retrieval.readers.source import Source

LIST_MARKER = re.compile(r"\s*(?:[-*•–]|\(?\d{1,3}[.)]|\(?[a-z]\))\s")
WRAPPED_LINE = 55


def read_prose(source: Source, out: Builder) -> None:
    text = re.sub(r"(?m)^(\S.{0,100})\n([=-])\2{2,}[ \t]*$", underlined_heading, source.text())
    for paragraph in re.split(r"\n\s*\n|\f", text):
        lines = [line for line in paragraph.split("\n") if line.strip()]
        if lines and (heading := re.fullmatch(r"(#{1,6}) (.+)", lines[0])):
            out.add("heading", heading[2], level=len(heading[1]))
            del lines[0]
        elif lines and is_capital_heading(lines[0]) and not any(map(is_capital_heading, lines[1:2])):
            out.add("heading", lines.pop(0), level=2)
        if len(lines) > 1 and all("\t" in line.strip() and not LIST_MARKER.match(line) for line in lines):
            out.table(line.split("\t") for line in lines)
        else:
            add_lines(lines, out)


def underlined_heading(match: re.Match[str]) -> str:
    return f"\n{'#' if match[2] == '=' else '##'} {match[1]}\n"


def is_capital_heading(line: str) -> bool:
    return line.isupper() and 3 < len(line.strip()) < 60 and not re.search(r"[\t=]|[.,!]\s*$|:\s*\S", line)


def add_lines(lines: list[str], out: Builder) -> None:
    """A line break that only wraps a long line becomes a space."""
    blocks: list[list[str]] = []
    for previous, line in zip(["", *lines], lines, strict=False):
        if not blocks or LIST_MARKER.match(line):
            blocks.append([line])
        else:
            blocks[-1] += [" " if len(clean(previous).rstrip()) > WRAPPED_LINE else "\n", line]
    for block in blocks:
        out.add("list_item" if LIST_MARKER.match(block[0]) else "paragraph", "".join(block))


def read_code(source: Source, out: Builder) -> None:
    """One block for each top-level definition, as far as blank lines and indentation tell."""
    for block in re.split(r"\n[ \t]*\n(?=\S)", source.text()):
        out.add("code", block)
