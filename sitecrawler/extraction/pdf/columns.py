"""The levels and the columns in which the pieces of a table stand."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sitecrawler.extraction.pdf.sheet import Line
from sitecrawler.extraction.pdf.tables import FIGURE

_BULLETS = frozenset("•●▪◦·\uf0b7\uf0a7")


class Column(NamedTuple):
    left: float
    right: float
    levels: frozenset[int]  # those at which it has text


def levels_of(pieces: list[Line]) -> list[list[Line]]:
    """The pieces that are side by side, from the top down and from left to right."""
    levels: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        first = levels[-1][0] if levels else None
        if first and piece.top + piece.bottom - first.top - first.bottom < 0.7 * max(piece.height, first.height):
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return [sorted(level, key=lambda piece: piece.left) for level in levels]


def columns_of(levels: list[list[Line]]) -> list[Column]:
    """Narrow pieces mark the columns out, so that one which spans two of them does not make them one."""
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
    # A head that is set to one side may miss the figures that are set to the other.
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
    """The columns that a piece stands in. A bullet, which has none, goes with the text after it."""
    met = [n for n, column in enumerate(columns) if column.left < piece.right and piece.left < column.right]
    return met or [n for n, column in enumerate(columns) if piece.left <= column.right][:1]


def _are_one(columns: Sequence[Column]) -> bool:
    """Whether they never have text side by side."""
    return sum(len(column.levels) for column in columns) == len(_united(columns).levels)


def _united(columns: Sequence[Column]) -> Column:
    lefts, rights, levels = zip(*columns, strict=True)
    return Column(min(lefts), max(rights), frozenset().union(*levels))
