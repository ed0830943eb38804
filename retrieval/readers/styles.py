"""What styles do to a page: above all, which parts they hide. Such text can slip instructions past the uploader."""

import re

from lxml import etree

SMALLEST_POINTS = 2.5
HIDING = re.compile(
    r"(?:^|;)(?:display:none|visibility:hidden|opacity:0(?:\.0+)?|color:transparent|(?:left|text-indent):-\d{4,}px"
    r"|font-size:(?:0(?:\.0\d*)?[a-z%]*|[012](?:\.\d+)?p[xt]))(?:!important)?(?:;|$)"
)
WHITE = re.compile(r"(?:^|;)color:(?:white|#fff|#ffffff|rgb\(255,255,255\))(?:!important)?(?:;|$)")
RAISED = re.compile("vertical-align:super")
STRUCK = re.compile("text-decoration[^;]*line-through")
SIMPLE_SELECTOR = re.compile(r"[.#][\w-]+")


def hidden_elements(root: etree._Element) -> set[etree._Element]:
    sheets = style_sheets(root)
    # A script may reveal what a style sheet hides, as tabs and slide shows do.
    selectors = set() if root.find(".//script") is not None else selectors_with(HIDING, sheets)
    may_be_dark = "background" in sheets or root.find(".//link") is not None
    hidden = set()
    for element in root.xpath("//body//*[@style or @hidden or @class or @id or @color]"):
        style = own_style(element) + f";color:{element.get('color', '').lower()}"
        is_white = WHITE.search(style) and not may_be_dark and not has_backdrop(element)
        if element.get("hidden") is not None or HIDING.search(style) or selectors_of(element) & selectors or is_white:
            hidden.add(element)
    return hidden


def styled_elements(root: etree._Element, rule: re.Pattern[str]) -> set[etree._Element]:
    selectors = selectors_with(rule, style_sheets(root))
    candidates = root.xpath("//body//*[@style or @class]")
    return {element for element in candidates if rule.search(own_style(element)) or selectors_of(element) & selectors}


def style_sheets(root: etree._Element) -> str:
    return "".join(style.text or "" for style in root.iter("style"))


def own_style(element: etree._Element) -> str:
    return "".join(element.get("style", "").lower().split())


def selectors_of(element: etree._Element) -> set[str]:
    return {f".{name}" for name in element.get("class", "").split()} | {f"#{element.get('id')}"}


def selectors_with(rule: re.Pattern[str], sheets: str) -> set[str]:
    """Only plain class and id rules outside @media blocks are understood."""
    selectors: set[str] = set()
    opened: list[str] = []
    previous = ""
    for token in re.split(r"([{}])", "".join(sheets.split())):
        if token == "{":
            opened.append(previous.rpartition("*/")[2])
        elif token == "}" and opened:
            names = opened.pop().split(",")
            if not opened and rule.search(previous.lower()):
                selectors.update(filter(SIMPLE_SELECTOR.fullmatch, names))
        previous = token
    return selectors


def has_backdrop(element: etree._Element) -> bool:
    return any(
        "background" in holder.get("style", "") or holder.get("bgcolor") or holder.get("background")
        for holder in (element, *element.iterancestors())
    )
