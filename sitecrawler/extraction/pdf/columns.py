"""Columns of prose that a page draws out of order.

Nearly every generator draws one column and then the next, and that order is trusted. It is overruled only for columns
of equal width whose sentences run on from line to line, since a table without rules must stay in rows.
"""

import math
from collections import Counter
from itertools import groupby, pairwise

from sitecrawler.extraction.pdf.sheet import Line

_MIN_LINES = 4
_MIN_WORDS = 3
_SLACK = 3  # points


def in_reading_order(rows: list[list[Line]]) -> list[list[Line]]:
    """`rows` are the lines as drawn, each cut at its wide gaps."""
    starts = Counter(round(piece.left) for row in rows for piece in row if math.isfinite(piece.left))
    edges = sorted(start for start, count in starts.items() if count >= _MIN_LINES)
    for edge in edges[1:]:
        rows = _parted_at(edge - _SLACK, rows)
    return rows


def _parted_at(gutter: float, rows: list[list[Line]]) -> list[list[Line]]:
    ordered: list[list[Line]] = []
    for crosses, group in groupby(rows, lambda row: any(piece.left < gutter < piece.right for piece in row)):
        band = list(group)
        if not crosses and _is_out_of_order(band, gutter):
            left = [part for row in band if (part := [piece for piece in row if piece.left < gutter])]
            right = [part for row in band if (part := [piece for piece in row if piece.left >= gutter])]
            if _are_columns([row[-1] for row in left], [row[0] for row in right]):
                band = left + right
        ordered += band
    return ordered


def _is_out_of_order(band: list[list[Line]], gutter: float) -> bool:
    pieces = [piece for row in band for piece in row]
    returns = [(a, b) for a, b in pairwise(pieces) if b.left < gutter <= a.left]
    if returns and all(piece.left >= gutter for piece in pieces[:_MIN_LINES]):
        last_on_the_right, first_on_the_left = returns[0]
        return first_on_the_left.bottom < last_on_the_right.top
    # A return or two to the left is the next article, or a footer.
    return len(returns) >= _MIN_LINES - 1


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    if not (_is_prose(left) and _is_prose(right)):
        return False
    narrow, wide = sorted(sorted(line.right - line.left for line in side)[len(side) // 2] for side in (left, right))
    return narrow > 0.7 * wide


def _is_prose(lines: list[Line]) -> bool:
    running_on = sum(
        below.text[0].islower() and len(above.text.split()) >= _MIN_WORDS for above, below in pairwise(lines)
    )
    return len(lines) >= _MIN_LINES and running_on >= len(lines) / 2
