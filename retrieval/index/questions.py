"""A question, and how much it leans on the one before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import regex

from retrieval.index.terms import terms, without_english_stop_words

LONGEST = 2000
LONGEST_EARLIER = 300
MOST_TERMS = 96
SHORT_FOLLOW_UP = 5

# Words that continue the conversation, or stand for something in it.
POINTS_BACK = regex.compile(
    r"""(?ix)
      ^\W* (?: and|but|so|also|then|ok(?:ay)?|what\ about|how\ about|what\ if|i\ meant?
             | und|aber|y|pero|et|mais|e|mas|ma|en|а|и|но ) \b
    | \b (?: its?|that|this|these|those|they|them|their|he|she|him|his|her|ones?|else|more|another|again|same
           | dies\w*|da(?:von|mit|für|bei|zu|rüber|nach)|eso|esto|ello|cela|ça|celui|celle|isso|isto|ciò|questo
           | это\w*|он[аио]?|его|её|их ) \b
    | \b (?:ist|war) \ das \W*$
    | [它他她那这呢] | それ|その|これ|この | 그것|그건
    """
)


@dataclass(frozen=True)
class Question:
    text: str
    earlier: str  # What the learner asked before, back to the last question that stood alone.
    leans: bool  # Whether its wording needs the earlier question.

    @property
    def in_context(self) -> str:
        return f"{self.earlier} {self.text}".strip()

    @property
    def searched(self) -> str:
        return self.in_context if self.leans else self.text


def read_question(text: str, history: Sequence[Mapping[str, str]]) -> Question:
    asked = [clean(turn["content"])[:LONGEST_EARLIER] for turn in history if turn["role"] == "user"]
    subject = next((turn for turn in reversed(asked) if not leans(turn)), "")
    earlier = " ".join(dict.fromkeys(filter(None, [subject, *asked[-1:]])))
    text = clean(text)[:LONGEST]
    return Question(text, earlier, bool(earlier) and leans(text))


def clean(text: str) -> str:
    return " ".join(regex.sub(r"[\p{Cc}\p{Cs}]", " ", text).split())


def leans(text: str) -> bool:
    content = [word for word in regex.findall(r"\p{Han}{1,2}|\w+", text) if terms(word, "en")]
    return not content or (len(content) <= SHORT_FOLLOW_UP and bool(POINTS_BACK.search(text)))


def question_terms(text: str, languages: Sequence[str]) -> list[int]:
    """As each language of the material would spell them."""
    text = without_english_stop_words(text) if list(languages) != ["en"] else text
    return list(dict.fromkeys(term for language in languages for term in terms(text, language)))[:MOST_TERMS]
