"""When two answers, options or questions say the same thing."""

import unicodedata
from fractions import Fraction

import regex

from retrieval.index.terms import ACCENTS

ARTICLE = regex.compile(r"^(?:a|an|the) (?=\w)")
# Signs such as + and < are kept, since in a formula they are the whole difference.
NOISE = regex.compile(r"""[$`"“”'’]|[.?,;:。]+$|(?<=\p{L}{3})!+$""")
BETWEEN_WORDS = regex.compile(r"(?<=\p{L}{2})[-‐–](?=\p{L}{2})")
PLURAL = regex.compile(r"(?<=\p{L}{2})(?:ies|(?<=[sxz]|[cs]h)es?|(?<![siu])s)\b")
NUMBER = regex.compile(r"-?\d{1,15}(?:\.\d{1,15}|/[1-9]\d{0,14})?")


def gist(text: str) -> str:
    """Without case, accents, spacing, article or plural; and a number by its value."""
    text = ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    text = ARTICLE.sub("", " ".join(BETWEEN_WORDS.sub(" ", NOISE.sub("", text.strip())).split()))
    if NUMBER.fullmatch(text):
        return str(Fraction(text))
    text = PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", text)
    return regex.sub(r" ?([^\w ]) ?", r"\1", text)


def mentions(text: str, phrase: str) -> bool:
    return bool(regex.search(rf"(?<!\w){regex.escape(gist(phrase))}(?!\w)", gist(text)))
