"""Markdown to HTML. Text from a model or a document reaches a page only through `sanitised`."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

import nh3
import regex
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from tutor.chat.links import ANY_LINK, address_of, identity, trimmed

LONGEST_FORMULA = 2000
BRACKETED_MATH = regex.compile(r"\\\((?P<math_inline>.{1,2000}?)\\\)|\\\[(?P<math_block>.{1,2000}?)\\\]", regex.DOTALL)
MARKERS = regex.compile(r"(?<!\S)(?:\[(\d{1,3})\])+")
# Browsers put no space around a function's name, so "n log n" would read "nlogn".
FUNCTION_NAME = regex.compile(r"<mi>(log|ln|lg|exp|det|gcd|(?:arc)?(?:sin|cos|tan)h?|sec|csc|cot)</mi>")
SPACED_NAME = r'<mo lspace="0.17em" rspace="0.17em">\1</mo>'
MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "msubsup", "mfrac", "msqrt", "mroot"),
    *("mover", "munder", "munderover", "mtable", "mtr", "mtd", "mstyle", "mpadded", "menclose"),
}
MATH_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}
TEXT_TAGS = {
    *("p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "span", "div", "blockquote", "ul", "ol", "li"),
    *("h3", "table", "thead", "tbody", "tr", "th", "td"),
}
ATTRIBUTES = {
    **dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES),
    "mo": MATH_ATTRIBUTES | {"lspace", "rspace"},
    "mspace": {"width"},
    "mtd": {"columnalign"},
    "a": {"href", "class", "aria-label", "target"},
    "ol": {"start"},
    "span": {"class", "tabindex"},
    "div": {"class", "tabindex"},
    "pre": {"tabindex"},
}
CLEANER = nh3.Cleaner(tags=TEXT_TAGS | MATH_TAGS, attributes=ATTRIBUTES, url_schemes={"http", "https", "mailto"})

Env = dict[str, Any]


def render(markdown: str, links: Collection[str] = (), markers: Mapping[int, str] | None = None) -> SafeString:
    """Only `links` become links, and only the numbers in `markers` become the HTML that it has for them."""
    return sanitised(parser.render(markdown, {"links": links, "markers": markers or {}}))


def with_formulas(text: str) -> SafeString:
    """A document's own text, in which only formulas are typeset."""
    return sanitised(formula_parser.renderInline(text))


def sanitised(html: str) -> SafeString:
    return mark_safe(CLEANER.clean(html))


@lru_cache(maxsize=1000)
def typeset(tex: str, display: str) -> str:
    try:
        # The converter passes tags in \text through, and those must not become links.
        mathml = nh3.clean(convert(tex[:LONGEST_FORMULA], display=display), MATH_TAGS, attributes=ATTRIBUTES)
    except Exception:  # It has no base class for its errors, and raises built-in ones too.
        mathml = ""
    if not mathml or len(tex) > LONGEST_FORMULA:
        return format_html("<code>{}</code>", tex)
    mathml = FUNCTION_NAME.sub(SPACED_NAME, mathml)
    return f'<span class="formula" tabindex="0">{mathml}</span>' if display == "block" else mathml


def bracketed_math(state: StateInline, silent: bool) -> bool:
    found = BRACKETED_MATH.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.push(found.lastgroup, "", 0).content = found[found.lastgroup]
    state.pos = found.end() if found else state.pos
    return bool(found)


def marker(state: StateInline, silent: bool) -> bool:
    found = MARKERS.match(state.src, state.pos, state.posMax)
    numbers = [int(number) for number in found.captures(1)] if found else []
    if not found or not all(number in state.env["markers"] for number in numbers):
        return False
    if not silent:
        state.pending = state.pending.rstrip(" ")
        state.push("markers", "", 0).content = "".join(state.env["markers"][number] for number in numbers)
    state.pos = found.end()
    return True


def anchor(link: str, env: Env) -> str:
    address = address_of(link) if ANY_LINK.fullmatch(link) and identity(link) in env["links"] else None
    return format_html('<a href="{}" target="_blank">', address) if address else ""


def linked(text: str, env: Env) -> str:
    html, done = "", 0
    for found in ANY_LINK.finditer(text) if env["links"] and not env.get("in_link") else ():
        if opening := anchor(link := trimmed(found[0]), env):
            html += f"{escape(text[done : found.start()])}{opening}{escape(link)}</a>"
            done = found.start() + len(link)
    return html + escape(text[done:])


def link_open(token: Token, env: Env) -> str:
    opening = anchor(str(token.attrs["href"]), env)
    env["in_link"] = bool(opening)
    return opening


def code_block(token: Token, env: Env) -> str:
    try:
        lexer = get_lexer_by_name(token.info.strip())
        code = highlight(token.content, lexer, HtmlFormatter(nowrap=True))
    except ClassNotFound:
        code = escape(token.content)
    return f'<pre tabindex="0"><code>{code}</code></pre>'


RENDERERS = {
    "text": lambda token, env: linked(token.content, env) if "links" in env else escape(token.content),
    "link_open": link_open,
    "link_close": lambda token, env: "</a>" if env.pop("in_link", False) else "",
    "markers": lambda token, env: token.content,
    "fence": code_block,
    "code_block": code_block,
    "math_inline": lambda token, env: typeset(token.content, "inline"),
    "math_inline_double": lambda token, env: typeset(token.content, "block"),
    "math_block": lambda token, env: typeset(token.content, "block"),
    "heading_open": lambda token, env: "<h3>",
    "heading_close": lambda token, env: "</h3>",
    "table_open": lambda token, env: '<div class="table" tabindex="0"><table>',
    "table_close": lambda token, env: "</table></div>",
}


def with_math(markdown: MarkdownIt) -> MarkdownIt:
    def rule(renderer: object, tokens: Sequence[Token], at: int, options: object, env: Env) -> str:
        return RENDERERS[tokens[at].type](tokens[at], env)

    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_labels=False, double_inline=True)
    markdown.inline.ruler.before("escape", "bracketed_math", bracketed_math)
    for name in RENDERERS:
        markdown.add_render_rule(name, rule)
    return markdown


formula_parser = with_math(MarkdownIt("zero"))
parser = with_math(MarkdownIt("js-default").disable(["image", "reference", "autolink"]))
parser.inline.ruler.before("link", "marker", marker)
