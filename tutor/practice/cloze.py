"""Cards with a gap where a defined term stood. They need no model."""

from collections.abc import Sequence

import regex

from tutor.practice.drafts import Draft
from tutor.practice.models import BLANK, ItemKind
from tutor.teaching.definitions import Definition, definitions_in
from tutor.teaching.statements import Statement
from tutor.teaching.wording import gist, mentions

WRONG_OPTIONS = 3
FEWEST_WRONG_OPTIONS = 2
NEARBY = 12


def cloze_drafts(statements: Sequence[Statement]) -> list[Draft]:
    definitions = definitions_in(statements)
    drafts = []
    for at, definition in enumerate(definitions):
        prompt = with_gap(definition)
        if not gives_away(prompt, definition.term):
            also = [definition.aside] if is_abbreviation(definition) else []
            wrong = wrong_options(definition, definitions[max(0, at - NEARBY) : at + NEARBY])
            drafts.append(
                Draft(ItemKind.CLOZE, definition.statement, prompt, capitalised(definition.term), wrong, also)
            )
    return drafts


def with_gap(definition: Definition) -> str:
    """Every mention goes, and with it the brackets after the term and the clue in "an"."""
    aside = rf"(?: \({regex.escape(definition.aside)}\))?" if definition.aside else ""
    stem = regex.escape(definition.term.removesuffix("s"))
    text = regex.sub(rf"(?i)(?<![\w-]){stem}(?:e?s)?(?![\w-]){aside}", BLANK, definition.text)
    return regex.sub(rf"\b([Aa])n? (?={BLANK})", r"\1(n) ", text)


def gives_away(prompt: str, term: str) -> bool:
    """Whether every word of the term, or one much like it, is still there to be read."""
    shown = gist(prompt)
    return BLANK not in prompt or all(
        regex.search(rf"\b{regex.escape(word[:7])}", shown) for word in gist(term).split()
    )


def is_abbreviation(definition: Definition) -> bool:
    return bool(regex.fullmatch(r"\p{L}*\p{Lu}{2}\w*", definition.aside))


def wrong_options(definition: Definition, nearby: Sequence[Definition]) -> list[str]:
    """Only terms of the same document, so that a card never shows words of one that is closed to its reader."""
    term = definition.term

    def could_be_right(other: Definition) -> bool:
        return mentions(other.text, term) or mentions(definition.text, other.term)

    def unlikeness(other: Definition) -> tuple[bool, bool, int]:
        shares_a_word = set(gist(term).split()) & set(gist(other.term).split()) or term[-4:] == other.term[-4:]
        distance = abs(other.statement.start - definition.statement.start)
        return is_plural(other.term) != is_plural(term), not shares_a_word, distance

    # Grammar alone would tell an adjective from the nouns beside it.
    alike = (other for other in nearby if other.is_quality == definition.is_quality)
    others = sorted((other for other in alike if not could_be_right(other)), key=unlikeness)[:WRONG_OPTIONS]
    return [capitalised(other.term) for other in others] if len(others) >= FEWEST_WRONG_OPTIONS else []


def is_plural(term: str) -> bool:
    return bool(regex.search(r"[^siu]s$", term))


def capitalised(term: str) -> str:
    """All options alike, but "pH" and "mRNA" as they are."""
    return term[0].upper() + term[1:] if term.split()[0].islower() else term
