"""Where a text may name a person. Nothing here knows who the members are."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import regex

from retrieval.index.terms import stop_words
from tutor.llm.masking import EMAIL

LETTER = r"[[\p{L}\p{M}]--\p{Han}]"
WORD = regex.compile(rf"(?V1){LETTER}+")
PROPER = rf"[[\p{{Lu}}\p{{Lo}}]--\p{{Han}}]{LETTER}*+"  # Some scripts have no capitals.
# Between the parts of "Okafor, Amara", "Tomás de la Peña", "Amara N. Okafor" or two cells of a row.
GAP = r"[\s,.'’_|-]{1,4}(?:(?:d[aeiu]|de[lnr]|d[ao]s|la|le|v[ao]n|al|el|bin|ibn)[ -]){0,2}"
PROPER_RUN = regex.compile(rf"(?V1)(?<!{LETTER})(?P<word>{PROPER})(?:(?P<gap>{GAP})(?P<word>{PROPER}))+")
TITLES = {"dr", "dra", "prof", "professor", "instructor", "lecturer", "teacher", "dean", "ta"}
ADDRESSING = {"mr", "mrs", "ms", "mx", "miss", "herr", "frau", "sr", "sra", "ask", "email", "contact", "tell"}
AFTER_TITLE = regex.compile(rf"(?V1)\b(?i:{'|'.join(sorted(TITLES))})[.:]?\s+({PROPER})")
CHINESE_NAME = regex.compile(r"(?<!\p{Han})\p{Han}{2,4}(?!\p{Han})")
TYPED = regex.compile(r"(?s)<(question|earlier|reply)\b.*?</\1>")
PUNCTUATION = '.,;:!?()*"“”'

Pair = tuple[str, str]


@dataclass(frozen=True)
class Mentions:
    """All in lower case."""

    pairs: frozenset[Pair]  # Two words that may be of one name. A word that is a name by itself is there twice.
    addresses: frozenset[str]
    prose: frozenset[str]  # Words that the course itself writes in lower case.


@cache
def everyday_words() -> frozenset[str]:
    lines = (files("tutor.llm") / "everyday_names.txt").read_text("utf-8").splitlines()
    listed = {word for line in lines if not line.startswith("#") for word in line.split()}
    return stop_words("en") | TITLES | ADDRESSING | listed


def mentions_in(text: str, documents: str) -> Mentions:
    pairs = {(word.lower(),) * 2 for word in (*AFTER_TITLE.findall(text), *CHINESE_NAME.findall(text))}
    course_text = TYPED.sub("", documents)
    for run in PROPER_RUN.finditer(text):
        words = [word for word in run.captures("word") if len(word) > 1 and word.lower() not in TITLES]
        pairs.update(pairs_in(words, apart=1))
        if not "".join(run.captures("gap")).strip():
            pairs.update(pairs_in(words, apart=2))  # Around a middle name.
    prose = {word.strip(PUNCTUATION) for word in set(course_text.replace("\0", " ").split()) if word.islower()}
    # A member who calls themselves "Final Exam" must not take the final exam out of their class's prompts.
    phrases = {pair for pair in pairs if prose.issuperset(pair) and " ".join(pair) in course_text}
    addresses = (found.lower() for word in text.split() if "@" in word for found in EMAIL.findall(word))
    return Mentions(frozenset(pairs - phrases), frozenset(addresses), frozenset(prose))


def pairs_in(words: list[str], apart: int) -> set[Pair]:
    lower, common = [word.lower() for word in words], stop_words("en")
    pairs = zip(lower, lower[apart:], strict=False)
    return {pair for pair in pairs if pair[0] != pair[1] and not common.issuperset(pair)}
