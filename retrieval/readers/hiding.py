"""Which parts of a page its reader cannot see. Such text is a way to slip instructions past the uploader."""

import re

from lxml import etree

SMALLEST_POINTS = 2.5
HIDING = re.compile(
    r"(?:^|;)(?:display:none|visibility:hidden|opacity:0(?:\.0+)?|color:transparent|(?:left|text-indent):-\d{4,}px"
    r"|font-size:(?:0(?:\.0\d*)?[a-z%]*|[012](?:\.\d+)?p[xt]))(?:!important)?(?:;|$)"
)
WHITE = re.compile(r"(?:^|;)color:(?:white|#fff|#ffffff|rgb\(255,255,255\))(?:!important)?(?:;|$)")
SIMPLE_SELECTOR = re.compile(r"[.#][\w-]+")


def hidden_elements(root: etree._Element) -> set[etree._Element]:
    sheets = "".join(style.text or "" for style in root.iter("style"))
    # A script may reveal what a style sheet hides, as tabs and slide shows do.
    selectors = set() if root.find(".//script") is not None else hiding_selectors(sheets)
    may_be_dark = "background" in sheets or root.find(".//link") is not None
    hidden = set()
    for element in root.xpath("//body//*[@style or @hidden or @class or @id or @color]"):
        style = "".join(element.get("style", "").lower().split()) + f";color:{element.get('color', '').lower()}"
        names = {f".{name}" for name in element.get("class", "").split()} | {f"#{element.get('id')}"}
        is_white = WHITE.search(style) and not may_be_dark and not has_backdrop(element)
        if element.get("hidden") is not None or HIDING.search(style) or names & selectors or is_white:
            hidden.add(element)
    return hidden


def hiding_selectors(sheets: str) -> set[str]:
    """Only plain class and id rules outside @media blocks are understood."""
    selectors: set[str] = set()
    opened: list[str] = []
    previous = ""
    for token in re.split(r"([{}])", "".join(sheets.split())):
        if token == "{":
            opened.append(previous.rpartition("*/")[2])
        elif token == "}" and opened:
            names = opened.pop().split(",")
            if not opened and HIDING.search(previous.lower()):
                selectors.update(filter(SIMPLE_SELECTOR.fullmatch, names))
        previous = token
    return selectors


def has_backdrop(element: etree._Element) -> bool:
    return any(
        "background" in holder.get("style", "") or holder.get("bgcolor") or holder.get("background")
        for holder in (element, *element.iterancestors())
    )
