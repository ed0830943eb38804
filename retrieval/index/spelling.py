"""Slips of the fingers, mended from the material's own words.

A dictionary's word is never changed, or "alkene" would become "alkane". There is one for English alone, so in
other languages only swapped and doubled letters are mended, which seldom turn one word into another.
"""

from collections.abc import Set
from dataclasses import replace

import regex

from retrieval.index import passages, postings
from retrieval.index.candidates import NAME, Keywords
from retrieval.index.glossary import slang_in, unshouted
from retrieval.index.languages import english
from retrieval.index.questions import Question, question_terms
from retrieval.index.scope import Scope

# Not a part of an address, a path or a name in code.
WORD = regex.compile(r"(?<![\w@./\\'’-])[\p{Latin}\p{Cyrillic}\p{Greek}]{4,20}(?![\w@/(]|[.'’-]\w)")
MOST_WORDS = 3
MOST_WORDS_FROM_A_LIST = 12
SHORTEST_CHANGED = 5  # A shorter word has too many neighbours, as "trie" has "tried", so its letters are only swapped.
SHORTEST_NAME = 7  # A shorter one is too often a slip away from a word, as Paris is from pairs.
PASSAGES_READ = 10


def respelled(scope: Scope, question: Question, keywords: Keywords) -> Question:
    """With each word that the material lacks replaced by a slip of it that the material has."""
    if keywords.known.all() or question.language not in scope.languages:
        return question
    typed = unshouted(question.asked)
    words = doubtful(scope, typed, question.language, keywords)
    options = {word: slips_of(word, question.language) for word in words[:MOST_WORDS]}
    present = in_material(scope, {slip for slips in options.values() for slip in slips}, question.language)
    asked, mended = with_first_present(typed, options, present)
    return replace(question, asked=asked, mended=mended)


def respelled_from(vocabulary: Set[str], text: str) -> str:
    """The same from a list of lower-case words, with no index."""
    unknown = dict.fromkeys(
        word for word in WORD.findall(text) if word.lower() not in vocabulary and word not in english()
    )
    # Listing a word's slips takes milliseconds, and a text can have hundreds of words.
    near = [word for word in unknown if any(may_be_slip(word.lower(), other) for other in vocabulary)]
    options = {word: slips_of(word.lower(), "en") for word in near[:MOST_WORDS_FROM_A_LIST]}
    return with_first_present(text, options, vocabulary)[0]


def may_be_slip(word: str, meant: str) -> bool:
    return word[0] == meant[0] and abs(len(word) - len(meant)) <= 1 and len(set(word) ^ set(meant)) <= 2


def with_first_present(text: str, options: dict[str, list[str]], present: Set[str]) -> tuple[str, tuple[str, ...]]:
    """Also the words that were put in."""
    mended = {word: found[0] for word, slips in options.items() if (found := [*filter(present.__contains__, slips)])}
    return WORD.sub(lambda word: mended.get(word[0], word[0]), text), tuple(mended.values())


def doubtful(scope: Scope, typed: str, language: str, keywords: Keywords) -> list[str]:
    lacking = set(keywords.terms[~keywords.known].tolist())
    short_names = {name for name in NAME.findall(typed) if len(name) < SHORTEST_NAME}
    slang = slang_in(typed)
    return [
        word
        for word in dict.fromkeys(WORD.findall(typed))
        if (word not in english() if language == "en" else len(word) >= SHORTEST_CHANGED)
        if word[1:].islower() and word not in short_names and word not in slang
        if (terms := question_terms(word, scope.languages)) and lacking.issuperset(terms)
    ]


def slips_of(word: str, language: str) -> list[str]:
    """The likeliest first. The first letter is seldom wrong, and is left alone."""
    if language == "en":
        edits = {word[0] + edit[1:] for edit in english().edit_distance_1(word) if edit[0] == word[0].lower()}
        if len(word) < SHORTEST_CHANGED:
            edits = {edit for edit in edits if sorted(edit) == sorted(word)}
        # A letter is left out, doubled or misplaced more often than a wrong one is typed.
        return sorted(edits, key=lambda edit: (not set(word) <= set(edit), -english()[edit], edit))
    places = range(1, len(word))
    swapped = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in places[:-1]]
    doubled = [word[:at] + word[at] + word[at:] for at in places]
    single = [word[:at] + word[at + 1 :] for at in places if word[at] == word[at - 1]]
    return swapped + doubled + single


def in_material(scope: Scope, slips: set[str], language: str) -> set[str]:
    """The index knows only stems, which nonsense can share with a word. So a slip must be a word, or be in the text."""
    real = {slip for slip in slips if language == "en" and slip in english()}
    terms = {slip: question_terms(slip, scope.languages) for slip in slips if slip in real or WORD.fullmatch(slip)}
    wanted = dict.fromkeys((term for each in terms.values() for term in each), 1.0)
    if not wanted:
        return real
    matches = postings.match(scope, wanted, PASSAGES_READ)
    known = {term for term, is_known in zip(wanted, matches.known, strict=True) if is_known}
    # A stop word has no terms, and any material may have it.
    stemmed_alike = {slip for slip, each in terms.items() if not each or known.intersection(each)}
    texts = passages.model_texts(scope, [*matches.best]) if stemmed_alike - real and matches.best else []
    written = set(regex.findall(r"\w+", " ".join(texts).lower()))
    return {slip for slip in stemmed_alike if slip in real or slip.lower() in written}
