"""Groups the pieces of a table into columns and *levels*. A level is the pieces at one height on the page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sitecrawler.extraction.pdf.sheet import Line
from sitecrawler.extraction.pdf.tables import FIGURE

_BULLETS = frozenset("•●▪◦·\uf0b7\uf0a7")


class Column(NamedTuple):
    left: float
    right: float
    levels: frozenset[int]  # the indexes of the levels at which the column has text


def levels_of(pieces: list[Line]) -> list[list[Line]]:
    """Groups pieces into levels, from the top down. Each level is sorted from left to right."""
    levels: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        first = levels[-1][0] if levels else None
        if first and piece.top + piece.bottom - first.top - first.bottom < 0.7 * max(piece.height, first.height):
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return [sorted(level, key=lambda piece: piece.left) for level in levels]


def columns_of(levels: list[list[Line]]) -> list[Column]:
    """Places the narrowest pieces first, so that a piece that spans two columns does not merge them."""
    spans = [
        Column(piece.left, piece.right, frozenset([number]))
        for number, level in enumerate(levels)
        for piece in level
        if piece.text not in _BULLETS or piece is level[-1]
    ]
    columns: list[Column] = []
    for span in sorted(spans, key=lambda span: span.right - span.left):
        met = [column for column in columns if column.left < span.right and span.left < column.right]
        if len(met) < 2 or _are_one(met):
            columns = [*(column for column in columns if column not in met), _united([span, *met])]
    columns.sort(key=lambda column: column.left)
    # A left-aligned heading may not overlap its right-aligned figures, so merge such columns.
    has_head = not any(FIGURE.fullmatch(piece.text) for piece in levels[0])
    while pairs := [
        pair
        for pair in pairwise(columns)
        if _are_one(pair) and any(one.levels == {0} or (has_head and 0 in one.levels) for one in pair)
    ]:
        pair = min(pairs, key=lambda pair: pair[1].left - pair[0].right)
        at = columns.index(pair[0])
        columns[at : at + 2] = [_united(pair)]
    return columns


def under(piece: Line, columns: list[Column]) -> list[int]:
    """Returns the indexes of the columns that a piece overlaps. A bullet overlaps none, and takes the next column."""
    met = [n for n, column in enumerate(columns) if column.left < piece.right and piece.left < column.right]
    return met or [n for n, column in enumerate(columns) if piece.left <= column.right][:1]


def _are_one(columns: Sequence[Column]) -> bool:
    """Whether these columns never have text at the same level, and so may be one column."""
    return sum(len(column.levels) for column in columns) == len(_united(columns).levels)


def _united(columns: Sequence[Column]) -> Column:
    lefts, rights, levels = zip(*columns, strict=True)
    return Column(min(lefts), max(rights), frozenset().union(*levels))
