"""Which language a text is in."""

from functools import cache
from typing import Any

SAMPLES, SAMPLE_LENGTH = 8, 500
# How much likelier than English, as a logarithm, another language must be. Code, tables and short texts stay below it.
CLEAR_MARGIN = 12.0


@cache
def identifier() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)


def language_of(text: str) -> str:
    """An ISO 639 code. English, unless the text is clearly in another language."""
    step = max(len(text) // SAMPLES, SAMPLE_LENGTH)
    sample = " ".join(text[start : start + SAMPLE_LENGTH] for start in range(0, len(text), step))
    ranked = identifier().rank(sample)
    language, likelihood = ranked[0]
    return language if likelihood - dict(ranked)["en"] > CLEAR_MARGIN else "en"
