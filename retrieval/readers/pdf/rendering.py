"""A page as a picture, with the places of a quote on it."""

import base64
import ctypes
import io
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium

from retrieval.extraction import UnreadableDocument
from retrieval.readers.characters import letters
from retrieval.readers.pdf.geometry import Box, bounds
from retrieval.readers.pdf.reader import open_pdf
from retrieval.readers.pdf.words import text_of
from retrieval.readers.translation import _

LONGEST_SIDE = 1_600
LONGEST_QUOTE = 4_000
SHORTEST_MATCH = 4
SURE_MATCH = 12  # A shorter piece counts only beside the one before it.
GRID = 10_000


def render(path: Path, number: int, quote: str) -> dict[str, Any]:
    with open_pdf(path) as document:
        if not 1 <= number <= len(document):
            raise UnreadableDocument(_("This document has no page %s.") % number)
        page = document[number - 1]
        picture = page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil()
        boxes = boxes_of(quote, page)
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=1)
    fractions = [(box.left, box.top, box.width, box.height) for box in boxes]
    encoded = base64.b64encode(png.getvalue()).decode()
    return {"png": encoded, "width": picture.width, "height": picture.height, "boxes": fractions}


def boxes_of(quote: str, page: pdfium.PdfPage) -> list[Box]:
    """Only letters and digits are compared, since reading changes hyphens, spaces, ligatures and superscripts."""
    text = text_of(page)
    found = [(letter, index) for index, character in enumerate(text.text) for letter in letters(character)]
    boxes: list[Box] = []
    for position in matching("".join(letter for letter, _box in found), letters(quote)[:LONGEST_QUOTE]):
        box = on_picture(text.page.get_charbox(found[position][1], loose=True), page)
        if boxes and is_next(boxes[-1], box):
            boxes[-1] = bounds([boxes[-1], box])
        else:
            boxes.append(box)
    return boxes


def matching(page: str, quote: str) -> list[int]:
    """Positions in `page`. Reading also reorders blocks and repeats cells, so a quote may lie in several pieces."""
    positions: set[int] = set()
    near, start, total = 0, 0, len(quote)
    while start < total:
        length = 0
        while start + length < total and quote[start : start + length + 1] in page:
            length += 1
        if length >= min(total, SHORTEST_MATCH):
            piece = quote[start : start + length]
            before, after = page.rfind(piece, 0, near + length), page.find(piece, near)
            at = min((place for place in (after, before) if place >= 0), key=lambda place: abs(place - near))
            if length >= min(total, SURE_MATCH) or (positions and abs(at - near) < 40):
                positions.update(range(at, near := at + length))
        start += max(1, length)
    return sorted(positions) if len(positions) > total / 2 else []


def on_picture(edges: tuple[float, float, float, float], page: pdfium.PdfPage) -> Box:
    """pdfium allows for the page's rotation and crop."""
    corners = []
    for x, y in (edges[:2], edges[2:]):
        across, down = ctypes.c_int(), ctypes.c_int()
        pdfium.raw.FPDF_PageToDevice(page.raw, 0, 0, GRID, GRID, 0, x, y, across, down)
        corners.append(Box(*[min(max(value.value / GRID, 0), 1) for value in (across, down)] * 2))
    return bounds(corners)


def is_next(line: Box, letter: Box) -> bool:
    is_level = min(line.bottom, letter.bottom) - max(line.top, letter.top) > 0.4 * min(line.height, letter.height)
    return is_level and max(letter.left - line.right, line.left - letter.right) < 2.5 * letter.height
