"""Members' names and addresses leave as aliases, and come back as they were written.

An alias depends only on the organization and the word, so all the learners of a class still share one cached prefix.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

import regex
from django.db import connection
from django.utils.crypto import salted_hmac

from tenants.context import current_organization
from tutor.llm.mentions import ADDRESSING, GAP, LETTER, TITLES, WORD, Mentions, Pair, everyday_words, mentions_in

DIGITS = 8
ALIAS = regex.compile(rf"(?i)(?:name|email)\\?_[0-9a-f]{{{DIGITS}}}")
EXPLANATION = (
    "Words such as Name_1a2b3c4d and email_1a2b3c4d stand for a part of a person's name and for an address, "
    "and the reader sees the real one. Copy one exactly wherever you would write what it stands for."
)
READ_FIELDS = ("text", "title", "content")
BREAK = "\0"
# One probe for each pair, so the time does not grow with the organization. The index is on NAME_WORDS.
# Left to itself, the planner would split every name again for each pair.
MEMBERS = r"""
    SET LOCAL enable_seqscan = off;
    SELECT 'staff', member.name, '' FROM courses_enrolment JOIN accounts_member member ON member.id = member_id
    WHERE course_id = %(course)s AND courses_enrolment.role <> 'learner'
    UNION ALL
    SELECT 'address', email, '' FROM accounts_member WHERE email = ANY(%(addresses)s)
    UNION ALL
    SELECT 'pair', one, other FROM unnest(%(ones)s::text[], %(others)s::text[]) AS pair (one, other)
    WHERE EXISTS (
        SELECT FROM accounts_member WHERE regexp_split_to_array(lower(name), '\W+') @> ARRAY[one, other] OFFSET 0
    )
"""


@dataclass(frozen=True)
class Roll:
    """The course's staff, and what some texts mention that is a member's. All in lower case."""

    staff_pairs: set[Pair]
    pairs: set[Pair]
    addresses: set[str]

    @classmethod
    def called(cls, course_id: UUID | None, *mentions: Mentions) -> "Roll":
        pairs = {pair for each in mentions for pair in each.pairs}
        ones, others = ([pair[side] for pair in pairs] for side in (0, 1))
        addresses = [address for each in mentions for address in each.addresses]
        with connection.cursor() as cursor:
            cursor.execute(MEMBERS, {"course": course_id, "addresses": addresses, "ones": ones, "others": others})
            cursor.nextset()
            rows = cursor.fetchall()
        staff_pairs: set[Pair] = set()
        for name in (name for kind, name, _ in rows if kind == "staff"):
            parts = [*WORD.findall(name.lower()), *regex.findall(r"\p{Han}+", name.replace(" ", ""))]
            parts = [part for part in parts if len(part) > 1 and part not in TITLES]
            staff_pairs |= {(one, other) for one in parts for other in parts}
        return cls(
            staff_pairs,
            {(one, other) for kind, one, other in rows if kind == "pair"},
            {address for kind, address, _ in rows if kind == "address"},
        )


@dataclass(frozen=True)
class People:
    """The members who teach the course or are named in a prompt. All in lower case."""

    pairs: frozenset[Pair] = frozenset()
    addresses: frozenset[str] = frozenset()
    alone: frozenset[str] = frozenset()  # Parts of their names that mean nothing else.

    def and_those_in(self, mentions: Mentions, roll: Roll, prose: frozenset[str]) -> "People":
        pairs = roll.staff_pairs | roll.pairs & mentions.pairs
        parts = [part for pair in pairs for part in pair if len(part) > 2 or not WORD.match(part)]
        # An outline has mostly capitals, so only the passages after it may show that a part is an ordinary word.
        alone = self.alone.union(parts) - prose - everyday_words()
        return People(self.pairs | pairs, self.addresses | roll.addresses & mentions.addresses, alone)


class Part:
    """A text, or lists and blocks of them. The work on what a whole class shares is remembered.

    `documents` is what shows how the course writes a word, if not all of the content does.
    """

    def __init__(self, content: Any, *, is_shared: bool = False, documents: Any = None) -> None:
        self.content, self.is_shared, self.text = content, is_shared, text_of(content)
        written = text_of(documents) if documents else self.text
        self.mentions = (shared_mentions if is_shared else mentions_in)(self.text, written)


class Aliases:
    """For one exchange with a model. Each part goes by the texts so far and by none to come."""

    def __init__(self, course_id: UUID | None) -> None:
        self.course_id, self.organization_id = course_id, str(current_organization().id)
        self.people, self.prose = People(), frozenset[str]()
        self.originals: dict[str, str] = {}

    def hidden(self, content: Any) -> Any:
        return self.hidden_in_turn(Part(content))[0]

    def hidden_in_turn(self, *parts: Part) -> list[Any]:
        """With one query for all of them."""
        roll = Roll.called(self.course_id, *(part.mentions for part in parts))
        return [self.hidden_by(roll, part) for part in parts]

    def hidden_by(self, roll: Roll, part: Part) -> Any:
        self.prose |= part.mentions.prose
        self.people = self.people.and_those_in(part.mentions, roll, self.prose)
        text, originals = (shared_aliased if part.is_shared else aliased)(part.text, self.people, self.organization_id)
        self.originals = originals | self.originals
        hidden = iter(text.split(BREAK))
        return with_texts(part.content, lambda _: next(hidden)) if originals else part.content

    def restored(self, text: str) -> str:
        def original(found: regex.Match[str]) -> str:
            alias = found[0].replace("\\", "")
            same_word = (word for known, word in self.originals.items() if known.lower() == alias.lower())
            return self.originals.get(alias) or next(same_word, found[0])

        return ALIAS.sub(original, text) if self.originals else text

    def restored_so_far(self, streamed: str) -> tuple[str, str]:
        """What can be passed on, and the end that may be the start of an alias."""
        matches = ALIAS.finditer(streamed, partial=True) if self.originals else ()
        cut = next((found.start() for found in matches if found.partial), len(streamed))
        return self.restored(streamed[:cut]), streamed[cut:]


def with_texts(content: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(content, str):
        return change(content)
    if isinstance(content, dict):
        return content | {name: with_texts(content[name], change) for name in READ_FIELDS if name in content}
    return [with_texts(each, change) for each in content]


def text_of(content: Any) -> str:
    texts: list[str] = []
    with_texts(content, texts.append)
    return BREAK.join(each.replace(BREAK, "") for each in texts)


def aliased(text: str, people: People, organization_id: str) -> tuple[str, dict[str, str]]:
    """With what each alias stands for. A part of a name that is also a word goes only where it is plainly a name."""
    originals: dict[str, str] = {}
    lower = text.lower()
    parts = frozenset(part for pair in people.pairs for part in pair if part in lower)

    def alias(found: regex.Match[str]) -> str:
        word = found[0]
        if not (found["address"] or word.lower() in people.alone or is_used_as_name(found, people)):
            return word
        # The alias has the word's case, so that an address which holds a name comes back letter for letter.
        kind = "email" if found["address"] else "name" if word.islower() else "NAME" if word.isupper() else "Name"
        digest = salted_hmac(f"alias {organization_id}", word.lower(), algorithm="sha256").hexdigest()[:DIGITS]
        originals.setdefault(f"{kind}_{digest}", word)
        return f"{kind}_{digest}"

    return (pattern_of(parts, people.addresses).sub(alias, text) if parts or people.addresses else text), originals


shared_mentions, shared_aliased = lru_cache(maxsize=100)(mentions_in), lru_cache(maxsize=100)(aliased)


@lru_cache(maxsize=200)
def pattern_of(parts: frozenset[str], addresses: frozenset[str]) -> regex.Pattern[str]:
    """Never a tag or an attribute of the prompt's own delimiters."""
    words = [part for part in parts if WORD.match(part)]
    whole_word = rf'(?<!{LETTER}|</?)\L<words>(?!{LETTER}|=")'
    pattern = rf"(?V1i-f)(?P<address>(?<![\w.+%-])\L<addresses>(?![\w-]|\.\w))|{whole_word}|\L<chinese>"
    lists = {"addresses": addresses, "words": words, "chinese": parts.difference(words)}
    return regex.compile(pattern, **{name: each or [BREAK * 9] for name, each in lists.items()})


WORDS_BEFORE = regex.compile(rf"(?V1r)(?:(?P<word>{LETTER}+):?{GAP}){{1,2}}")
WORDS_AFTER = regex.compile(rf"(?V1)(?:{GAP}(?P<word>{LETTER}+)){{1,2}}")


def words_of(found: regex.Match[str] | None) -> list[str]:
    return found.captures("word") if found else []


def is_used_as_name(found: regex.Match[str], people: People) -> bool:
    """As in "Mark Price", "Price, Mark" and "Dr. Price", and not in "Mark your answers"."""
    if found[0].islower():
        return False
    text, word = found.string, found[0].lower()
    before = words_of(WORDS_BEFORE.match(text, endpos=found.start()))
    after = words_of(WORDS_AFTER.match(text, found.end()))
    if before and before[0].lower() in TITLES | ADDRESSING:
        return True
    others = {other.lower() for other in (*before, *after) if not other.islower()} - {word}
    return any((word, other) in people.pairs or (other, word) in people.pairs for other in others)
