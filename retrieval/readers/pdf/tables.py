"""Tables with ruled cells. Each word goes to the cell that the nearest rules around it make."""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from retrieval.readers.hyphens import join_lines
from retrieval.readers.pdf.drawing import Drawing
from retrieval.readers.pdf.geometry import Box, bounds
from retrieval.readers.pdf.lines import Line, lines_of
from retrieval.readers.pdf.words import Word

SLACK = 2.5
MOST_RULES = 400
FIGURE = re.compile(r"[-+−$€£]?\d[\d.,% ]*")


@dataclass(slots=True)
class Table:
    rows: list[list[str]]
    box: Box
    has_header: bool


def take_tables(words: list[Word], drawing: Drawing) -> list[Table | list[Word]]:
    """The page's tables, and the runs of words between them."""
    across, down = joined(drawing.across), [flipped(rule) for rule in joined([flipped(rule) for rule in drawing.down])]
    parts: list[Table | list[Word]] = [words]
    if len(across) > MOST_RULES or len(down) > MOST_RULES:
        return parts
    for grid_across, grid_down in grids(across, down):
        box = bounds(grid_across + grid_down)
        inside = [word for part in parts if isinstance(part, list) for word in part if box.holds(*middle(word))]
        if table := table_of(inside, grid_across, grid_down, box):
            parts = with_table(parts, table, inside)
    return parts


def with_table(parts: list[Table | list[Word]], table: Table, inside: list[Word]) -> list[Table | list[Word]]:
    taken = set(map(id, inside))
    result: list[Table | list[Word]] = []
    for part in parts:
        if isinstance(part, Table):
            result.append(part)
            continue
        for is_taken, group in groupby(part, lambda word: id(word) in taken):
            run = list(group)
            if not is_taken or run[0] is inside[0]:
                result.append(table if is_taken else run)
    return result


def flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def middle(word: Word) -> tuple[float, float]:
    return (word.left + word.right) / 2, word.y - word.style.size / 3


def joined(pieces: list[Box]) -> list[Box]:
    """Level rules, from the top. Word draws each cell's side separately."""
    levels: list[list[Box]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top):
        if not levels or piece.top - levels[-1][0].top > SLACK:
            levels.append([])
        levels[-1].append(piece)
    rules: list[Box] = []
    for level in levels:
        y = (level[0].top + level[0].bottom) / 2
        for number, piece in enumerate(sorted(level)):
            if number and piece.left <= rules[-1].right + 2 * SLACK:
                rules[-1] = Box(rules[-1].left, y, max(rules[-1].right, piece.right), y)
            else:
                rules.append(Box(piece.left, y, piece.right, y))
    return rules


def grids(across: list[Box], down: list[Box]) -> list[tuple[list[Box], list[Box]]]:
    """Sets of rules that touch each other."""
    found: list[tuple[set[Box], set[Box]]] = []
    for post in down:
        rails = {
            rail
            for rail in across
            if rail.left - SLACK <= post.left <= rail.right + SLACK
            and post.top - SLACK <= rail.top <= post.bottom + SLACK
        }
        posts = {post}
        for other in [grid for grid in found if not rails.isdisjoint(grid[0])]:
            found.remove(other)
            rails |= other[0]
            posts |= other[1]
        if rails:
            found.append((rails, posts))
    return [(sorted(rails, key=flipped), sorted(posts)) for rails, posts in found if len(rails) + len(posts) > 3]


def table_of(words: list[Word], across: list[Box], down: list[Box], box: Box) -> Table | None:
    cells: defaultdict[tuple[float, float], list[Word]] = defaultdict(list)
    bottoms = {}
    for word in words:
        x, y = middle(word)
        rails = [rail.top for rail in across if rail.left <= x <= rail.right]
        top = max((level for level in rails if level <= y), default=box.top)
        left = max((post.left for post in down if post.left <= x and post.top <= y <= post.bottom), default=box.left)
        cells[top, left].append(word)
        bottoms[top, left] = min((level for level in rails if level > y), default=box.bottom)
    tops, lefts = sorted({top for top, _ in cells}), sorted({left for _, left in cells})
    if len(lefts) < 2 or len(cells) < len(tops) * 1.2:
        return None  # A frame around text, or the lines of a figure.
    rows: list[list[str]] = []
    spanning: list[tuple[float, str]] = [(box.top, "")] * len(lefts)
    for top in tops:
        lines = [lines_of(cells.get((top, left), [])) for left in lefts]
        row = [join_lines(line.text for line in cell) for cell in lines]
        for column, text in enumerate(row):
            if text:
                spanning[column] = bottoms[top, lefts[column]], text
            elif spanning[column][0] > top + SLACK and len(spanning[column][1]) < 40:
                row[column] = spanning[column][1]  # A week that spans three rows belongs to each.
        rows += unstacked(lines) or [row]
    heads = [word.style.bold for (top, _), cell in cells.items() if top == tops[0] for word in cell]
    return Table(rows, box, all(heads) and not all(word.style.bold for word in words))


def unstacked(cells: list[list[Line]]) -> list[list[str]]:
    """Where no rules part the rows, a "cell" holds a column of figures, level with the lines beside it."""
    filled = [cell for cell in cells if cell]
    figures = [cell for cell in filled if len(cell) > 1 and all(FIGURE.fullmatch(line.text) for line in cell)]
    if not figures or len(filled) < 2:
        return []
    starts = sorted(line.y - line.size / 2 for line in max(figures, key=len))
    rows: list[list[list[str]]] = [[[] for _ in cells] for _ in starts]
    for column, cell in enumerate(cells):
        for line in cell:
            rows[max(0, bisect(starts, line.y) - 1)][column].append(line.text)
    is_level = all(row[cells.index(filled[0])] for row in rows) and all(sum(map(bool, row)) > 1 for row in rows)
    return [[join_lines(texts) for texts in row] for row in rows] if is_level and len(rows) > 2 else []
