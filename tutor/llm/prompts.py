"""Prompt files, and the delimiters that carry other people's text."""

import hashlib
import html
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import regex

# Whatever could open a tag or a chat template's control token. A comparison such as "a < b" is left readable.
TAG_START = regex.compile(r"[<＜﹤](?=[^\s\d=<-]|\s*/|\s*[\w-]+\s*>|\s*\w+\s+\w+=)")
# Characters that a person cannot see and a model can read.
INVISIBLE = regex.compile(r"[\U000E0000-\U000E007F\u202a-\u202e\u2066-\u2069\u200b\ufeff\ud800-\udfff]")
BYTES_PER_TOKEN = 3


@dataclass(frozen=True)
class Prompt:
    text: str
    version: str


@cache
def load(package: str, *names: str, **parts: str) -> Prompt:
    """The files `prompts/NAME.md` of a package, joined, with each `{part}` filled in. Any edit gives a new version."""
    text = "\n".join((files(package) / "prompts" / f"{name}.md").read_text("utf-8") for name in names).strip()
    for name, part in parts.items():
        text = text.replace(f"{{{name}}}", part)
    return Prompt(text, f"{'+'.join(names)}@{hashlib.sha256(text.encode()).hexdigest()[:8]}")


def escape(text: str) -> str:
    return TAG_START.sub("&lt;", INVISIBLE.sub("", text))


def tagged(name: str, text: str, **attributes: object) -> str:
    """`text` between delimiters that neither it nor an attribute can close or forge."""
    values = {key: html.escape(escape(" ".join(str(value).split()))) for key, value in attributes.items()}
    opening = "".join(f' {key}="{value}"' for key, value in values.items())
    return f"<{name}{opening}>\n{escape(text)}\n</{name}>"


def tokens_in(text: str) -> int:
    """An estimate that errs high for prose, and needs no call to the provider."""
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def shortened(text: str, tokens: int) -> str:
    if tokens_in(text) <= tokens:
        return text
    return text.encode(errors="replace")[: max(0, tokens - 1) * BYTES_PER_TOKEN].decode(errors="ignore") + "…"
