"""What the tutor understands and says without a model, in the languages of phrases.toml."""

import tomllib
from functools import cache
from importlib.resources import files

import regex

from retrieval.index.languages import language_of

REFUSAL = "I don't have that information."
LONGEST_REMARK = 120
PLAINLY_ENGLISH = regex.compile(r"(?i)\b(?:the|what|when|who|how|why|where|which|does|you|my|can|about)\b")


@cache
def phrasebook() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("tutor.chat") / "phrases.toml").read_text("utf-8"))


def say(phrase: str, language: str) -> str:
    return phrasebook().get(language, phrasebook()["en"])[phrase]


def language_in(text: str) -> str:
    return "en" if PLAINLY_ENGLISH.search(text) else language_of(text)


def normal(text: str) -> str:
    return " ".join(regex.sub(r"[\u064b-\u0652]", "", text).replace("’", "'").lower().split())


@cache
def pattern(language: str, kind: str) -> regex.Pattern[str]:
    return regex.compile(phrasebook()[language][kind])


@cache
def any_of(kinds: tuple[str, ...]) -> regex.Pattern[str]:
    """One phrase of these kinds, in any language, and the space after it."""
    phrases = "|".join(entries[kind] for entries in phrasebook().values() for kind in kinds)
    return regex.compile(rf"(?:{phrases}) ?")


def found_in(text: str, kind: str) -> str | None:
    """The language in which the text holds a phrase of this kind."""
    text = normal(text)
    return next((language for language in phrasebook() if pattern(language, kind).search(text)), None)


def made_of(text: str, kind: str, *others: str) -> str | None:
    """The language of a short text that has a phrase of this kind, and otherwise only filler and the other kinds."""
    if len(text) > LONGEST_REMARK:
        return None
    words = " ".join(regex.findall(r"[\p{L}\p{M}\p{N}']+", normal(text)))
    phrase, reached = any_of((kind, *others, "filler")), {0}
    # Every way to cut it into phrases, a position at a time: one pattern that repeats would backtrack for ever.
    cuts = [gap.end() for gap in regex.finditer(r" |\p{Han}(?! )|$", words)]
    for cut in cuts:
        if any(phrase.fullmatch(words[start:cut]) for start in reached):
            reached.add(cut)
    if not words or len(words) not in reached:
        return None
    spans = [words[start:cut].strip() for start in sorted(reached) for cut in reached if cut > start]
    return next((name for name in phrasebook() if any(map(pattern(name, kind).fullmatch, spans))), None)
