"""Lines from pdfplumber's glyphs, in the order in which the page draws them, which keeps columns apart."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sitecrawler.extraction.characters import UNKNOWN
from sitecrawler.extraction.pdf.bidi import has_right_to_left, logical_order
from sitecrawler.extraction.pdf.sheet import Line

Char = dict[str, Any]

_UNMAPPED = re.compile(r"\(cid:\d+\)")
_SPACE = 0.15  # the narrowest gap between words, as a share of the glyphs' height


class _Glyph(NamedTuple):
    """A glyph turned upright: `start` and `end` run along its line, `low` and `high` across it."""

    text: str
    start: float
    end: float
    low: float
    high: float
    char: Char


def lines_of(chars: Iterable[Char], right_to_left: bool) -> list[Line]:
    """`right_to_left` is the page's direction, which orders a line that mixes both."""
    lines = []
    for row in _rows(map(_upright, chars)):
        if has_right_to_left("".join(glyph.text for glyph in row)):
            text = logical_order(_spaced(sorted(row, key=lambda glyph: glyph.start + glyph.end)), right_to_left)
        else:
            text = "".join(_spaced(row))
        if text.strip():
            boxes = [(g.char["x0"], g.char["top"], g.char["x1"], g.char["bottom"]) for g in row]
            lefts, tops, rights, bottoms = zip(*boxes, strict=True)
            lines.append(Line(text.strip(), min(lefts), min(tops), max(rights), max(bottoms)))
    return lines


def _upright(char: Char) -> _Glyph:
    text = _UNMAPPED.sub(UNKNOWN, char["text"])
    x0, top, x1, bottom = char["x0"], char["top"], char["x1"], char["bottom"]
    along_x, along_y = char["matrix"][:2]
    if abs(along_x) >= abs(along_y):
        return _Glyph(text, x0, x1, top, bottom, char) if along_x > 0 else _Glyph(text, -x1, -x0, top, bottom, char)
    return _Glyph(text, -bottom, -top, x0, x1, char) if along_y > 0 else _Glyph(text, top, bottom, x0, x1, char)


def _rows(glyphs: Iterable[_Glyph]) -> Iterator[list[_Glyph]]:
    row: list[_Glyph] = []
    for glyph in glyphs:
        if row:
            last = row[-1]
            overlap = min(last.high, glyph.high) - max(last.low, glyph.low)
            if overlap < 0.4 * min(last.high - last.low, glyph.high - glyph.low):
                yield row
                row = []
        row.append(glyph)
    if row:
        yield row


def _spaced(row: list[_Glyph]) -> list[str]:
    texts = []
    reach = row[0].start
    for before, glyph in zip([row[0], *row], row, strict=False):
        size = glyph.high - glyph.low
        jumped_back = glyph.end < reach - size
        if glyph.start - reach > _SPACE * size or jumped_back:
            texts.append(" ")
        elif before.text.isdigit() and glyph.text.isdigit() and size < 0.85 * (before.high - before.low):
            texts.append("^")  # a footnote's mark or an exponent must not become one more digit of the figure
        texts.append(glyph.text)
        reach = glyph.end if jumped_back else max(reach, glyph.end)
    return texts
