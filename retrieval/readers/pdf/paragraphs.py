"""Lines into paragraphs, list items, code and the rows of tables that have no rules."""

from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from retrieval.extraction import BlockKind
from retrieval.readers.hyphens import BREAK, join_lines
from retrieval.readers.pdf.geometry import Box
from retrieval.readers.pdf.lines import MARKER, Line, Span

SENTENCE_ENDS = (".", "!", "?", ":", ".”", '."', ".)", "。", "：")


@dataclass(frozen=True, slots=True)
class Body:
    """How most of the document is set."""

    size: float
    leading: float  # From one baseline to the next, in ems.
    monospaced: bool
    bold: bool


@dataclass(slots=True)
class Paragraph:
    kind: BlockKind
    lines: list[Line]
    cells: list[list[Span]] = field(default_factory=list)  # Of a table row: the lines of each cell.
    level: int = 0
    text: str = ""

    @property
    def box(self) -> Box:
        lines = self.lines
        top, bottom = min(line.y - line.size * 0.7 for line in lines), max(line.y for line in lines)
        return Box(min(line.left for line in lines), top, max(line.right for line in lines), bottom)


def paragraphs_of(lines: list[Line], body: Body) -> list[Paragraph]:
    lines = in_columns(lines)
    margins = right_margins(lines)
    paragraphs: list[Paragraph] = []
    for index, line in enumerate(lines):
        last = paragraphs[-1] if paragraphs else None
        nearby = lines[max(0, index - 5) : index + 5]
        if line.monospaced and not body.monospaced and "://" not in line.text[:9] and not wraps_into(last, line):
            if last and last.kind == "code" and 0 <= line.y - last.lines[-1].y < 3.5 * line.size:
                last.lines.append(line)
            else:
                paragraphs.append(Paragraph("code", [line]))
        elif last and extends_row(last, line):
            while len(paragraphs) > 1 and len(last.lines) < 4 and is_top_of_first_cell(paragraphs[-2], last, line):
                top = paragraphs.pop(-2).lines
                last.cells[0][:0] = [span for upper in top for span in upper.spans]
                last.lines[:0] = top
            last.lines.append(line)
        elif is_row(line, nearby):
            paragraphs.append(Paragraph("table_row", [line], [[span] for span in line.spans]))
        elif last and last.kind in ("paragraph", "list_item") and continues(last, line, margins[index - 1], body):
            last.lines.append(line)
        else:
            paragraphs.append(
                Paragraph("list_item" if line.bulleted or MARKER.match(line.text) else "paragraph", [line])
            )
    for paragraph in paragraphs:
        paragraph.text = text_of(paragraph)
    return paragraphs


def text_of(paragraph: Paragraph) -> str:
    if paragraph.kind == "table_row":
        return " | ".join(join_lines(span.text for span in cell) for cell in paragraph.cells)
    if paragraph.kind != "code":
        return "• " * paragraph.lines[0].bulleted + join_lines(line.text for line in paragraph.lines)
    longest = max((span for line in paragraph.lines for span in line.spans), key=lambda span: len(span.text))
    letter, margin = max(1.0, (longest.right - longest.left) / len(longest.text)), paragraph.box.left
    rows = []
    for line in paragraph.lines:
        row = ""
        for span in line.spans:
            row = (row + " " * bool(row)).ljust(round((span.left - margin) / letter)) + span.text
        rows.append(row.replace(BREAK, "-"))
    return "\n".join(rows)


def under(header: Paragraph, row: Paragraph) -> str:
    """The row's text with its empty cells, without which the others would seem to be in the wrong columns."""
    heads = [cell[0] for cell in header.cells]
    columns = [
        min(range(len(heads)), key=lambda n: max(heads[n].left - cell[0].right, cell[0].left - heads[n].right))
        for cell in row.cells
    ]
    if len(columns) >= len(heads) or columns != sorted(set(columns)):
        return row.text
    texts = {column: join_lines(span.text for span in cell) for column, cell in zip(columns, row.cells, strict=True)}
    return " | ".join(texts.get(column, "") for column in range(columns[-1] + 1))


def wraps_into(last: Paragraph | None, line: Line) -> bool:
    """A sentence may end with a line that is all `code`."""
    if not last or last.kind == "code" or last.lines[-1].text.endswith(SENTENCE_ENDS):
        return False
    return 0 < line.y - last.lines[-1].y < 1.4 * line.size and line.text.endswith(".")


def right_margins(lines: list[Line]) -> list[float]:
    """For each line, how far the lines of its column reach. A title across two columns is no part of either."""
    margins = []
    for index, line in enumerate(lines):
        rights = sorted(
            other.right
            for other in lines[max(0, index - 15) : index + 15]
            if other.left < line.right and other.right > line.left and abs(other.size - line.size) < 1
        )
        margins.append(max([line.right, *rights[: len(rights) * 9 // 10 + 1]]))
    return margins


def continues(paragraph: Paragraph, line: Line, margin: float, body: Body) -> bool:
    last = paragraph.lines[-1]
    size, drop = max(last.size, line.size), line.y - last.y
    has_ended = last.text.endswith(SENTENCE_ENDS)
    mid_sentence = not has_ended and (line.text[0].islower() or last.text.endswith((BREAK, ",")))
    marker = MARKER.match(line.text)
    may_be_a_list = paragraph.kind == "list_item" or has_ended or line.left > last.left + 1
    if line.bulleted or (marker and (may_be_a_list or not marker[0].isascii())):
        return False
    if abs(drop) < 0.9 * size:
        return line.left - last.right < 2 * size  # The parts of a formula.
    if abs(last.size - line.size) > 0.1 * size:
        return mid_sentence and 0 < drop < 1.5 * size and last.size < 1.1 * body.size and not last.bold
    if drop < 0:
        return mid_sentence and line.left > last.right  # The next column.
    if mid_sentence and not marker:
        return drop < max(2.2, body.leading * 1.3) * size and line.left < last.right
    if drop > (body.leading + 0.25) * size or line.left > last.right or line.right < last.left:
        return False
    if last.size > 1.15 * body.size and not has_ended:
        return not marker and last.bold == line.bold  # A heading on two lines.
    is_first = len(paragraph.lines) == 1
    if (is_first and last.bold and not line.opens_bold) or (has_ended and line.opens_bold and not last.bold):
        return False
    if not is_first and has_ended and line.left > last.left + 0.8 * size:
        return False
    if not is_first and line.left < last.left - size and paragraph.lines[0].left < last.left - size:
        return False  # The next entry, where each has its first line hanging out.
    # The author ended the line, if the next word would have fitted on it.
    first_word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
    return last.right - last.left > 14 * size and last.right + min(first_word, 12 * size) + 1.5 * size > margin


def is_row(line: Line, nearby: list[Line]) -> bool:
    """A wide gap parts cells if a line close by has one in the same place. Justified text has them at random."""
    if len(line.spans) < 2:
        return False
    return any(
        min(end, other_end) - max(start, other_start) > 0.8 * line.size
        for other in nearby
        if other is not line and line.size * 0.8 < abs(other.y - line.y) < 6 * line.size
        for other_start, other_end in gaps(other)
        for start, end in gaps(line)
    )


def gaps(line: Line) -> list[tuple[float, float]]:
    return [(before.right, after.left) for before, after in pairwise(line.spans[:30])]


def is_top_of_first_cell(above: Paragraph, row: Paragraph, beside: Line) -> bool:
    """The short lines of a narrow cell pass for paragraphs until the next cell starts level with them."""
    is_level = beside.y - 0.3 * beside.size < above.lines[0].y < row.lines[0].y
    return above.kind == "paragraph" and is_level and above.box.right < beside.left


def extends_row(row: Paragraph, line: Line) -> bool:
    """Put a line that belongs to this row into its cell."""
    first, last = row.lines[0], row.lines[-1]
    is_beside = first.y - 1.5 * line.size < line.y < last.y + 0.3 * line.size and line.left > last.right + line.size / 2
    is_column = row.kind != "table_row" and sum(other.text.count(" ") > 3 for other in row.lines) > 2
    if is_beside and row.kind != "code" and not is_column and len(row.lines) < 12 and line.left > row.box.right:
        if row.kind != "table_row":
            row.kind, row.cells = (
                "table_row",
                [[Span(other.text, other.left, other.right) for other in row.lines]],
            )
        row.cells += [[span] for span in line.spans]
        return True
    if row.kind != "table_row" or not 0 < line.y - last.y < 1.6 * line.size:
        return False
    cell = row.cells[-1]
    if line.left > row.cells[-2][0].right and line.left > cell[0].left - 3 * line.size and line.left < cell[0].right:
        cell.append(line.spans[0])
        row.cells += [[span] for span in line.spans[1:]]
        return True
    return False


def in_columns(lines: list[Line]) -> list[Line]:
    """Some programs draw columns of prose across the page, line by line, as if they were a table."""
    result: list[Line] = []
    for count, group in groupby(lines, lambda line: len(line.spans)):
        run = list(group)
        texts = [span.text for line in run for span in line.spans]
        is_prose = (
            count in (2, 3)
            and len(run) > 3
            and sum(text.count(" ") >= 3 for text in texts) > 0.75 * len(texts)
            and all(
                sum(line.spans[column].text[0].islower() for line in run) > 0.4 * len(run) for column in range(count)
            )
        )
        if is_prose:
            run = [
                replace(line, spans=[span], text=span.text, left=span.left, right=span.right)
                for column in range(count)
                for line in run
                for span in [line.spans[column]]
            ]
        result += run
    return result
