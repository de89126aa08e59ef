"""Tables: from the lines in their cells to Markdown."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sitecrawler.extraction.characters import clean
from sitecrawler.extraction.pdf.hyphens import Spelling
from sitecrawler.extraction.pdf.sheet import Box, Line, Sheet, box_around
from sitecrawler.extraction.table_heads import with_one_head

Row = list[list[Line]]  # the lines of each cell

LEADER = re.compile(r"(?:\. ?){6}")
FIGURE = re.compile(r"[^\w\s]{0,2} ?\d[\d,.:/ ]*(?:%|[^\W\d]{1,3})?\W{0,3}")
_SLACK = 12  # points by which the edges of one table may differ from page to page


def table_of(rows: list[Row], box: Box, parts: Sequence[Line], *, banded: bool = False) -> Line:
    """Makes a table's `Line`. With `banded`, each row is the band between two rules, and may be split into several."""
    spelling = Spelling("\n".join(line.text for row in rows for cell in row for line in cell))
    cells = [
        [clean(" ".join(spelling.join([line.text for line in cell]))) for cell in single]
        for row in rows
        for single in (_unstacked(row) if banded and not _is_one(row, rows) else [row])
    ]
    return Line("\n".join(" ".join(row) for row in cells), *box, parts=parts, rows=with_one_head(cells))


def carry_heads(sheets: dict[int, Sheet]) -> None:
    """Repeats the heading row of a table that continues from the previous page. `sheets` are by page number."""
    for number, sheet in sheets.items():
        if not (before := sheets.get(number - 1)):
            continue
        # A running header or footer may still be there, but a heading or a caption begins something new.
        ends = [line for line in before.lines if line.is_table or line.top < 0.9 * before.height]
        starts = [line for line in sheet.lines if line.is_table or line.bottom > 0.08 * sheet.height]
        if ends and starts and ends[-1].bottom > 0.6 * before.height and _goes_on(ends[-1], starts[0]):
            starts[0].rows = [ends[-1].rows[0], *starts[0].rows]


def _goes_on(first: Line, second: Line) -> bool:
    if not (first.rows and second.rows) or len(first.rows[0]) != len(second.rows[0]):
        return False
    head, top = first.rows[0], second.rows[0]
    # Words above a column of figures mean that the second table has its own heading row.
    has_head = any(
        any(map(str.isalpha, cell)) and not FIGURE.fullmatch(cell) and below and all(map(FIGURE.fullmatch, below))
        for cell, *below in zip(*second.rows, strict=True)
    )
    highest = min(second.parts, key=lambda piece: piece.top, default=second)
    is_bold = {piece.bold for piece in second.parts if piece.is_level_with(highest)} == {True}
    has_head = has_head or (is_bold and not all(piece.bold for piece in second.parts))
    is_head = all(len(cell) < 60 and not cell.endswith(".") for cell in head)
    return is_head and head != top and not has_head and abs(first.left - second.left) < _SLACK


def _is_one(row: Row, rows: list[Row]) -> bool:
    """Whether a band is one row with wrapped text.

    It is if its tallest cell's lines are closer together than the bands are, and some column has one line in each band.
    """
    tallest = max(row, key=len)
    if len(tallest) < 2 or not any(all(len(cell) == 1 for cell in column) for column in zip(*rows[1:], strict=True)):
        return False
    boxes = [box_around(lines) for other in rows if (lines := [line for cell in other for line in cell])]
    between = min((below[1] - above[3] for above, below in pairwise(boxes)), default=0)
    return all(below.top - above.bottom < between - 0.25 * below.height for above, below in pairwise(tallest))


def _unstacked(row: Row) -> list[Row]:
    """Splits a band between two rules into rows. Each begins with a label that has figures level with it."""
    filled = [cell for cell in row if cell]
    if len(filled) < 2 or len(filled[0]) < 2:
        return [row]
    labels, *others = filled
    beside = {label: [line for cell in others for line in cell if line.is_level_with(label)] for label in labels}
    starts = [label for label in labels if any(FIGURE.fullmatch(line.text) for line in beside[label])]
    stacks = [sum(bool(FIGURE.fullmatch(line.text)) for line in cell) for cell in others]
    if len(starts) < 2 or max(stacks) < len(starts) or any(line.text[0] == "(" for line in starts[1:]):
        # Without figures, only full columns of short entries tell rows from wrapped text.
        is_full = len(labels) > 2 and len(others) > 1 and all(len(beside[label]) == len(others) for label in labels)
        if not is_full or any(line.text[0].islower() or len(line.text) > 25 for cell in filled for line in cell):
            return [row]
        starts = labels
    elif starts[0].text[0].isupper() and starts[1].text[0].islower():
        return [row]  # one label, wrapped
    tops = sorted(label.top for label in starts)[1:]
    rows: list[Row] = [[[] for _ in row] for _ in starts]
    for column, cell in enumerate(row):
        for line in cell:
            rows[sum(top < (line.top + line.bottom) / 2 for top in tops)][column].append(line)
    return [single for single in rows if any(single)]
