"""From bytes to the characters that a person sees."""

import re
import unicodedata

import chardet

from retrieval.extraction import UnreadableDocument
from retrieval.readers.translation import _

# Left to all its encodings, the detector takes short Western text for DOS and Mac variants that nobody saves.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253"),
    *("cp1254", "cp1255", "cp1256", "cp874", "cp932", "euc-jp", "gb18030", "big5", "cp949", "koi8-r"),
]
LONGEST_LINK = 200
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xa0\u2000-\u200a\u2028\u2029\u202f]")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
INVISIBLE = re.compile(
    "[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffc\ufffe\uffff\ud800-\udfff\U000e0000-\U000e007f]"
)
# Ligatures, Arabic presentation forms, and the radicals that PDF fonts give in place of Chinese characters.
GLYPH_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
FENCE = re.compile(r"\A\s*?```\w*[ \t]*$|^```\s*\Z", re.MULTILINE)
CJK = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    if not encoding and not data.isascii():  # A few control characters keep it from naming even ASCII.
        raise UnreadableDocument(_("This file holds no readable text. Check its ending, or save it as UTF-8 text."))
    return data.decode(encoding or "ascii", "replace").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def clean(text: str) -> str:
    text = CONTROLS.sub(" ", TERMINAL_COLOUR.sub("", text))
    if text.isascii():
        return text
    text = GLYPH_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text)


def unfenced(text: str) -> str:
    """Without the code fence around a table that was copied from a chatbot."""
    return FENCE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def letters(text: str) -> str:
    """What stays the same in a text however it is spaced, hyphenated or capitalised."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def raised(text: str) -> str:
    """A superscript, written so that 10 to the 5th cannot be read as 105."""
    word = text.strip()
    if word in ("st", "nd", "rd", "th", "er", "TM") or not any(map(str.isalnum, word)):
        return text
    return text.replace(word, f"^{word}" if re.fullmatch(r"[-−+]?\w+|\[.*\]|\(.*\)", word) else f"^({word})")


def struck(text: str) -> str:
    """A date that was struck out must not pass for the current one."""
    return text.replace(text.strip(), f"~~{text.strip()}~~") if text.strip() else text


def with_address(text: str, address: str) -> str:
    """Learners ask where a thing is, and "here" does not tell them."""
    is_useful = address.startswith(("http://", "https://")) and len(address) <= LONGEST_LINK
    is_shown = address.split("//")[-1].removeprefix("www.").rstrip("/") in text
    return f"{text} ({address})" if is_useful and text.strip() and not is_shown else text


def is_code_font(name: str) -> bool:
    return bool(re.search(r"(?i)courier|consolas|menlo|monaco|\bmono\b|\bcode\b|console", name))
