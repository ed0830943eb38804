"""Which language a text is in."""

from collections import Counter
from functools import cache
from typing import Any

import regex

SAMPLES, SAMPLE_LENGTH = 9, 400
# How much likelier than English, as a logarithm, another language must be. Names, codes and formulas stay below it.
CLEAR_MARGIN = 10.0
NOT_PROSE = regex.compile(r"(?:[\s\d\p{S}()\[\]{};_*/\\#]|\b[a-z]\b(?!['’ ]\p{L}))+")


@cache
def identifier() -> Any:
    from py3langid import langid

    model = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
    model.set_languages([code for code in model.labels if len(code) == 2])  # The rest are mostly dialects of these.
    return model


def language_of(text: str) -> str:
    """An ISO 639-1 code. English, unless most of the text is clearly in another language."""
    step = max(len(text) // SAMPLES, SAMPLE_LENGTH)
    votes: Counter[str] = Counter(en=0)
    for start in range(0, len(text), step):
        sample = text[start : start + SAMPLE_LENGTH]
        ranked = identifier().rank(NOT_PROSE.sub(" ", sample))
        language, likelihood = ranked[0]
        votes[language if likelihood - dict(ranked)["en"] > CLEAR_MARGIN else "en"] += len(sample)
    return votes.most_common(1)[0][0]
