"""Words into lines, with their superscripts and their wide gaps."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby

from retrieval.readers.characters import raised
from retrieval.readers.pdf.words import Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
BULLETS = "•●○◦▪■□▫◆◇❖➢➤►▶▷✓✔❑❒☐✗✘⇒∙·\uf000-\uf0ff"
MARKER = re.compile(rf"[{BULLETS}]|[-–*o](?= |$)|\(?(?:\d{{1,2}}|[a-zA-Z]|[ivx]{{2,4}})[.)](?= |$)|\[\d+\](?= |$)")
# TeX's older fonts print an accent, then the letter under it.
ACCENTS = dict(zip("¨´ˆ˜ˇ¸˚", "\u0308\u0301\u0302\u0303\u030c\u0327\u030a", strict=True))
LOOSE_ACCENT = re.compile("[¨´ˆ] ?[aeiouyıAEIOU]|˜[anoANO]|ˇ[cszreCSZR]|¸[cC]|˚[aA]")
WIDE_GAP = 1.0  # In ems, as are all distances here.


@dataclass(slots=True)
class Span:
    """A stretch of a line between wide gaps."""

    text: str
    left: float
    right: float


@dataclass(slots=True)
class Line:
    spans: list[Span]
    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool
    monospaced: bool
    opens_bold: bool
    underlined: bool = False
    bulleted: bool = False  # By a shape, where others use a character.


def lines_of(words: list[Word]) -> list[Line]:
    groups: list[list[Word]] = []
    y = size = 0.0
    for word in words:
        own_size = word.style.size
        if groups and abs(word.y - y) < 0.8 * max(size, own_size) and follows(groups[-1], word, size):
            groups[-1].append(word)
            if own_size > size and len(word.text) > 1:
                y, size = word.y, own_size
        else:
            groups.append([word])
            y, size = word.y, own_size
    return [line_of(group) for group in groups]


def follows(line: list[Word], word: Word, size: float) -> bool:
    last = line[-1]
    if word.left > last.left - size:
        return True
    is_denominator = word.y > last.y + 0.3 * size and word.left > line[0].left + size
    return is_denominator or any(RIGHT_TO_LEFT.search(other.text) for other in (word, *line[-8:]))


def line_of(words: list[Word]) -> Line:
    main = max(words, key=lambda word: len(word.text) * word.style.size**3)
    size = main.style.size
    if any(word.y != main.y for word in words):
        words = with_scripts(words, main)
    is_backwards = bool(RIGHT_TO_LEFT.search(main.text)) or bool(RIGHT_TO_LEFT.search(words[0].text))
    if is_backwards:
        words = with_latin_forwards(words)
    spans = [Span(words[0].text, words[0].left, words[0].right)]
    span, last = spans[0], words[0]
    for word in words[1:]:
        gap = word.left - span.right
        if gap > WIDE_GAP * size and not is_backwards and not MARKER.fullmatch(span.text):
            spans.append(span := Span(word.text, word.left, word.right))
        else:
            is_apart = word.spaced or gap > 0.2 * size or abs(word.y - last.y) > 0.5 * size
            span.text += f" {word.text}" if is_apart else word.text
            if word.right > span.right:
                span.right = word.right
        last = word
    for span in spans:
        span.text = mended(span.text)
    lettered = [word.style for word in words if word.text[0].isalnum()] or [main.style]
    return Line(
        spans,
        " ".join(span.text for span in spans),
        min(word.left for word in words) if is_backwards else words[0].left,
        span.right,
        main.y,
        size,
        all(style.bold for style in lettered),
        all(style.font.monospaced for style in lettered),
        lettered[0].bold,
    )


def with_latin_forwards(words: list[Word]) -> list[Word]:
    """pdfium turns a Hebrew or Arabic line round word by word, any English phrase in it included."""
    result: list[Word] = []
    for is_latin, group in groupby(words, lambda word: word.text.isascii() and any(map(str.isalpha, word.text))):
        run = list(group)
        if is_latin:
            run.sort(key=lambda word: word.left)
            for word in run:
                word.spaced = True
        result += run
    return result


def with_scripts(words: list[Word], main: Word) -> list[Word]:
    """Each run of small raised or lowered words becomes one word on the baseline."""
    size = main.style.size
    if RIGHT_TO_LEFT.search(main.text):
        return words

    def height(word: Word) -> int:
        rise = (main.y - word.y) / size
        return 0 if word.style.size > 0.9 * size else 1 if rise > 0.18 else -1 if rise < -0.08 else 0

    result: list[Word] = []
    above = ""  # The raised run just before, as it was.
    for level, group in groupby(words, height):
        run = list(group)
        if not level or not result or run[0].left - result[-1].right > WIDE_GAP * size:
            if result and not result[-1].end and run[0].left - result[-1].right < 0.15 * size:
                run[0].spaced = False  # pdfium takes the step back to the baseline for a space.
            result += run
            above = ""
            continue
        text, first, last = "".join(word.text for word in run), run[0], result[-1]
        is_attached = first.left - last.right < 0.15 * size
        is_stacked = bool(above) and level < 0 and first.left < last.right - 0.1 * size
        if is_stacked and (last.spaced or abs(first.left + run[-1].right - last.left - last.right) < 0.05 * size):
            last.text, last.spaced = f"{grouped(above)}/{grouped(text)}", True
            last.right = max(last.right, run[-1].right)
        else:
            is_plain = text.isdigit() and not above and not last.text[-1].isdigit()  # As in H2O, but not 101_2.
            shown = raised(text) if level > 0 else text if is_plain else f"_{grouped(text)}"
            if level > 0 and not is_attached and len(run) > 3:
                shown = " ".join(word.text for word in run)
            result.append(Word(shown, first.left, run[-1].right, main.y, first.style, not is_attached, 0, 0))
        above = text if level > 0 else ""
    return result


def grouped(text: str) -> str:
    return text if text.isalnum() else f"({text})"


def mended(text: str) -> str:
    if text.isascii():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = LOOSE_ACCENT.sub(lambda m: unicodedata.normalize("NFC", m[0][-1].replace("ı", "i") + ACCENTS[m[0][0]]), text)
    text = re.sub("\u0338 ?(.)", lambda negated: unicodedata.normalize("NFC", f"{negated[1]}\u0338"), text)
    return re.sub("^[\uf000-\uf0ff●○◦▪■] ?", "• ", text).rstrip()
