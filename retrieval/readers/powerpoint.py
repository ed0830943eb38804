"""PowerPoint slides, with their tables, charts, diagrams, equations and speaker notes."""

import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from retrieval.readers.builder import HIDDEN_TEXT, Builder
from retrieval.readers.characters import raised
from retrieval.readers.hiding import SMALLEST_POINTS
from retrieval.readers.markup import Element, local_name, parse_xml
from retrieval.readers.slides import Deck
from retrieval.readers.source import Source, check_pages, open_zip

FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER)
PRESENTATION = b"application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"
HIDDEN = etree.XPath("*/*[local-name()='cNvPr'][@hidden='1' or @hidden='true']")
DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"


def read(source: Source, out: Builder) -> None:
    presentation = pptx.Presentation(without_media(source))
    slides = presentation.slides
    check_pages(len(slides))
    deck = Deck(out)
    for number, slide in enumerate(slides):
        source.report(number / len(slides))
        if not deck.next_slide(hidden=slide.element.get("show") in ("0", "false")):
            continue
        unwrap_alternatives(slide.element)
        hide_strays(slide, presentation.slide_width or 0, presentation.slide_height or 0)
        title = slide.shapes.title
        if title is not None and title.has_text_frame:
            out.add("heading", " ".join(text_of(p, out) for p in title.element.iterfind(".//{*}p")), level=1)
        for shape in in_reading_order(slide.shapes):
            if shape != title and not (shape.is_placeholder and shape.placeholder_format.type in FURNITURE):
                add_shape(shape, out)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            deck.add_notes(notes.text.replace("\v", "\n").split("\n"))
    deck.finish()


def without_media(source: Source) -> io.BytesIO:
    """python-pptx loads every picture and film, and refuses a slide show (.ppsx) for its content type alone."""
    light = io.BytesIO()
    with open_zip(source.path) as package, zipfile.ZipFile(light, "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            data = package.read(name) if name.endswith((".xml", ".rels")) else b""
            copy.writestr(name, data.replace(PRESENTATION.replace(b"presentation.", b"slideshow."), PRESENTATION))
    return light


def unwrap_alternatives(slide: Element) -> None:
    """A shape that holds an equation is wrapped, beside a picture of itself, where python-pptx does not look."""
    for alternatives in list(slide.iter("{*}AlternateContent")):
        for shape in alternatives.findall("{*}Choice/{*}sp"):
            alternatives.addprevious(shape)


def hide_strays(slide: Any, width: int, height: int) -> None:
    """A shape parked beside the slide is never projected."""
    for shape in slide.shapes:
        left, top = shape.left or 0, shape.top or 0
        if 0 < width <= left or 0 < height <= top or left + (shape.width or 0) < 0 or top + (shape.height or 0) < 0:
            for properties in shape.element.iter("{*}cNvPr"):
                properties.set("hidden", "1")


def in_reading_order(shapes: Any) -> Iterator[Any]:
    band = 250_000  # Shapes whose tops differ by less than about 7 mm stand side by side.
    for shape in sorted(shapes, key=lambda shape: (round((shape.top or 0) / band), shape.left or 0)):
        yield from in_reading_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def add_shape(shape: Any, out: Builder) -> None:
    element = shape.element
    if any(HIDDEN(holder) for holder in (element, *element.iterancestors("{*}grpSp"))):
        if "".join(element.itertext()).strip():
            out.warn(HIDDEN_TEXT)
    elif getattr(shape, "has_table", False):
        rows = [
            [" ".join(text_of(p, out) for p in cell.iterfind(".//{*}p")) for cell in row.iterfind("{*}tc")]
            for row in element.iterfind(".//{*}tr")
        ]
        out.table(rows, has_header=shape.table.first_row)
    elif getattr(shape, "has_chart", False):
        add_chart(parse_xml(shape.chart.part.blob), out)
    elif (diagram := element.find(".//{*}relIds")) is not None:
        for paragraph in parse_xml(shape.part.related_part(diagram.get(DIAGRAM_DATA)).blob).iter("{*}p"):
            out.add("list_item", text_of(paragraph, out))
    else:
        paragraphs = element.findall("{*}txBody/{*}p")
        numbers: Counter[str] = Counter()  # For each level of indentation.
        for paragraph in paragraphs:
            text = text_of(paragraph, out)
            if text.strip() and (numbering := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
                level = paragraph[0].get("lvl", "0")
                text = f"{int(numbering.get('startAt', '1')) + numbers[level]}. {text}"
                numbers = Counter({outer: count for outer, count in numbers.items() if outer <= level}) + Counter(
                    [level]
                )
            out.add("list_item" if len(paragraphs) > 1 else "paragraph", text)


def add_chart(chart: Element, out: Builder) -> None:
    for title in chart.iterfind("{*}chart/{*}title//{*}p"):
        out.add("paragraph", text_of(title, out))
    series = chart.findall(".//{*}ser")
    categories = [value.text or "" for first in series[:1] for value in first.iterfind("{*}cat//{*}v")]
    rows = [
        [one.findtext("{*}tx//{*}v") or "", *(value.text or "" for value in one.iterfind("{*}val//{*}v"))]
        for one in series
    ]
    if categories:
        out.table([["", *categories], *rows], has_header=True)


def text_of(element: Element, out: Builder) -> str:
    name = local_name(element)
    if name in ("t", "br"):
        return "\n" if name == "br" else element.text or ""
    parts = [text_of(child, out) for child in element]
    text = "".join(parts)
    style = element.find("{*}rPr")
    if style is not None and text.strip() and int(style.get("sz", "1000")) < 100 * SMALLEST_POINTS:
        out.warn(HIDDEN_TEXT)
        return ""
    if name == "sup" or (style is not None and float(style.get("baseline", "0").rstrip("%")) > 0):
        return raised(text)
    return {"num": f"({text})/", "den": f"({text})", "rad": f"√({text})"}.get(name, text)
