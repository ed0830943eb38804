"""Keeps members' names out of what people type to a model."""

import calendar
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import regex
from django.contrib.postgres.fields import ArrayField
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from accounts.models import NAME_WORDS, Member
from retrieval.index.terms import stop_words
from tenants.prepared import prepared
from tutor.llm.masking import NAME, without_members
from tutor.llm.mentions import WORD

BETWEEN_PARTS = regex.compile(r"[\s,.'’-]+")
SPLIT_NAME = regex.compile(rf"{regex.escape(NAME)}(?:[ ,'’-]+{regex.escape(NAME)})+")
MONTHS = {month.lower() for month in calendar.month_name}


def words_in(text: str) -> set[str]:
    """Chinese has no spaces, so any two or three characters may be a name."""
    han = (run for length in (2, 3) for run in regex.findall(rf"\p{{Han}}{{{length}}}", text, overlapped=True))
    return {*WORD.findall(text.lower()), *han}


@prepared
def names_with(words: Any) -> QuerySet[Member, str]:
    members = Member.objects.alias(words=NAME_WORDS).filter(words__overlap=Cast(words, ArrayField(TextField())))
    return members.values_list("name", flat=True)


class Names:
    """The members that some texts may name, found with one query.

    A word of `course_text` is left to `Aliases`: a question about "Dr. Okafor" needs the alias that its passages
    have, and a member who calls themselves "Final Exam" must not censor their class.
    """

    def __init__(self, texts: Iterable[str], writer: Member, course_text: Iterable[str] = ()) -> None:
        self.writer = writer
        typed = words_in("\n".join(texts))
        self.names = [words_in(name) for name in names_with(sorted(typed))]
        self.private = set().union(*self.names)
        if self.private:
            self.private -= words_in("\n".join(course_text))

    def hidden_in(self, text: str) -> str:
        """A whole name goes however it is typed. One part of a name goes if it has a capital and is no common word."""
        text = without_members(text, self.writer)
        if not self.private:
            return text
        in_full = {
            word.start()
            for first, second in pairwise(WORD.finditer(text))
            if BETWEEN_PARTS.fullmatch(text, first.end(), second.start()) and self.is_one_name(first[0], second[0])
            for word in (first, second)
        }
        text = WORD.sub(lambda word: NAME if word.start() in in_full or self.is_part(word[0]) else word[0], text)
        for part in sorted(filter(regex.compile(r"\p{Han}").match, self.private), key=len, reverse=True):
            text = text.replace(part, NAME)
        return SPLIT_NAME.sub(NAME, text)

    def is_one_name(self, first: str, second: str) -> bool:
        pair = {first.lower(), second.lower()}
        return len(pair) == 2 and bool(pair & self.private - stop_words("en")) and any(map(pair.issubset, self.names))

    def is_part(self, word: str) -> bool:
        part = word.lower()
        is_common = len(part) < 2 or part in MONTHS or part in stop_words("en")
        return part in self.private and not word.islower() and not is_common
