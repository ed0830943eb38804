"""Slips of the fingers, mended from the material's own words.

Only swapped and doubled letters: any other change can turn a real term into another, as alkene into alkane.
"""

import regex

from retrieval.index import postings
from retrieval.index.candidates import NAME, Keywords
from retrieval.index.questions import question_terms
from retrieval.index.scope import Scope

WORD = regex.compile(r"\b[\p{Latin}\p{Cyrillic}\p{Greek}]{5,20}\b")
MOST_WORDS = 12
SHORTEST_NAME = 7  # A shorter one is too often a slip away from a word, as Paris is from pairs.


def respelled(scope: Scope, text: str, keywords: Keywords) -> str:
    """With each word that the material lacks replaced by a slip of it that the material has."""
    found = set(keywords.terms[keywords.known].tolist())
    short_names = {name for name in NAME.findall(text) if len(name) < SHORTEST_NAME}
    words = (word for word in WORD.findall(text)[:MOST_WORDS] if word not in short_names)
    doubtful = (word for word in words if found.isdisjoint(question_terms(word, scope.languages)))
    options = {word: [word, *slips_of(word)] for word in doubtful}
    terms = {option: question_terms(option, scope.languages) for each in options.values() for option in each}
    wanted = dict.fromkeys((term for each in terms.values() for term in each), 1.0)
    if not wanted:
        return text
    known = {term for term, is_known in zip(wanted, postings.match(scope, wanted, 1).known, strict=True) if is_known}

    def mended(word: str) -> str:
        if not terms.get(word):  # A known word, a stop word, or one past the limit.
            return word
        return next((option for option in options[word] if known.intersection(terms[option])), word)

    return WORD.sub(lambda word: mended(word[0]), text)


def slips_of(word: str) -> list[str]:
    """The first letter is seldom wrong, and is left alone."""
    places = range(1, len(word))
    swapped = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in places[:-1]]
    doubled = [word[:at] + word[at] + word[at:] for at in places]
    single = [word[:at] + word[at + 1 :] for at in places if word[at] == word[at - 1]]
    return swapped + doubled + single
