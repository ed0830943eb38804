"""Joining printed lines. Whether "self-" and "study" make one word is decided by the rest of the document."""

import re
from collections.abc import Iterable
from itertools import pairwise

from retrieval.readers.characters import CJK

BREAK = "\ufffe"  # A hyphen at the end of a line, undecided. pdfium marks them in the same way.
BROKEN_WORD = re.compile(rf"(?<!\w)(\w*){BREAK}(?=(\w*))")
CJK_SPACE = re.compile(f"(?<=[{CJK}]) (?=[{CJK}])")
ADDRESS = re.compile(r"://|www\.")
ADDRESS_TAIL = re.compile(r"(?!\S*(?:://|www\.))(?:[a-z0-9%/]\S*)?[\w.-](?:[/%=_]\w|\.(?:pdf|html?)\b)")
ALWAYS_HYPHENATED = {"self", "well", "half", "non"}


def join_lines(lines: Iterable[str]) -> str:
    parts = []
    for line, following in pairwise([*lines, ""]):
        last = line.rpartition(" ")[2]
        if ADDRESS.search(last) and (last.endswith(("-", BREAK)) or ADDRESS_TAIL.match(following)):
            parts.append(line.replace(BREAK, "-") if last.endswith(BREAK) else line)
        elif last.endswith(("-", "\u2010", "\xad", BREAK)) and last[-2:-1].isalnum():
            parts.append(line[:-1] + BREAK)
        else:
            parts.append(f"{line} ")
    text = "".join(parts).rstrip()
    return text if text.isascii() else CJK_SPACE.sub("", text)


class Hyphens:
    def __init__(self, texts: Iterable[str]) -> None:
        self.words: set[str] = set()
        for text in texts:
            self.words.update(word.strip(".,;:!?()\"“”'") for word in text.lower().split())
        self.words.update([part for word in self.words if "-" in word for part in word.split("-")])

    def resolve(self, text: str) -> str:
        return BROKEN_WORD.sub(self._mend, text) if BREAK in text else text

    def _mend(self, match: re.Match[str]) -> str:
        head, tail = match[1].lower(), match[2].lower()
        if not head.isalpha() or not tail.isalpha():
            return f"{match[1]}-"
        if head + tail in self.words:
            return match[1]
        if tail in ("and", "or", "und", "oder"):
            return f"{match[1]}- "
        is_compound = (
            f"{head}-{tail}" in self.words
            or head in ALWAYS_HYPHENATED
            or (match[2][0].isupper() and not match[1].isupper())
            or (min(len(head), len(tail)) > 2 and {head, tail} <= self.words)
        )
        return f"{match[1]}-" if is_compound else match[1]
