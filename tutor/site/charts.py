"""Charts as server-rendered SVG. A page that has one links site/charts.css.

Across, positions are percentages, and down they are pixels: a chart fits any width, and its text keeps its size.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

register = template.Library()

HEIGHT = 180
COLOURS = 6
GRID_LINES = 4
AXIS_LABELS = 4
WARNING_SHARE = 0.8


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[int]


@register.inclusion_tag("site/column_chart.html")
def column_chart(title: str, labels: Sequence[str], series: Sequence[Series]) -> dict[str, Any]:
    """A column for each label, with the series stacked in it, and the same figures as a table."""
    series = fold(series)
    stacks = [[one.values[index] for one in series] for index in range(len(labels))]
    step = round_step(max(map(sum, stacks), default=0) / GRID_LINES)
    top, slot = step * GRID_LINES, 100 / max(1, len(labels))
    every = math.ceil(len(labels) / AXIS_LABELS) or 1
    return {
        "title": title,
        "series": series,
        "rows": list(zip(labels, stacks, strict=True)),
        "height": HEIGHT,
        "grid": [{"y": HEIGHT - HEIGHT * value // top, "value": value} for value in range(0, top + 1, step)],
        "axis": [
            {"x": f"{(index + 0.5) * slot:.2f}%", "label": labels[index]}
            for index in range(every // 2, len(labels), every)
        ],
        "blocks": list(blocks(labels, series, top, slot)),
    }


def blocks(labels: Sequence[str], series: Sequence[Series], top: int, slot: float) -> Iterator[dict[str, object]]:
    for index, label in enumerate(labels):
        reached = 0
        for colour, one in enumerate(series, 1):
            if value := one.values[index]:
                reached += value
                yield {
                    "x": f"{(index + 0.12) * slot:.2f}%",
                    "width": f"{0.76 * slot:.2f}%",
                    "y": f"{HEIGHT * (1 - reached / top):.1f}",
                    "height": f"{HEIGHT * value / top:.1f}",
                    "colour": colour,
                    "hint": f"{label}, {one.name}: {value:,}",
                }


def fold(series: Sequence[Series]) -> list[Series]:
    """Largest first. Those for which no colour is left become one."""
    ordered = sorted(series, key=lambda one: -sum(one.values))
    if len(ordered) <= COLOURS:
        return ordered
    rest = zip(*(one.values for one in ordered[COLOURS - 1 :]), strict=True)
    return [*ordered[: COLOURS - 1], Series(_("Others"), [sum(values) for values in rest])]


def round_step(least: float) -> int:
    """The next of 1, 2, 5, 10, 20, 50 and so on."""
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


@register.simple_tag
def share_bar(part: float | Decimal, whole: float | Decimal, is_limit: bool = False) -> str:
    """How much of a whole a part is. It is hidden from screen readers, so write the figures beside it."""
    share = min(1.0, float(part) / float(whole)) if whole else 0.0
    tone = "" if not is_limit or share < WARNING_SHARE else "warning" if share < 1 else "error"
    return format_html(
        '<svg class="share-bar {}" aria-hidden="true"><rect width="{}" height="100%"/></svg>', tone, f"{share:.1%}"
    )
