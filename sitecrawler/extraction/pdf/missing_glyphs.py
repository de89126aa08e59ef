"""Finds where PDFium may have lost a figure's sign: it skips a glyph that the page's font does not have."""

import ctypes

from pypdfium2 import raw

from sitecrawler.extraction.pdf.pdfium_objects import PageObject, matrix_of
from sitecrawler.extraction.pdf.pdfium_text import TextPage

_REACH = 8  # points from a sign's origin to the middle of the digit after it


def may_lack_a_sign(text: TextPage, objects: list[PageObject]) -> bool:
    """Whether a font that draws nothing on the page is used just before a digit. It may only be for a space."""
    by_font: dict[int | None, list[PageObject]] = {}
    for item in objects:
        if item[0] == raw.FPDF_PAGEOBJ_TEXT:
            font = ctypes.cast(raw.FPDFTextObj_GetFont(item[1]), ctypes.c_void_p).value
            by_font.setdefault(font, []).append(item)
    blank = [item for items in by_font.values() if all(map(_is_blank, items)) for item in items]
    return any(_is_before_digit(text, item) for item in blank)


def _is_blank(item: PageObject) -> bool:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw.FPDFPageObj_GetBounds(item[1], left, bottom, right, top)
    return left.value == right.value


def _is_before_digit(text: TextPage, item: PageObject) -> bool:
    _, handle, outer = item
    x, y = matrix_of(handle).multiply(outer).on_point(0, 0)
    return text.character_near(x + _REACH, y + _REACH / 2, _REACH).isdigit()
