"""Which language a text is in."""

from collections import Counter
from functools import cache
from typing import Any

import regex
from spellchecker import SpellChecker

from retrieval.index.terms import stop_words

SAMPLES, SAMPLE_LENGTH = 9, 400
# How much likelier than English, as a logarithm, another language must be. Names, codes and formulas stay below it.
CLEAR_MARGIN = 10.0
FEW_WORDS = 3
NOT_PROSE = regex.compile(r"(?:[\s\d\p{S}()\[\]{};_*/\\#]|\b[a-z]\b(?!['’ ]\p{L}))+")


@cache
def identifier() -> Any:
    from py3langid import langid

    model = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
    # Longer codes are mostly dialects. Technical English is easily taken for Latin or a planned language.
    model.set_languages([code for code in model.labels if len(code) == 2 and code not in ("la", "eo", "vo")])
    return model


@cache
def english() -> SpellChecker:
    """A dictionary, in American spelling."""
    return SpellChecker(language="en")


def language_of(text: str) -> str:
    """An ISO 639-1 code. English, unless most of the text is clearly in another language."""
    step = max(len(text) // SAMPLES, SAMPLE_LENGTH)
    votes: Counter[str] = Counter(en=0)
    for start in range(0, len(text), step):
        sample = text[start : start + SAMPLE_LENGTH]
        ranked = identifier().rank(NOT_PROSE.sub(" ", sample))
        language, likelihood = ranked[0]
        # A few words without an accent look like many a language.
        margin = CLEAR_MARGIN * (4 if sample.isascii() and len(sample.split()) < FEW_WORDS else 1)
        is_foreign = likelihood - dict(ranked)["en"] > margin and not is_english_rather_than(language, sample)
        votes[language if is_foreign else "en"] += len(sample)
    return votes.most_common(1)[0][0]


def is_english_rather_than(language: str, text: str) -> bool:
    """The identifier goes by letters, and takes "best pizza in rome" for Italian. "come si fa" is Italian, though."""
    words = set(regex.findall("[a-z']+", text.lower()))
    return text.isascii() and words.isdisjoint(stop_words(language) - stop_words("en")) and not english().unknown(words)
