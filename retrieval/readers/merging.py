"""Merged table cells, written out so that each row can be understood alone."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import zip_longest

from retrieval.readers.characters import one_line

LONGEST_REPEATED = 80
DEEPEST_HEADER = 12


class Merged(Enum):
    """Stands in a place that the cell above, or the cell to the left, reaches into."""

    UP = auto()
    LEFT = auto()


Cell = str | Merged


def unmerged(rows: Iterable[Sequence[Cell]]) -> list[list[str]]:
    """The rows that have text. A short cell that spans rows is repeated in each."""
    table: list[list[str]] = []
    previous: Sequence[Cell] = ()
    above: list[str] = []
    for row in rows:
        cells = [one_line(cell) if isinstance(cell, str) else "" for cell in row]
        if len(table) < DEEPEST_HEADER and is_second_tier(previous, row) and all(map(is_sparse, table[:-1])):
            table[-1:] = [joined_tiers(previous, cells)]
        elif any(cells):
            for column, text in enumerate(above[: len(row)]):
                if row[column] is Merged.UP and len(text) < LONGEST_REPEATED:
                    cells[column] = text
            table.append(cells)
        else:
            continue
        previous, above = row, cells
    return table


def is_sparse(row: list[str]) -> bool:
    return sum(map(bool, row)) <= 2


def is_second_tier(upper: Sequence[Cell], lower: Sequence[Cell]) -> bool:
    """As "Date | Weight" is, under an "Autumn" that spans both."""
    if Merged.LEFT not in upper or not (Merged.UP in lower or upper[0] == lower[0] == ""):
        return False
    return all(isinstance(b, str) and b.strip() for a, b in zip(upper, lower, strict=False) if a is Merged.LEFT)


def joined_tiers(upper: Sequence[Cell], lower: list[str]) -> list[str]:
    names, group = [], ""
    for cell, name in zip_longest(upper, lower, fillvalue=""):
        group = cell if isinstance(cell, str) else group
        names.append(one_line(f"{group} {name}"))
    return names
