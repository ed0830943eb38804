"""Web pages, and every format that reaches us as HTML: Markdown, notebooks, EPUB and what pandoc converts."""

import re
from collections.abc import Iterator

from lxml import etree

from retrieval.extraction import BlockKind
from retrieval.readers.builder import HIDDEN_TEXT, Builder
from retrieval.readers.characters import clean, raised, struck, with_address
from retrieval.readers.markup import Element
from retrieval.readers.merging import Cell, Merged
from retrieval.readers.source import Source
from retrieval.readers.styles import RAISED, STRUCK, hidden_elements, styled_elements
from retrieval.readers.translation import _

HEADINGS = {f"h{level}": level for level in range(1, 7)}
NOT_CONTENT = {
    *("head", "script", "style", "template", "noscript", "nav", "button", "select", "textarea", "dialog"),
    *("svg", "iframe", "object", "canvas", "audio", "video", "rp"),
}
BLOCKS = {
    *("html", "body", "main", "article", "section", "header", "footer", "aside", "div", "p", "blockquote", "address"),
    *("center", "form", "fieldset", "legend", "details", "summary", "figure", "figcaption", "caption", "hr", "pre"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tfoot", "tr", "td", "th", *HEADINGS),
}
FURNITURE_ROLES = ("navigation", "search", "banner", "contentinfo", "doc-backlink", "doc-pagebreak")


def read(source: Source, out: Builder) -> None:
    add_html(source.text(), out)


def add_html(markup: str, out: Builder) -> None:
    # Embedded pictures make attributes of many megabytes, hence huge_tree.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(clean(markup).encode() or b" ", parser)
    if root is None:
        return
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        out.warn(_("The end of this page was lost, because its tags are nested too deeply. Upload it as a PDF."))
    out.title = out.title or root.findtext("head/title") or ""
    page = Page(out, root)
    page.walk(root)
    page.flush()


class Page:
    def __init__(self, out: Builder, root: Element) -> None:
        self.out = out
        self.hidden = hidden_elements(root)
        self.raised = styled_elements(root, RAISED) | set(root.iter("sup"))
        self.struck = styled_elements(root, STRUCK) | set(root.iter("s", "del", "strike"))
        self.pending: list[str] = []
        self.marker = ""  # Of the list item whose first text is awaited.

    def flush(self, kind: BlockKind = "paragraph", level: int = 0) -> None:
        text, self.pending = "".join(self.pending).strip(), []
        if not text:
            return
        if self.marker:
            text = text if kind == "heading" and self.marker == "• " else self.marker + text
            kind, self.marker = "list_item" if kind == "paragraph" else kind, ""
        elif text.startswith("$$") and text.endswith("$$"):
            kind, level = "math", 0
        self.out.add(kind, text, level=level)

    def is_dropped(self, element: Element) -> bool:
        if element.tag in NOT_CONTENT or element.get("role") in FURNITURE_ROLES:
            return not is_tex_script(element)
        if element in self.hidden:
            if any(text.strip() for text in element.itertext()):
                self.out.withhold(HIDDEN_TEXT)
            return True
        return not {"katex-html", "headerlink", "footnote-back"}.isdisjoint(element.get("class", "").split())

    def walk(self, element: Element) -> None:
        tag = element.tag
        if self.is_dropped(element):
            return
        if tag not in BLOCKS and next(element.iterdescendants(*BLOCKS), None) is None:
            self.pending.append(self.inline(element))
            return
        self.flush()
        if tag in HEADINGS or is_bold_line(element):
            self.pending.append(self.inline(element))
            self.flush("heading", HEADINGS.get(tag, 6))
        elif tag == "pre":
            self.out.add("code", "".join(self.verbatim(element)))
        elif tag == "table" and not is_layout(element):
            self.table(element)
        elif element in self.struck:
            self.pending.append(self.inline(element))
            self.flush()
        else:
            self.children(element)

    def children(self, element: Element) -> None:
        start = element.get("start", "")
        number = int(start) if re.fullmatch(r"[0-9]{1,9}", start) else 1
        self.pending.append(flowed(element.text))
        for child in element:
            if child.tag == "li":
                self.flush()
                self.marker = f"{numeral(number, element.get('type'))}. " if element.tag == "ol" else "• "
                number += 1
            self.walk(child)
            if child.tag == "li":
                self.marker = ""
            self.pending.append(flowed(child.tail))
        self.flush()

    def inline(self, element: Element) -> str:
        tag = element.tag
        if tag == "br":
            return "\n"
        if tag == "img":
            description = element.get("alt", "")
            return f" {description} " if " " in description.strip() or "math" in element.get("class", "") else ""
        if is_tex_script(element):
            return f"${flowed(element.text)}$"
        if tag == "math" and (tex := element.get("alttext") or element.findtext(".//annotation")):
            return f"${flowed(tex)}$"
        parts = [flowed(element.text)]
        for position, child in enumerate(element):
            part = "" if self.is_dropped(child) else self.inline(child)
            if position == 1 and tag in ("msup", "mfrac"):
                part = raised(part) if tag == "msup" else f"/{part}"
            parts += [part, flowed(child.tail)]
        text = "".join(parts)
        if element in self.raised:
            return raised(text)
        if tag == "sub" and text[:1].isdigit() and text_before(element)[-1:].isdigit():
            return f"_{text}"  # 101 in base 2 is not 1012.
        if tag == "a":
            return with_address(text, element.get("href", ""))
        if element in self.struck:
            return struck(text)
        if "math" in element.get("class", "").split():
            return re.sub(r"^\\\((.*)\\\)$", r"$\1$", re.sub(r"^\\\[(.*)\\\]$", r"$$\1$$", text))
        return f" {text} " if tag in BLOCKS else text

    def verbatim(self, element: Element) -> Iterator[str]:
        yield "\n" if element.tag == "br" else element.text or ""
        for child in element:
            if not self.is_dropped(child):
                yield from self.verbatim(child)
            yield child.tail or ""

    def table(self, table: Element) -> None:
        for caption in table.iterfind("caption"):
            self.walk(caption)
        rows: list[list[Cell]] = []
        last_row: dict[int, int] = {}  # That the latest cell of each column reaches.
        visible = [
            row
            for row in table.xpath("tr|thead/tr|tbody/tr|tfoot/tr")
            if not self.is_dropped(row) and not self.is_dropped(row.getparent())
        ]
        for number, row in enumerate(visible):
            cells: list[Cell] = []
            for cell in [*row.iterchildren("td", "th"), None]:
                while last_row.get(len(cells), -1) >= number:
                    cells.append(Merged.UP)
                if cell is not None:
                    columns = range(len(cells), len(cells) + span(cell, "colspan"))
                    last_row |= dict.fromkeys(columns, number + span(cell, "rowspan") - 1)
                    cells += ["" if self.is_dropped(cell) else self.inline(cell), *[Merged.LEFT] * (len(columns) - 1)]
            rows.append(cells)
        self.out.table(rows, has_header=bool(visible) and visible[0].find("td") is None)


def flowed(text: str | None) -> str:
    return text.replace("\n", " ") if text else ""


def text_before(element: Element) -> str:
    previous = element.getprevious()
    return (element.getparent().text if previous is None else previous.tail or previous.text) or ""


def numeral(number: int, style: str | None) -> str:
    if style in ("a", "A") and 1 <= number <= 26:
        return chr(ord(style) + number - 1)
    if style in ("i", "I") and 1 <= number < 40:
        roman = "x" * (number // 10) + ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"][number % 10]
        return roman if style == "i" else roman.upper()
    return str(number)


def span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return max(1, int(value)) if re.fullmatch(r"[0-9]{1,2}", value) else 1


def is_tex_script(element: Element) -> bool:
    return element.tag == "script" and element.get("type", "").startswith("math/tex")


def is_layout(table: Element) -> bool:
    """Older pages, and code listings with line numbers, use a table only to place things."""
    return table.get("role") == "presentation" or bool(table.xpath("boolean(.//h1|.//h2|.//pre|.//td//table)"))


def is_bold_line(element: Element) -> bool:
    """Many authors make a heading by setting a short line in bold."""
    if element.tag != "p" or not len(element) or element.getparent().tag in ("li", "td"):
        return False
    text = "".join(element.itertext()).strip()
    if not 2 < len(text) < 80 or text.endswith((".", "!", ",")):
        return False
    return not element.xpath("boolean(.//text()[normalize-space()][not(ancestor::strong or ancestor::b)])")
