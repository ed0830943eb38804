"""Finds the sentences that say what a term means. English wording, glossaries, and terms that head a section."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from retrieval.index.terms import stop_words
from tutor.teaching.statements import Statement
from tutor.teaching.wording import gist

SHORTEST, BARE, LONGEST = 35, 60, 340
LONGEST_TERM = 4
WORD = r"\p{L}[\p{L}\p{M}\d'’-]*+"
ASIDE = r"(?: \((?P<aside>[^()]{1,40})\))?"
BULLET = regex.compile(r"^(?:[-*•\p{So}]|\d+\.) ")
SUBJECT = rf"^(?:(?:An?|The) )?(?P<term>{WORD}(?: {WORD}){{0,3}}?){ASIDE}"
NAMED = rf"(?:(?:an?|the|its) )?[“\"]?(?P<term>{WORD}(?: {WORD}){{0,3}}?)[”\"]?{ASIDE}"
GLOSSARY = regex.compile(rf"^(?P<term>{WORD}(?: {WORD}){{0,3}}){ASIDE} ?: \p{{Ll}}")
NAMING = regex.compile(
    rf"(?<!also |so-|sometimes |often |been )\b(?:called|known as|termed|referred to as) {NAMED}"
    r"(?=[.,;:]| (?:instead|that|which|because|if|when)\b)"
)
DEFINING = regex.compile(
    rf"{SUBJECT}(?: of an? {WORD}|, (?:written|denoted) \S+,)? "
    r"(?:(?:is|are) (?:an?|the|any) (?!example|important|very|same|best|most|only|first|result|\w+ example)"
    r"|(?:is|are) defined as |refers? to |(?<=, )means that |(?:happens|occurs) when )"
)
QUALITY = regex.compile(rf"^An? {WORD}(?: {WORD})? is (?P<term>{WORD}) (?:if|when) ")
# "A hash function turns…", "Binary search finds…". Often no definition, so only for a document that has few.
DOING = regex.compile(
    rf"^(?:An? |(?!The |An? ))(?P<term>{WORD}(?<![^siu]s) {WORD}(?<![^siu]s)) "
    r"(?!is|was|has|does|as|thus)\p{Ll}+[^siu]s "
)
# Each pattern, and how sure it is that its term is one. Below `SURE`, the document must use the term again.
PATTERNS = [(GLOSSARY, 4), (DEFINING, 2), (NAMING, 3), (QUALITY, 2)]
SURE = 3
PLENTY = 10

# Such a sentence makes no sense by itself.
LEANS = regex.compile(
    r"""(?x) ^\W*(?:It|Its|This|That|These|Those|They|Their|He|She|His|Her|Such|Then|So|Thus|Hence|Otherwise|However|But
        |And|Also|Instead|Here|There|Both|Another|Other|Therefore|Similarly|Finally|Now|In\ (?:this|these|contrast)
        |For\ (?:example|instance)|The\ (?:other|latter|former|second|third|last))\b
      | \b(?:[Tt]his|[Tt]hese)\b"""
)
NEEDS_THE_PAGE = regex.compile(
    r"(?i)\b(?:fig(?:ure|\.)|table\ \d|above\W*$|below\W*$|credit|following|as\ follows|chapter|exercise)"
    r"|https?:|\(\)|\[link|_{2}|@"
)
FOLLOWS_A_SUBJECT = regex.compile(r"(?: \([^()]+\))?(?:,| (?:\p{L}+s|can|may|are|ist|es|est|sind|son|sont)\b)")
EVERYDAY = frozenset(
    """answer aim advantage approach case class course difference disadvantage drawback effect exam example fact first
    following general goal good idea input important introduction key last lecture main many next new note one
    output overview point problem process purpose question reason result second several simple simplest solution step
    student summary task term thing third three time two use way""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Definition:
    statement: Statement
    term: str
    aside: str  # In brackets after the term, such as its abbreviation.
    certainty: int

    @property
    def text(self) -> str:
        return flat(self.statement.text)

    @property
    def is_quality(self) -> bool:
        return bool(QUALITY.search(self.text))


def flat(text: str) -> str:
    """On one line, with no bullet, and with a full stop where a formula was announced."""
    text = BULLET.sub("", " ".join(text.split())).replace(" : ", ": ")
    return regex.sub(r":$", ".", regex.sub(r" [^\w\s]$", "", text))


def definitions_in(statements: Sequence[Statement]) -> list[Definition]:
    """The best one of each term, and one of each sentence, in the document's order."""
    uses = phrase_counts(statements)
    best: dict[str, Definition] = {}
    for before, statement, after in zip([None, *statements], statements, [*statements[1:], None], strict=False):
        for found in candidates(statement):
            key = gist(found.term)
            used = uses[key] >= 2 or found.certainty >= SURE or key in gist(statement.heading)
            used |= bool(regex.match(rf"{regex.escape(found.term)}, (?:written|denoted) ", found.text))
            used |= not found.certainty and statement.opens_block and found.text.startswith(("A ", "An "))
            whole = standing_alone(found, before, after) if used and is_term(found.term) else None
            if whole:
                if key not in best or whole.certainty > best[key].certainty:
                    best[key] = whole
                break
    sure = [definition for definition in best.values() if definition.certainty]
    return sorted(sure if len(sure) >= PLENTY else best.values(), key=lambda definition: definition.statement.start)


def candidates(statement: Statement) -> Iterator[Definition]:
    text = flat(statement.text)
    for pattern, certainty in PATTERNS:
        if (found := pattern.search(text)) and (pattern is not GLOSSARY or is_glossary(statement)):
            yield Definition(statement, found["term"], found.groupdict().get("aside") or "", certainty)
    term = regex.sub(r"^[\d.]+ ", "", statement.heading)
    # A capital may be followed by a short word: an article, or "With".
    opening = regex.match(rf"(?i)(?:\p{{L}}{{1,4}} )?(?P<term>{regex.escape(term)}){ASIDE}", text) if term else None
    if opening and statement.opens_block and FOLLOWS_A_SUBJECT.match(text, opening.end()):
        yield Definition(statement, opening["term"], opening["aside"] or "", 1)
    if found := DOING.match(text):
        yield Definition(statement, found["term"], "", 0)


def is_glossary(statement: Statement) -> bool:
    titled = regex.search(r"(?i)glossar|terms|vocabulary|definitions", statement.heading)
    return statement.opens_block and bool(titled)


def is_term(term: str) -> bool:
    words = term.casefold().split()
    if len(term) < 3 or len(words) > LONGEST_TERM or gist(term) in EVERYDAY:
        return False
    inner = {word for word in words[1:-1] if word != "of"}
    is_filler = {words[0], words[-1], *inner} & stop_words("en") and not regex.search(r"\b\p{Lu} ", term)
    return not is_filler and words[0] not in EVERYDAY - {"key", "time"} and not words[0].endswith("ly")


def standing_alone(found: Definition, before: Statement | None, after: Statement | None) -> Definition | None:
    """A "This is called…" is kept with the sentence before it, and a bare opening with the one after."""
    statement = found.statement
    if LEANS.search(found.text):
        is_naming = found.certainty == SURE and regex.match(r"Th(?:is|ese)\b", found.text)
        if not (is_naming and before and not statement.opens_block and not LEANS.search(before.text)):
            return None
        found = replace(found, statement=before.joined(statement), certainty=1)
    elif len(found.text) < BARE and after and not after.opens_block and after.text.startswith(("It ", "They ")):
        found = replace(found, statement=statement.joined(after))
    if statement.text.endswith(":") and not (DEFINING.search(found.text) and len(found.text) > BARE):
        return None
    text = found.text
    is_whole = found.certainty > SURE or (text[-1] in ".。" and not text[0].islower())
    is_balanced = text.count("(") == text.count(")") and text.count("$") % 2 == 0
    fits = SHORTEST <= len(text) <= LONGEST and len(text.split()) - len(found.term.split()) >= 6
    return found if is_whole and is_balanced and fits and not NEEDS_THE_PAGE.search(text) else None


def phrase_counts(statements: Sequence[Statement]) -> Counter[str]:
    """In how many sentences each run of words occurs."""
    counts: Counter[str] = Counter()
    for statement in statements:
        words = regex.findall(r"\w+", gist(statement.text))
        runs = range(1, LONGEST_TERM + 1)
        counts.update({" ".join(words[at : at + length]) for length in runs for at in range(len(words) - length + 1)})
    return counts
