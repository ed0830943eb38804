"""PowerPoint slides, with their tables, charts, diagrams, equations and speaker notes."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from retrieval.readers.builder import HIDDEN_TEXT, REVIEW_MARKS, Builder
from retrieval.readers.characters import is_code_font, raised, struck, with_address
from retrieval.readers.markup import Element, local_name, parse_xml
from retrieval.readers.merging import Cell, Merged
from retrieval.readers.slides import Deck
from retrieval.readers.source import Source, check_pages, open_zip
from retrieval.readers.styles import SMALLEST_POINTS

FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER)
PRESENTATION = b"application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"
HIDDEN = etree.XPath("*/*[local-name()='cNvPr'][@hidden='1' or @hidden='true']")
RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def read(source: Source, out: Builder) -> None:
    presentation = pptx.Presentation(without_media(source))
    slides = presentation.slides
    check_pages(len(slides))
    deck = Deck(out)
    for number, slide in enumerate(slides):
        source.report(number / len(slides))
        if not deck.next_slide(hidden=slide.element.get("show") in ("0", "false")):
            continue
        if any(link.reltype.endswith("/comments") for link in slide.part.rels.values()):
            out.withhold(REVIEW_MARKS)
        unwrap_alternatives(slide.element)
        spell_out_links(slide)
        hide_strays(slide, presentation.slide_width or 0, presentation.slide_height or 0)
        title = slide.shapes.title
        if title is not None and not is_hidden(title.element, out):
            out.add("heading", all_text(title.element, out), level=1)
        for shape in in_reading_order(slide.shapes):
            if shape != title and not (shape.is_placeholder and shape.placeholder_format.type in FURNITURE):
                add_shape(shape, out)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            deck.add_notes([text_of(paragraph, out) for paragraph in notes.element.iterfind(".//{*}p")])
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


def spell_out_links(slide: Any) -> None:
    for link in slide.element.iterfind(".//{*}r/{*}rPr/{*}hlinkClick"):
        target, text = slide.part.rels.get(link.get(f"{RELATIONSHIP}id")), link.getparent().getparent().find("{*}t")
        if target is not None and text is not None:
            text.text = with_address(text.text or "", target.target_ref)


def hide_strays(slide: Any, width: int, height: int) -> None:
    """A shape parked beside the slide is never projected."""
    for shape in slide.shapes:
        left, top = shape.left or 0, shape.top or 0
        if 0 < width <= left or 0 < height <= top or left + (shape.width or 0) < 0 or top + (shape.height or 0) < 0:
            for properties in shape.element.iter("{*}cNvPr"):
                properties.set("hidden", "1")


def in_reading_order(shapes: Any) -> Iterator[Any]:
    band = 250_000  # Shapes whose tops differ by less than about 7 mm stand side by side.
    # In a layout of two columns, each column's text follows its own caption.
    column_tops: dict[int, int] = {}
    for shape in shapes:
        if shape.is_placeholder and shape.placeholder_format.idx:
            column_tops[shape.left] = min(shape.top or 0, column_tops.get(shape.left, shape.top or 0))

    def place(shape: Any) -> tuple[int, int, int]:
        top = shape.top or 0
        return round((column_tops.get(shape.left, top) if shape.is_placeholder else top) / band), shape.left or 0, top

    for shape in sorted(shapes, key=place):
        yield from in_reading_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def is_hidden(shape: Element, out: Builder) -> bool:
    hidden = any(HIDDEN(holder) for holder in (shape, *shape.iterancestors("{*}grpSp")))
    if hidden and "".join(text.text or "" for text in shape.iter("{*}t")).strip():
        out.withhold(HIDDEN_TEXT)
    return hidden


def add_shape(shape: Any, out: Builder) -> None:
    element = shape.element
    if is_hidden(element, out):
        return
    if getattr(shape, "has_table", False):
        rows = [[cell_of(cell, out) for cell in row.iterfind("{*}tc")] for row in element.iterfind(".//{*}tr")]
        out.table(rows, has_header=shape.table.first_row)
    elif getattr(shape, "has_chart", False):
        add_chart(parse_xml(shape.chart.part.blob), out)
    elif (diagram := element.find(".//{*}relIds")) is not None:
        for paragraph in parse_xml(shape.part.related_part(diagram.get(f"{RELATIONSHIP}dm")).blob).iter("{*}p"):
            out.add("list_item", text_of(paragraph, out))
    elif is_code(element):
        out.add("code", all_text(element, out))
    else:
        add_paragraphs(element.findall("{*}txBody/{*}p"), out)


def cell_of(cell: Element, out: Builder) -> Cell:
    if cell.get("vMerge") in ("1", "true"):
        return Merged.UP
    return Merged.LEFT if cell.get("hMerge") in ("1", "true") else all_text(cell, out)


def is_code(shape: Element) -> bool:
    fonts = [run.find("{*}rPr/{*}latin") for run in shape.iter("{*}r") if (run.findtext("{*}t") or "").strip()]
    return bool(fonts) and all(font is not None and is_code_font(font.get("typeface", "")) for font in fonts)


def add_paragraphs(paragraphs: list[Element], out: Builder) -> None:
    numbers: dict[str, int] = {}  # The latest at each level of indentation.
    for paragraph in paragraphs:
        text = text_of(paragraph, out)
        if text.strip() and (numbering := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            level = paragraph[0].get("lvl", "0")
            numbers = {outer: number for outer, number in numbers.items() if outer <= level}
            numbers[level] = numbers[level] + 1 if level in numbers else int(numbering.get("startAt", "1"))
            text = f"{numbers[level]}. {text}"
        out.add("list_item" if len(paragraphs) > 1 else "paragraph", text)


def add_chart(chart: Element, out: Builder) -> None:
    for title in chart.iterfind("{*}chart/{*}title//{*}p"):
        out.add("paragraph", text_of(title, out))
    series = chart.findall(".//{*}ser")
    categories = points_of(series[0], "cat") if series else {}
    rows = [["", *categories.values()]]
    for one in series:
        values = points_of(one, "val")
        rows.append([one.findtext("{*}tx//{*}v") or "", *(values.get(place, "") for place in categories)])
    if categories:
        out.table(rows, has_header=True)


def points_of(series: Element, axis: str) -> dict[str | None, str]:
    """By their place, since a gap in the data has no point."""
    points: dict[str | None, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        points.setdefault(point.get("idx"), point.findtext("{*}v") or "")
    return points


def all_text(holder: Element, out: Builder) -> str:
    return "\n".join(text_of(paragraph, out) for paragraph in holder.iterfind(".//{*}p"))


def text_of(element: Element, out: Builder) -> str:
    name = local_name(element)
    if name in ("t", "br"):
        return "\n" if name == "br" else element.text or ""
    parts = [text_of(child, out) for child in element]
    text = "".join(parts)
    style = element.find("{*}rPr")
    if style is not None and text.strip() and int(style.get("sz", "1000")) < 100 * SMALLEST_POINTS:
        out.withhold(HIDDEN_TEXT)
        return ""
    if name == "sup" or (style is not None and float(style.get("baseline", "0").rstrip("%")) > 0):
        return raised(text)
    if style is not None and style.get("strike", "noStrike") != "noStrike":
        return struck(text)
    return {"num": f"({text})/", "den": f"({text})", "rad": f"√({text})"}.get(name, text)
