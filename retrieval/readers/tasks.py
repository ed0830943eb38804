"""What the child process can be asked to do. Readers are imported on first need, which keeps its start short."""

from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from retrieval.extraction import Extraction
from retrieval.readers.builder import Builder
from retrieval.readers.formats import FORMATS, check_content
from retrieval.readers.source import Source


def extract(source: Source) -> Extraction:
    check_content(source.path, source.suffix)
    out = Builder()
    resolve_name(f"retrieval.readers.{FORMATS[source.suffix].reader}")(source, out)
    return out.finish()


def read(source: Source) -> dict[str, Any]:
    extraction = extract(source)
    blocks = [(b.kind, b.start, b.end, b.page, b.level, b.seconds) for b in extraction.blocks]
    return {field.name: getattr(extraction, field.name) for field in fields(extraction)} | {"blocks": blocks}


def unpack(source: Source, into: str) -> dict[str, Any]:
    from retrieval.readers.archives.unpacking import unpack

    shelf = unpack(source, Path(into))
    return {"items": shelf.items, "warnings": shelf.warnings()}


def render(source: Source, page: int, highlight: str) -> dict[str, Any]:
    from retrieval.readers.pdf.rendering import render

    return render(source.path, page, highlight)
