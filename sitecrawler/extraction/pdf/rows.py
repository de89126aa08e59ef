"""Groups the levels of an unruled table into rows. A level begins a row unless it continues the one above."""

from itertools import pairwise

from sitecrawler.extraction.pdf.columns import Column, under
from sitecrawler.extraction.pdf.sheet import Box, Line, box_around
from sitecrawler.extraction.pdf.tables import FIGURE, Row


def rows_of(levels: list[list[Line]], columns: list[Column], rules: list[Box], cells: list[Box]) -> list[Row]:
    """`cells` are the cell boxes that liteparse found."""
    boxes = [box_around(level) for level in levels]
    gaps = [below[1] - above[3] for above, below in pairwise(boxes)]
    usual = sorted(gaps)[3 * len(gaps) // 4]
    rows = [_cells(levels[0], columns)]
    for (above, below), level, gap in zip(pairwise(boxes), levels[1:], gaps, strict=True):
        new = _cells(level, columns)
        if _is_ruled(above, below, rules) or not _goes_on(rows[-1], new, gap, usual, cells):
            rows.append(new)
        else:
            rows[-1] = [old + added for old, added in zip(rows[-1], new, strict=True)]
    return _with_centred_labels(rows)


def _cells(level: list[Line], columns: list[Column]) -> Row:
    row: Row = [[] for _ in columns]
    for piece in level:
        place = under(piece, columns)
        # A title row's text goes in the first column only. Any other spanning cell is repeated in each of its columns.
        for column in place[:1] if len(level) == 1 and place[0] == 0 else place:
            row[column].append(piece)
    return row


def _is_ruled(above: Box, below: Box, rules: list[Box]) -> bool:
    top, bottom = (above[1] + above[3]) / 2, (below[1] + below[3]) / 2
    return any(top < y0 <= y1 < bottom and x0 < below[0] + 1 and below[2] - 1 < x1 for x0, y0, x1, y1 in rules)


def _figures(row: Row) -> set[int]:
    return {column for column, cell in enumerate(row) if any(FIGURE.fullmatch(line.text) for line in cell)}


def _goes_on(row: Row, new: Row, gap: float, usual: float, cells: list[Box]) -> bool:
    """Whether the level `new` continues the cells of `row`. `gap` is the space above it, and `usual` the table's."""
    pieces = [piece for cell in new for piece in cell]
    height, had, has = pieces[0].height, _figures(row), _figures(new)
    if had & has:
        return False
    if gap < min(-0.3 * height, usual - 0.2 * height):
        return True  # a cell that is centred beside a taller one
    if (had - {0} and has - {0}) or gap > 0.8 * height:
        return False
    stacked = [(old[-1], added[0]) for old, added in zip(row, new, strict=True) if old and added]
    runs_on = any(below.text[0].islower() or below.text[0] == "(" for _, below in stacked)
    if gap < usual - 0.25 * height and (runs_on or not all(new) or not all(row)):
        return True
    if has:
        return runs_on and not any(row[1:]) and bool(new[0]) and row[0][0].text[0].isupper()
    has_label = bool(new[0]) and not (row[0] and row[0][0].text[0].isupper() and new[0][0].text[0].islower())
    if runs_on and not has_label and not all(new):
        return True
    return bool(stacked) and all(any(a.is_in(cell) and b.is_in(cell) for cell in cells) for a, b in stacked)


def _with_centred_labels(rows: list[Row]) -> list[Row]:
    """If each label in the first column is centred beside a group of rows, repeats it in all rows of its group."""
    labels: list[list[Line]] = []
    for number, row in enumerate(rows[1:]):
        if row[0]:
            if number <= len(labels):
                return rows
            labels += [row[0]] * (2 * (number - len(labels)) + 1)
    if len(labels) != len(rows) - 1 or not rows[0][0]:
        return rows
    return [rows[0], *([label, *row[1:]] for label, row in zip(labels, rows[1:], strict=True))]
