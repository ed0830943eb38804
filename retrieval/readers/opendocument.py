"""OpenDocument text, presentations and spreadsheets, which share one vocabulary. pandoc reads only the first."""

import re
from collections.abc import Iterator

from retrieval.extraction import BlockKind
from retrieval.readers.builder import HIDDEN_TEXT, REVIEW_MARKS, Builder
from retrieval.readers.characters import raised, struck, with_address
from retrieval.readers.markup import Element, local_name, parse_xml
from retrieval.readers.merging import Cell, Merged
from retrieval.readers.sheets import HIDDEN_CELLS, add_sheet_name, check_cells
from retrieval.readers.slides import Deck
from retrieval.readers.source import Source, check_pages, open_zip, password_protected
from retrieval.readers.styles import SMALLEST_POINTS

NOT_CONTENT = {"annotation", "tracked-changes", "notes", "forms", "hidden-text", "binary-data", "title", "desc"}
FURNITURE = {"footer", "header", "page-number", "date-time"}
MOST_REPEATS = 100  # Empty cells and rows are repeated out to the edge of the sheet.


def read(source: Source, out: Builder) -> None:
    with open_zip(source.path) as package:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise password_protected()
        parts = [parse_xml(package.read(name)) for name in ("styles.xml", "content.xml") if name in package.namelist()]
        formulas = {
            name.removesuffix("/content.xml"): package.read(name)
            for name in package.namelist()
            if name.endswith("/content.xml")
        }
    body = parts[-1].findall("{*}body/*")[0]
    if next(body.iter("{*}annotation", "{*}deletion"), None) is not None:
        out.withhold(REVIEW_MARKS)
    document = Document(out, parts, formulas)
    if local_name(body) == "presentation":
        document.add_slides(body.findall("{*}page"))
    else:
        document.add_blocks(body)
    for note in document.notes:
        out.add("paragraph", note)


def attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


class Document:
    def __init__(self, out: Builder, parts: list[Element], objects: dict[str, bytes]) -> None:
        self.out = out
        self.objects = objects
        self.notes: list[str] = []
        self.styles: dict[str | None, dict[str, str]] = {}
        for style in (style for part in parts for style in part.iterfind("*/{*}style")):
            own = {name: value for node in style.iter() for name, value in attributes(node).items()}
            self.styles[own.get("name", "")] = self.styles.get(own.get("parent-style-name"), {}) | own
        self.numbered = {
            attributes(style).get("name")
            for part in parts
            for style in part.iterfind("*/{*}list-style")
            if len(style) and local_name(style[0]) == "list-level-style-number"
        }

    def style(self, element: Element) -> dict[str, str]:
        own = attributes(element)
        return self.styles.get(own.get("style-name"), {}) | own

    def is_dropped(self, element: Element) -> bool:
        style = self.style(element)
        if local_name(element) in NOT_CONTENT or style.get("class") in FURNITURE:
            return True
        size = re.fullmatch(r"(\d+\.?\d*)pt", style.get("font-size", ""))
        is_hidden = style.get("display") in ("none", "false") or style.get("visibility") in ("collapse", "filter")
        if not is_hidden and not (size and float(size[1]) < SMALLEST_POINTS):
            return False
        if "".join(element.itertext()).strip():
            self.out.withhold(HIDDEN_CELLS if local_name(element).startswith("table") else HIDDEN_TEXT)
        return True

    def add_slides(self, slides: list[Element]) -> None:
        check_pages(len(slides))
        deck = Deck(self.out)
        for slide in slides:
            if deck.next_slide(hidden=self.style(slide).get("visibility") == "hidden"):
                for shape in slide:
                    if attributes(shape).get("class") == "title":
                        self.out.add("heading", self.inline(shape), level=1)
                        slide.remove(shape)
                self.add_blocks(slide)
                frames = slide.iterfind("{*}notes/{*}frame")
                deck.add_notes([self.inline(frame) for frame in frames if not self.is_dropped(frame)])
        deck.finish()

    def add_blocks(self, parent: Element, marker: str = "") -> None:
        for element in parent:
            name, style = local_name(element), self.style(element)
            if self.is_dropped(element):
                continue
            if name == "h" or (name == "p" and "Title" in (style.get("name"), style.get("parent-style-name"))):
                self.out.add("heading", self.inline(element), level=int(style.get("outline-level", "1")))
            elif name == "p" and (text := self.inline(element)).strip():
                kind: BlockKind = "code" if "Preformatted" in style.get("style-name", "") else "paragraph"
                self.out.add("list_item" if marker else kind, marker + text)
                marker = ""
            elif name == "list":
                for number, item in enumerate(element, 1):
                    self.add_blocks(item, f"{number}. " if style.get("style-name") in self.numbered else "• ")
            elif name == "table":
                if local_name(parent) == "spreadsheet":
                    add_sheet_name(style.get("name", ""), self.out)
                self.out.table(self.rows(element), has_header=element.find("{*}table-header-rows") is not None)
            else:
                self.add_blocks(element)

    def rows(self, table: Element) -> Iterator[list[Cell]]:
        columns = [
            self.style(column).get("visibility") not in ("collapse", "filter")
            for column in own(table, "table-column")
            for _ in range(repeats(column))
        ]
        count = 0
        last_row: dict[int, int] = {}  # That the latest cell of each column reaches.
        for number, row in enumerate(own(table, "table-row")):
            if not self.is_dropped(row):
                cells: list[Cell] = []
                for cell in row:
                    if local_name(cell) == "covered-table-cell":
                        places = range(len(cells), len(cells) + repeats(cell))
                        cells += [Merged.UP if last_row.get(place, -1) >= number else Merged.LEFT for place in places]
                    else:
                        last_row[len(cells)] = number + int(attributes(cell).get("number-rows-spanned", "1")) - 1
                        cells += [self.inline(cell)] * repeats(cell)
                shown = [text for place, text in enumerate(cells) if place >= len(columns) or columns[place]]
                if any(shown) and sum(map(bool, shown)) < sum(map(bool, cells)):
                    self.out.withhold(HIDDEN_CELLS)
                while shown and not shown[-1]:
                    shown.pop()
                check_cells(count := count + len(shown))
                yield shown

    def inline(self, element: Element) -> str:
        name, style = local_name(element), self.style(element)
        if name in ("s", "tab", "line-break"):
            return "\n" if name == "line-break" else " " * min(int(style.get("c", "1")), MOST_REPEATS)
        if name == "object" and b"<math" in (formula := self.objects.get(style.get("href", "").strip("./"), b"")):
            return f" {parse_xml(formula).findtext('.//{*}annotation') or ''} "
        text = (element.text or "") + "".join(
            ("" if self.is_dropped(child) else self.inline(child)) + (child.tail or "") for child in element
        )
        if name == "note":
            self.notes.append(
                f"[{len(self.notes) + 1}] {text.removeprefix(element.findtext('{*}note-citation') or '')}"
            )
            return f"[{len(self.notes)}]"
        if name == "span" and re.match("super|[1-9]", style.get("text-position", "")):
            return raised(text)
        if name == "a":
            return with_address(text, style.get("href", ""))
        if style.get("text-line-through-style", "none") != "none":
            text = struck(text)
        return f"{text}\n" if name in ("p", "h") else text


def own(table: Element, name: str) -> Iterator[Element]:
    """Rows and columns may lie in groups, and a cell may hold another table."""
    return (part for part in table.iter(f"{{*}}{name}") if next(part.iterancestors("{*}table")) is table)


def repeats(element: Element) -> int:
    return min(int(attributes(element).get("number-columns-repeated", "1")), MOST_REPEATS)
