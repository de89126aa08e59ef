"""The lines of a PDFium page, with their places. Only a line's ends are measured, since every call to PDFium costs."""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from sitecrawler.extraction.pdf.characters import UNKNOWN
from sitecrawler.extraction.pdf.columns import in_reading_order
from sitecrawler.extraction.pdf.sheet import Line

# PDFium puts U+FFFE in place of a hyphen at the end of a line and the break after it.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_WORD = re.compile(r"\S+")
_GLYPH_OF_SPACE = 3


def page_lines(page: pypdfium2.PdfPage) -> list[Line]:
    rows = in_reading_order(list(_TextPage(page).rows()))
    return _mended([_joined(row) for row in rows])


class _TextPage:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._textpage = page.get_textpage()
        self._handle = self._textpage.raw
        self._frame, self._rotation = page.get_bbox(), page.get_rotation()
        # One character for each UTF-16 unit, so that offsets stay those of PDFium.
        text = self._textpage.get_text_range(errors="surrogatepass")
        self._text = re.sub("[\U00010000-\U0010ffff]", _as_surrogates, text)

    def rows(self) -> Iterator[list[Line]]:
        """Each line, cut at the gaps that might be gutters."""
        for match in _LINE.finditer(self._text):
            start, end = match.span()
            line = self._line(start, end)
            cuts = self._cuts(start, end, line.height) if not self._rotation else []
            yield [self._line(a, b) for a, b in pairwise([start, *cuts, end])] if cuts else [line]

    def _line(self, start: int, end: int) -> Line:
        text = self._text[start:end].rstrip()
        first, last = self._char(start), self._char(start + len(text) - 1)
        a, b = self._box(first), self._box(last)
        box = min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top)
        text = UNKNOWN * len(text) if self._is_glyph_numbers(first, last) else text.replace("\ufffe", "-")
        return Line(text, *self._as_shown(*box))

    def _cuts(self, start: int, end: int, height: float) -> list[int]:
        first = self._char(start)
        count = raw.FPDFText_CountRects(self._handle, first, self._char(end - 1) - first + 1)
        if count < 2:
            return []
        left, top, right, bottom = (ctypes.c_double() for _ in range(4))
        resumptions, reach = [], float("inf")
        for index in range(count):
            raw.FPDFText_GetRect(self._handle, index, left, top, right, bottom)
            if left.value - reach > 0.8 * height:
                resumptions.append(left.value)
            reach = right.value
        if not resumptions:
            return []
        words = [word.start() for word in _WORD.finditer(self._text, start, end)]
        found = {bisect_left(words, x, key=lambda word: self._box(self._char(word)).right) for x in resumptions}
        return [words[index] for index in sorted(found) if 0 < index < len(words)]

    def _char(self, offset: int) -> int:
        index: int = raw.FPDFText_GetCharIndexFromTextIndex(self._handle, offset)
        return index

    def _box(self, char: int) -> raw.FS_RECTF:
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._handle, char, box)
        return box

    def _is_glyph_numbers(self, first: int, last: int) -> bool:
        """With no Unicode map PDFium passes codes off as letters: right in old TeX fonts, "7KH" for "The" in others."""
        return bool(raw.FPDFText_HasUnicodeMapError(self._handle, first)) and any(
            raw.FPDFText_GetUnicode(self._handle, char) == _GLYPH_OF_SPACE for char in range(first, last)
        )

    def _as_shown(self, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float, float, float]:
        left, bottom, right, top = self._frame
        if self._rotation == 90:
            return y0 - bottom, x0 - left, y1 - bottom, x1 - left
        if self._rotation == 180:
            return right - x1, y0 - bottom, right - x0, y1 - bottom
        if self._rotation == 270:
            return top - y1, right - x1, top - y0, right - x0
        return x0 - left, top - y1, x1 - left, top - y0


def _as_surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _joined(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    top, bottom = min(piece.top for piece in row), max(piece.bottom for piece in row)
    return Line(" ".join(piece.text for piece in row), row[0].left, top, row[-1].right, bottom)


def _mended(pieces: list[Line]) -> list[Line]:
    """PDFium often starts a new line at a superscript or a subscript, and again after it."""
    lines = pieces[:1]
    for piece in pieces[1:]:
        last = lines[-1]
        size = min(last.height, piece.height)
        overlap = min(last.bottom, piece.bottom) - max(last.top, piece.top)
        if overlap > 0.3 * size and -0.5 * size < piece.left - last.right < size:
            last.text += piece.text if piece.text[0] in ".,;:)]" else f" {piece.text}"
            last.right = piece.right
            if piece.height > last.height:
                last.top, last.bottom = piece.top, piece.bottom
        else:
            lines.append(piece)
    return lines
