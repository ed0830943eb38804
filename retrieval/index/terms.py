"""Text to the terms that the keyword index holds."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b

import numpy as np
import regex
import Stemmer

# ISO 639-1 code: the name of its Snowball stemmer.
STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish", "yi": "yiddish",
}  # fmt: skip

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
TOKEN = regex.compile(
    rf"(?V1)(?P<unspaced>[{UNSPACED}]+)|(?P<word>{LETTER}+)(?P<sign>\+\+|#(?!\w))?|(?P<number>\d+(?:[.:]\d+)*)"
)
OTHER_DIGIT = regex.compile(r"(?V1)[\d--0-9]")
BEGINNING = 4
JOINERS = {"", " ", "-", "‐", "–", "_"}
TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")
ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")


def terms(text: str, language: str) -> list[int]:
    return [term_id(word) for word in words(text, language)]


def words(text: str, language: str) -> Iterator[str]:
    """Stems without stop words; character pairs where a script has no spaces; and `CS 101` also as `cs101`."""
    text = OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], 0)), unicodedata.normalize("NFKC", text))
    stop = stop_words(language)
    before = None
    for token in TOKEN.finditer(text):
        found = (token[0].translate(TURKISH_CAPITALS) if language == "tr" else token[0]).casefold()
        if token["unspaced"]:
            yield from found
            yield from (found[i : i + 2] for i in range(len(found) - 1))
        elif token["number"]:
            yield found
            if before and before["word"] and (gap := text[before.end() : token.start()]) in JOINERS:
                prefix = before[0].casefold()
                if gap != " " or prefix not in stop or before[0].isupper():
                    yield prefix + found
        elif token["sign"]:
            yield found
        elif found not in stop or (token[0].isupper() and found not in ("i", "a")):
            yield stem(found, language)
        before = token


def identifiers(text: str) -> set[int]:
    """The terms of codes such as `E-417`, `CS 101` and `C++`, where a near match is a wrong match."""
    codes = regex.findall(r"\b(?:\p{Lu}+[ _‐–-]?|[a-z]+[_-]?)\d+(?:\.\d+)*|\b\p{L}+(?:\+\+|#)", text)
    return {term for code in codes for term in terms(code, "")[-1:]}


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    if language in STEMMERS:
        word = Stemmer.Stemmer(STEMMERS[language], 0).stemWord(word)  # A stemmer cannot be shared between threads.
    if language == "tr":
        word = word.replace("ı", "i")  # As it is typed on a keyboard without Turkish letters.
    return ACCENTS.sub("", unicodedata.normalize("NFD", word))


@lru_cache(maxsize=50_000)
def term_id(word: str) -> int:
    """64 bits, of which the first 16 stand for how the word begins, so that related forms can be told by their ids."""
    beginning = word[:BEGINNING] if word.isalpha() else word
    digest = blake2b(beginning.encode(), digest_size=2).digest() + blake2b(word.encode(), digest_size=6).digest()
    return int.from_bytes(digest, signed=True)


def shortened(ids: Sequence[int] | np.ndarray) -> np.ndarray:
    """The first 32 bits, which are enough to tell the terms of a few passages apart."""
    return (np.asarray(ids, np.int64) >> 32).astype("<i4")


def wording(sentences: list[list[int]]) -> bytes:
    """The shortened terms of each sentence, each sentence closed by 0."""
    return shortened([term for sentence in sentences for term in (*sentence, 0)]).tobytes()


@cache
def stop_words(language: str) -> frozenset[str]:
    from bm25s import stopwords  # Brings in SciPy, which most commands do not need.

    name = "EN_PLUS" if language == "en" else STEMMERS.get(language, "").upper()
    return frozenset(word.casefold() for word in getattr(stopwords, f"STOPWORDS_{name}", ()))


def without_english_stop_words(text: str) -> str:
    """In material of another language they are rare, and would weigh a lot. One alone may be that language's own."""
    found = [word for word in text.split() if word.lower() in stop_words("en")]
    return " ".join(word for word in text.split() if word not in found) if len(found) > 1 else text
