"""What a page draws besides text: the lines of its tables, its pictures, and whatever text could stand out against."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from retrieval.readers.pdf import calls
from retrieval.readers.pdf.geometry import Box, upright_box

THIN = 3.0
LARGEST_DOT = 12.0
MOST_SHAPES = 8_000  # More are a plot or a map, which is slow to go through and holds no table.
MOST_SEGMENTS = 600
WHITE = 245


@dataclass(slots=True)
class Drawing:
    across: list[Box] = field(default_factory=list)
    down: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    backdrops: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    shapes: int = 0


def sheet_of(page: pdfium.PdfPage, turns: int) -> Box:
    left, bottom, right, top = page.get_bbox()
    return upright_box(left, bottom, right, top, turns)


def drawing_of(page: pdfium.PdfPage, turns: int) -> Drawing:
    drawing = Drawing()
    objects = (calls.page_object(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page.raw)))
    for shape, kind, placement in shapes_among(objects, pdfium.PdfMatrix()):
        drawing.shapes += 1
        if drawing.shapes > MOST_SHAPES:
            return Drawing([], [], drawing.pictures, [sheet_of(page, turns)], [], drawing.shapes)
        edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(shape, *edges)
        left, bottom, right, top = placement.on_rect(*(edge.value for edge in edges))
        box = upright_box(left, bottom, right, top, turns)
        if 1.5 < box.width < LARGEST_DOT and abs(box.width - box.height) < 1.5:
            drawing.dots.append(box)
        if kind != raw.FPDF_PAGEOBJ_PATH:
            drawing.backdrops.append(box)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                drawing.pictures.append(box)
        elif min(box.width, box.height) <= THIN:
            add_rule(box, drawing)
        else:
            filled, stroked = ctypes.c_int(), ctypes.c_int()
            raw.FPDFPath_GetDrawMode(shape, filled, stroked)
            if filled.value and not is_white(shape):
                drawing.backdrops.append(box)
            if stroked.value:
                for side in sides(shape, matrix_of(shape).multiply(placement), turns):
                    add_rule(side, drawing)
    return drawing


def shapes_among(addresses: Iterator[int], placement: pdfium.PdfMatrix) -> Iterator[tuple[Any, int, pdfium.PdfMatrix]]:
    for address in addresses:
        kind = calls.object_type(ctypes.c_void_p(address))
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        shape = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inside = (calls.form_object(shape, index) for index in range(raw.FPDFFormObj_CountObjects(shape)))
            yield from shapes_among(inside, matrix_of(shape).multiply(placement))
        else:
            yield shape, kind, placement


def matrix_of(shape: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(shape, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def is_white(shape: Any) -> bool:
    channels = [ctypes.c_uint() for _ in range(4)]
    return bool(raw.FPDFPageObj_GetFillColor(shape, *channels)) and min(c.value for c in channels[:3]) >= WHITE


def sides(path: Any, matrix: pdfium.PdfMatrix, turns: int) -> list[Box]:
    """The straight pieces of a path that has no curve."""
    points = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), MOST_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((kind, matrix.on_point(x.value, y.value)))
    return [
        upright_box(start[0], start[1], end[0], end[1], turns)
        for (_, start), (kind, end) in pairwise(points)
        if kind == raw.FPDF_SEGMENT_LINETO
    ]


def add_rule(box: Box, drawing: Drawing) -> None:
    if box.height <= THIN < box.width:
        drawing.across.append(box)
    elif box.width <= THIN < box.height:
        drawing.down.append(box)
