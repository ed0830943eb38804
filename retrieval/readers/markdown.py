"""Markdown, R Markdown and Quarto."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from retrieval.readers.builder import Builder
from retrieval.readers.characters import clean
from retrieval.readers.html import BLOCKS, NOT_CONTENT, add_html
from retrieval.readers.source import Source

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
INLINE_TAGS = "a abbr b br cite code del em font i img ins kbd mark q s small span strike strong sub sup tt u var"
# Prose says "<name>", "List<String>" or "the <script> element" more often than it embeds such a tag.
TAGS = BLOCKS | frozenset(INLINE_TAGS.split())
COMPARISON = re.compile(r"<\w+ (?!hidden|open)[^=/<>]*\w[^=/<>]*>")  # As in "a<b and c>d".
UNRENDERED_DIV = re.compile(r"\.(?:content-)?hidden\b(?!.*when-format)")


def read(source: Source, out: Builder) -> None:
    text = source.text()
    if front := FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := re.search(r"^title:(.+)", front[1], re.MULTILINE):
            out.title = title[1].strip(" \"'")
            if f"# {out.title}\n" not in text:
                out.add("heading", out.title, level=1)
        for detail in re.findall(r"^(?:subtitle|author|date|due):[ \"']*(\w.*)", front[1], re.MULTILINE):
            out.add("paragraph", detail.rstrip(" \"'"))
    add_markdown(text, out)


def add_markdown(text: str, out: Builder) -> None:
    add_html(PARSER.render(clean(text)), out)


def render_tag(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    name = re.match(r"\s*</?([A-Za-z][\w:-]*)", token.content)
    if not name or (name[1].lower() in TAGS and not COMPARISON.fullmatch(token.content)):
        return token.content
    is_closed = f"</{name[1]}>" in token.content
    return token.content if token.block and (is_closed or name[1] in NOT_CONTENT) else escape(token.content)


def render_math(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    formula = escape(f"{token.markup}{token.content.strip()}{token.markup}")
    return f"<p>{formula}</p>" if token.block else formula


def render_fence(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """R Markdown keeps set-up code, and often solutions, in chunks that its output leaves out."""
    token = tokens[index]
    options = token.info + "".join(re.findall(r"(?m)^#\|.*", token.content))
    switched_off = set(re.findall(r"\b(include|echo|eval)\s*[=:]\s*[Ff]", options))
    is_left_out = "include" in switched_off or {"echo", "eval"} <= switched_off
    if is_left_out and re.search(r"\bsetup\b", options):  # Nearly every file has one, and it holds no secret.
        return ""
    return f"<pre{' hidden' if is_left_out else ''}>{escape(token.content)}</pre>"


def render_div(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    return "</div>" if token.nesting < 0 else f"<div{' hidden' if UNRENDERED_DIV.search(token.info) else ''}>"


def render_emphasis(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """Markdown takes the stars of 2*3*4 for emphasis, which would leave 234."""
    if index and re.search(r"[A-Za-z0-9)]\Z", tokens[index - 1].content[-1:]) and tokens[index + 1].type == "text":
        tokens[index + 1].content = "{0}{1}{0}".format(tokens[index].markup, tokens[index + 1].content)
    return f"<{tokens[index].tag}>"


def render_footnote(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    label = escape(f"[{tokens[index].meta['label']}]")
    if tokens[index].type == "footnote_ref":
        return label
    tokens[index + 1].hidden = tokens[index + 1].type == "paragraph_open"  # The note goes on after its label.
    return f"<p>{label} "


PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
PARSER.use(
    dollarmath_plugin,
    allow_labels=False,
    allow_blank_lines=False,
    allow_space=False,
    allow_digits=False,
    double_inline=True,
)
PARSER.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
PARSER.use(container_plugin, "div", validate=lambda *_: True, render=render_div)
for rule in ("em_open", "strong_open"):
    PARSER.add_render_rule(rule, render_emphasis)
for rule in ("html_inline", "html_block"):
    PARSER.add_render_rule(rule, render_tag)
for rule in ("math_inline", "math_inline_double", "math_block"):
    PARSER.add_render_rule(rule, render_math)
PARSER.add_render_rule("fence", render_fence)
PARSER.add_render_rule("footnote_ref", render_footnote)
PARSER.add_render_rule("footnote_reference_open", render_footnote)
PARSER.add_render_rule("footnote_reference_close", lambda *_: "")
