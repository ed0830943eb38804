"""A page's words, each with its place and type, in the order in which the page draws them."""

import ctypes
import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from retrieval.readers.hyphens import BREAK
from retrieval.readers.pdf import calls
from retrieval.readers.pdf.drawing import WHITE, Drawing
from retrieval.readers.pdf.fonts import Font, font_named
from retrieval.readers.pdf.geometry import Box, upright
from retrieval.readers.styles import SMALLEST_POINTS

TOKEN = re.compile(f"[^\\s{BREAK}]+{BREAK}?|{BREAK}")
SKEWED = -1


class Style(NamedTuple):
    size: float
    bold: bool
    font: Font
    turns: int  # Quarter turns anticlockwise, or SKEWED.
    faint: bool  # White or unpainted: visible, or a scan's text layer, only with something behind it.


@dataclass(slots=True)
class Word:
    """A word, or the part of one that keeps to one baseline."""

    text: str
    left: float
    right: float
    y: float  # Of the baseline.
    style: Style
    spaced: bool  # Whether white space comes before it.
    start: int  # pdfium's indices of its characters.
    end: int


class Text:
    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self.page = page  # The handle lives only as long as this.
        self.handle = page.raw
        count = page.count_chars()
        self.text = page.get_text_range(errors="replace") if count > 0 else ""
        if len(self.text) != count:  # pdfium left some characters out, so its indices would not fit.
            codes = (calls.char_code(self.handle, index) for index in range(count))
            self.text = "".join(BREAK if code == 2 else chr(code) if code < 0x110000 else " " for code in codes)
        self._styles: dict[int, Style] = {}
        self._fonts: dict[int, Font] = {}
        self._matrix, self._colour = (ctypes.c_float * 6)(), (ctypes.c_uint * 4)()
        self._channels = [ctypes.byref(self._colour, 4 * channel) for channel in range(4)]
        sample = [index for index in range(0, count, count // 20 + 1) if not self.text[index].isspace()]
        directions = Counter(self.style(index, calls.char_object(self.handle, index)).turns for index in sample)
        self.turns = max(range(4), key=directions.__getitem__)

    def style(self, index: int, text_object: int) -> Style:
        if style := self._styles.get(text_object):
            return style
        calls.char_matrix(self.handle, index, self._matrix)
        calls.char_colour(self.handle, index, *self._channels)
        a, b, c, d, _, _ = self._matrix
        size = calls.char_size(self.handle, index)
        angle = (math.degrees(math.atan2(b, a)) + (180 if size < 0 else 0)) / 90
        size = abs(size * (a * d - b * c) / (math.hypot(a, b) or 1))
        pointer = ctypes.c_void_p(text_object)
        mode = calls.object_mode(pointer)
        font = self.font(calls.object_font(pointer))
        red, green, blue, opacity = self._colour
        style = self._styles[text_object] = Style(
            round(size, 1),
            font.bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            font,
            round(angle) % 4 if abs(angle - round(angle)) < 0.1 else SKEWED,
            mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            or (mode == 0 and (min(red, green, blue) >= WHITE or not opacity)),
        )
        return style

    def font(self, address: int) -> Font:
        if address not in self._fonts:
            name = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(ctypes.cast(address, raw.FPDF_FONT), name, len(name))
            self._fonts[address] = font_named(name.value.decode("latin-1"))
        return self._fonts[address]

    def words(self) -> list[Word]:
        """pdfium is asked about the two ends of a word, and about each letter only if they differ."""
        handle, text, turns, styles = self.handle, self.text, self.turns, self._styles
        char_object, char_origin, char_box = calls.char_object, calls.char_origin, calls.char_box
        origin, box = (ctypes.c_double * 2)(), (ctypes.c_float * 4)()
        x_out, y_out = ctypes.byref(origin), ctypes.byref(origin, 8)
        far_side, sign = ((2, 1), (1, 1), (0, -1), (3, -1))[turns]
        words: list[Word] = []
        for token in TOKEN.finditer(text):
            start, end = token.span()
            first = char_object(handle, start)
            parts = [(start, end, first)]
            if end - start > 1 and first != char_object(handle, end - 1):
                parts = self.parts(start, end)
            for begin, stop, text_object in parts:
                if not text_object:
                    continue
                char_origin(handle, begin, x_out, y_out)
                char_box(handle, stop - 1, box)
                left, y = upright(origin[0], origin[1], turns) if turns else (origin[0], -origin[1])
                style = styles.get(text_object) or self.style(begin, text_object)
                shown = text[begin:stop].translate(style.font.signs) if style.font.signs else text[begin:stop]
                words.append(Word(shown, left, sign * box[far_side], y, style, begin == start, begin, stop))
        return words

    def parts(self, start: int, end: int) -> list[tuple[int, int, int]]:
        """Browsers draw each letter as an object of its own, so neighbours in one type are put together again."""
        parts: list[tuple[int, int, int]] = []
        last_look, last_x, reach = None, 0.0, 0.0
        objects = [(calls.char_object(self.handle, index), index) for index in range(start, end)]
        for text_object, group in groupby(objects, itemgetter(0)):
            indices = [index for _, index in group]
            first, stop = indices[0], indices[-1] + 1
            calls.char_matrix(self.handle, first, self._matrix)
            size = calls.char_size(self.handle, first) * math.hypot(self._matrix[0], self._matrix[1])
            x, y = upright(self._matrix[4], self._matrix[5], self.turns)
            look = size, round(y), calls.object_font(ctypes.c_void_p(text_object))
            if look == last_look and abs(x - last_x) <= reach:
                parts[-1] = parts[-1][0], stop, parts[-1][2]
            else:
                parts.append((first, stop, text_object))
            last_look, last_x, reach = look, x, 1.2 * size * len(indices)
        return parts


def text_of(page: pdfium.PdfPage) -> Text:
    """pdfium sorts a line from the left of the page as displayed, so it must be displayed with its text upright."""
    text, rotation = Text(page.get_textpage()), page.get_rotation()
    if rotation != 90 * text.turns:
        page.set_rotation(90 * text.turns)
        text = Text(page.get_textpage())
        page.set_rotation(rotation)
    return text


def visible(words: list[Word], sheet: Box, drawing: Drawing) -> list[Word]:
    left, top, right, bottom = sheet
    return [
        word
        for word in words
        if word.style.size >= SMALLEST_POINTS
        and word.right > left
        and word.left < right
        and top < word.y < bottom + word.style.size
        and not (word.style.faint and not has_backdrop(word, drawing))
    ]


def has_backdrop(word: Word, drawing: Drawing) -> bool:
    x, y = (word.left + word.right) / 2, word.y - word.style.size / 3
    return any(backdrop.holds(x, y) for backdrop in drawing.backdrops)


def straightened(words: list[Word], turns: int) -> list[Word]:
    """A label set sideways becomes one word where it starts. Large slanted text is a watermark."""
    result: list[Word] = []
    for word in words:
        if word.style.turns == turns:
            result.append(word)
        elif word.style.turns == SKEWED and word.style.size > 30:
            continue
        elif result and result[-1].style.turns == word.style.turns and is_near(result[-1], word):
            result[-1].text += " " * word.spaced + word.text
        else:
            word.right = word.left + 1
            result.append(word)
    return result


def is_near(label: Word, word: Word) -> bool:
    return word.style.turns == SKEWED or min(abs(label.left - word.left), abs(label.y - word.y)) < word.style.size / 2
