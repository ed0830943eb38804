"""Positions on a page: in points, with x along the page's main lines of text and y down them."""

from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


def bounds(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """A point of PDF space, for text that runs `turns` quarter turns anticlockwise."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def upright_box(left: float, bottom: float, right: float, top: float, turns: int) -> Box:
    (x1, y1), (x2, y2) = upright(left, bottom, turns), upright(right, top, turns)
    return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
