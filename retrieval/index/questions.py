"""A question, and whether it leans on the one before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import regex

from retrieval.index.chatter import REQUESTS, without_chatter
from retrieval.index.glossary import glossed
from retrieval.index.languages import language_of
from retrieval.index.terms import stop_words, terms, without_english_stop_words

LONGEST = 2000
LONGEST_EARLIER = 300
MOST_TERMS = 96

# "refers": it stands for something said before, as in "How hot is that?".
# "varies": it asks the same about something new, as in "And porcelain?".
Lean = Literal["", "refers", "varies"]

REFERS = regex.compile(
    r"""(?ix)
      \b (?: its?|they|them|their|he|she|him|his|her|else|again|another|the\ same|(?:which|the\ \w+)\ ones?
           | (?:this|that|these|those) (?!\ (?:course|class|module|semester|term|week|year)\b)
           | diese[mnrs]?|da(?:von|mit|für|bei|zu|rüber|nach|uert\ das)|eso|esto|ello|cela|ça|celui|celle|isso|isto|ciò
           | questo|dat|это\w*|он[аио]?|его|её|их ) \b
    | \b (?:das|es) (?:\ \p{Ll}+)? \W*$
    | [它他她那这] | それ|その|これ|この | 그것|그건
    """
)
# An "it" that stands for what follows, as in "How long does it take to boil an egg?", or for the weather.
EMPTY_IT = regex.compile(
    r"""(?ix) \b it (?=\ (?: (?:takes?|costs?|possible|hard|easy|difficult|safe|legal)\ to\ \w+\ (?:an?|the|my|your)
                           | (?:going\ to\ )? (?:rain|snow)(?:ing)? ) \b )"""
)
# A pronoun for someone whom the question itself has named, as in "Where did Darwin keep his notes?".
OWN_PRONOUN = regex.compile(
    r"(?i)(?<=\b(?:did|does|will) (?!(?:s?he|it|they|this|that|his|her)\b)(?:[\w'’]+ ){2,9})(?:s?he|his|her(?= \w))\b"
)
VARIES = regex.compile(
    r"(?i)^\W*(?:and|but|or|(?:what|how) about|what if|i meant?|und|aber|y|pero|et|mais|e|mas|ma|en|а|и|но)\b|呢\W*$"
)
# "Why?", "And where?" and "When?" as the whole question. In English these are stop words, and need no list.
QUESTION_WORD_ALONE = regex.compile(
    r"""(?ix) \W* (?: (?:und|et|y|e|en|а|и|peki|और)\ | و | 那么? | では? )?
    (?: warum|wieso|wo|wann | pourquoi|où|quand | por\ ?qu[eéê]|d[oó]nde|cu[aá]ndo | onde|quando | perché
      | waarom|waar|wanneer | почему|где|когда | neden|niye|nerede|ne\ zaman | لماذا|أين|متى | क्यों|कहाँ|कहां|कब
      | ทำไม|ที่ไหน|เมื่อไหร่ | 为什么|在?哪里|什么时候 | (?:なぜ|どうして|どこで?|いつ)(?:ですか)? | 왜요?|어디서요?|언제요?
    ) \W*
    """
)
HOW_MUCH = regex.compile(r"\b(?:how|wie) (?:long|many|much|often|far|big|soon|lange|viele?|oft)\b")
LANGUAGES_WITH_LISTS = ("en", "de", "es", "fr", "it", "nl", "pt", "ru")
MOST_WORDS = {"refers": 4, "varies": 2}


@dataclass(frozen=True)
class Question:
    asked: str
    earlier: str  # The question before, after the last one that stood alone.
    lean: Lean
    mended: tuple[str, ...] = ()  # The words of `asked` that stand in for misspelt ones.

    @cached_property
    def text(self) -> str:
        return glossed(self.asked)

    @cached_property
    def language(self) -> str:
        return language_of(self.standalone)

    @property
    def leans(self) -> bool:
        return bool(self.lean)

    @property
    def in_context(self) -> str:
        return f"{glossed(self.earlier)} {self.text}".strip()

    @property
    def searched(self) -> str:
        """What the passages must answer."""
        return self.in_context if self.lean == "refers" else self.text

    @property
    def standalone(self) -> str:
        """The same in the learner's own words, for people to read."""
        return f"{self.earlier} {self.asked}" if self.lean == "refers" else self.asked


def read_question(text: str, history: Sequence[Mapping[str, str]]) -> Question:
    asked = [clean(turn["content"][:LONGEST_EARLIER]) for turn in history if turn["role"] == "user"]
    subject = next((turn for turn in reversed(asked) if not lean_of(turn)), "")
    earlier = " ".join(dict.fromkeys(filter(None, [subject, *asked[-1:]])))
    return asked_after(earlier, clean(text[:LONGEST]))


def asked_after(earlier: str, text: str) -> Question:
    return Question(text, earlier, lean_of(text) if earlier else "")


def clean(text: str) -> str:
    return " ".join(regex.sub(r"[\p{Cc}\p{Cs}]", " ", text).split())


def points_back(text: str) -> bool:
    return bool(REFERS.search(OWN_PRONOUN.sub("", EMPTY_IT.sub("", text))))


def lean_of(text: str) -> Lean:
    text = without_chatter(text)
    words = regex.findall(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,3}|\w+", HOW_MUCH.sub("", text.casefold()))
    count = sum(word not in REQUESTS and word not in function_words() for word in words)
    # In one language: "AI", "war" and "sin" are stop words of others.
    names_nothing = any(set(words) - REQUESTS <= stop_words(language) for language in LANGUAGES_WITH_LISTS)
    if names_nothing or QUESTION_WORD_ALONE.fullmatch(text) or (count <= MOST_WORDS["refers"] and points_back(text)):
        return "refers"
    return "varies" if count <= MOST_WORDS["varies"] and VARIES.search(text) else ""


@cache
def function_words() -> frozenset[str]:
    return frozenset().union(*map(stop_words, LANGUAGES_WITH_LISTS))


def question_terms(text: str, languages: Sequence[str]) -> list[int]:
    """In order, as each language of the material would spell them."""
    text = without_english_stop_words(text) if list(languages) != ["en"] else text
    spellings = [terms(text, language)[:MOST_TERMS] for language in languages]
    return [term for spelling in spellings for term in spelling]
