"""Questions that a few passages cannot answer: "summarise lecture 3", "list every week's topic"."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from retrieval.index.api import Hit, Ranking, passages_of
from retrieval.index.terms import words
from tutor.chat.shelves import Shelf, Volume
from tutor.chat.sources import within
from tutor.phrases import say

SUMMARY = regex.compile(
    r"""(?ix) \b(?: summari[sz]e | summary\ (?:of|for) | sum\ up | recap | overview\ of | tl;?dr | ^outline
      | (?:main|key)\ (?:points|ideas|topics|takeaways|concepts) | what(?:\ is|'s)(?=\ .{1,60}\ about\W*$)
      | what\ (?:does|did)(?=\ .{1,60}\ cover\W*$) | what(?:\ is|\ was|'s)\ (?:covered\ )?in
      | zusammenfass\w+ | ^fass\w* | ^resum[aei]\w* | resumen\ de | résum\w+ | riassum\w+ | перескажи\w* )\b
      | ^summary\W*$ | [总總][结結] | 概括"""
)
EVERY = regex.compile(
    r"""(?ix) \b(?: list | name | give | show | tell | enumerate | what\ (?:are|is|were) | when\ (?:are|is) )\b .{0,40}?
      \b(?: every | each | all(?:\ of)?(?:\ the)? )\ (?P<thing>\p{L}{3,})"""
)
NUMBERED = regex.compile(r"(\p{L}+)[\s_#-]*0*(\d+(?:\.\d+)?)")
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
ASKING_WORDS = set(
    words(
        "please give briefly short quick cover covered document file notes reading pdf slides text whole entire "
        "tell write need want list paper article zusammen bitte",
        "en",
    )
)


@dataclass(frozen=True)
class Whole:
    """A document, or a section of one."""

    title: str
    hits: list[Hit]
    listed: str = ""  # What the learner wants every one of. Empty for a summary.
    focus: int = 0  # The passage to read around, when not all fit.

    def fitted(self, tokens: int, language: str) -> tuple[list[Hit], str]:
        """What can be read, and a notice unless that is all of it."""
        read = within(self.hits, tokens)
        if len(read) == len(self.hits):
            return read, ""
        first = min(max(0, self.focus - len(read) // 3), len(self.hits) - len(read))
        read = within(self.hits[first:], tokens)
        return read, say("partly_read", language, title=self.title, part=extent(read, self.hits, language))


def extent(read: Sequence[Hit], hits: Sequence[Hit], language: str) -> str:
    first, last = read[0], read[-1]
    if first.page:
        return say("pages_read", language, first=first.page, last=last.page, all=hits[-1].page)
    if first.headings and last.headings:
        return say("sections_read", language, first=first.headings[-1], last=last.headings[-1])
    length = hits[-1].end - hits[0].start
    start, end = (100 * (offset - hits[0].start) // length for offset in (first.start, last.end))
    return say("share_read", language, first=start, last=end)


def asks_for_whole(text: str) -> bool:
    return bool(SUMMARY.search(text) or EVERY.search(text))


def whole_for(text: str, shelf: Shelf, ranking: Ranking) -> Whole | None:
    """None unless it is clear which document or section is meant."""
    every = EVERY.search(text)
    listed = every["thing"] if every and not SUMMARY.search(text) else ""
    named = SUMMARY.sub(" ", text)
    volume = volume_named(named, shelf.volumes)
    best = ranking.hits[0] if ranking.hits else None
    if not volume and best and (listed or numbers_in(named)):
        volume = next((volume for volume in shelf.volumes if volume.id == best.document_id), None)
        return part_found(volume, shelf, ranking, listed, numbers_in(named)) if volume else None
    hits = passages_of(shelf.audience, volume.id) if volume else []
    return Whole(volume.title, hits, listed) if volume and hits else None


def part_found(volume: Volume, shelf: Shelf, ranking: Ranking, listed: str, numbers: set[str]) -> Whole | None:
    """In the document that search ranks first."""
    hits = passages_of(shelf.audience, volume.id)
    for heading in dict.fromkeys(heading for hit in hits for heading in hit.headings):
        if numbers & numbers_in(heading):
            return Whole(heading, [hit for hit in hits if heading in hit.headings], listed)
    stems = set(words(listed, "en"))
    mentions = sum(bool(stems.intersection(words(hit.text, "en"))) for hit in ranking.hits)
    if not hits or not listed or not (ranking.relevant or mentions >= 3):
        return None
    return Whole(volume.title, hits, listed, ranking.hits[0].chunk_id - hits[0].chunk_id)


def numbers_in(text: str) -> set[str]:
    """ "Lecture 03" and "lec three" both give "lec 3"."""
    spelt = regex.sub(
        rf"\b({'|'.join(NUMBER_WORDS)})\b", lambda word: str(NUMBER_WORDS.index(word[0]) + 1), text.casefold()
    )
    return {f"{noun[:3]} {number}" for noun, number in NUMBERED.findall(spelt)}


def volume_named(text: str, volumes: Sequence[Volume]) -> Volume | None:
    """By a number, as in "lecture 3", or by words that are all in its title. With no such words, the only one."""
    numbers, asked = numbers_in(text), set(words(text, "en")) - ASKING_WORDS
    if not asked:
        return volumes[0] if len(volumes) == 1 else None
    matches = []
    for volume in volumes:
        if numbers <= numbers_in(volume.name) if numbers else asked <= volume.stems:
            matches.append((-len(asked & volume.stems), len(volume.stems), volume))
    return min(matches, key=lambda match: match[:2])[2] if matches else None
