"""What the tutor understands and says without a model, in the languages of phrases.toml and replies.toml."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import regex

from retrieval.index.languages import language_of

REFUSAL = "I don't have that information."
LONGEST_REMARK = 120
FEW_WORDS, LOOKED_BACK = 3, 5
# A few signs are whole remarks. Any other, such as "%", may be the subject of a question.
WORD = regex.compile(r"[\p{L}\p{M}\p{N}']+|[👍👌🙏]|^\?+$")
# A heading that is filled in at the end may bring a stop of its own.
SECOND_STOP = regex.compile(r"(?<=\p{Sentence_Terminal}\**) ?\p{Sentence_Terminal}$")
PLAINLY_ENGLISH = regex.compile(r"(?i)\b(?:the|what|when|who|how|why|where|which|does|you|my|can|about)\b")


@cache
def phrasebook() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__name__) / "phrases.toml").read_text("utf-8"))


@cache
def replies() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__name__) / "replies.toml").read_text("utf-8"))


def say(reply: str, language: str, **values: object) -> str:
    versions = replies()[reply]
    return SECOND_STOP.sub("", versions.get(language, versions["en"]).format(**values))


def is_said(reply: str, text: str) -> bool:
    """Whether the text holds this reply, in any language."""
    return any(version in text for version in replies()[reply].values())


def language_in(text: str, earlier: Sequence[str] = ()) -> str:
    """A message too short to tell, such as "42" or "ok", is in the language of the questions before it."""
    for said in (text, *reversed(earlier[-LOOKED_BACK:])):
        if PLAINLY_ENGLISH.search(said):
            return "en"
        language = found_in(said, "asking") or language_of(said)
        if language != "en" or len(regex.findall(r"\p{L}{2,}", said)) > FEW_WORDS:
            return language
    return "en"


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
    words = " ".join(WORD.findall(normal(text)))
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


def is_rework(text: str) -> bool:
    return bool(made_of(text, "rework", "thanks"))
