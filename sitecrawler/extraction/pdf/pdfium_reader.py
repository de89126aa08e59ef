"""Reading with PDFium, which is the fastest and the most faithful."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.pdf.characters import UNKNOWN
from sitecrawler.extraction.pdf.fields import filled_fields, wide_string
from sitecrawler.extraction.pdf.rules import has_grid, page_objects
from sitecrawler.extraction.pdf.sheet import Line, Sheet

# PDFium puts U+FFFE in place of a hyphen at the end of a line and the break after it.
_LINE = re.compile("[^\r\n\ufffe]+\ufffe?")
_LOCKS = {
    raw.FPDF_ERR_PASSWORD: "the PDF is locked with a password",
    raw.FPDF_ERR_SECURITY: "the PDF is locked with a certificate or DRM",
}
_GLYPH_OF_SPACE = 3


class PdfiumReader:
    def __init__(self, body: bytes) -> None:
        try:
            self._pdf = pypdfium2.PdfDocument(body)
        except pypdfium2.PdfiumError as error:
            # PDFium does not clear its last error, so a file without pages inherits the previous file's.
            if error.err_code in _LOCKS and b"/Encrypt" in body:
                raise Unreadable(_LOCKS[error.err_code]) from error
            raise
        self._pdf.init_forms()

    def __len__(self) -> int:
        return len(self._pdf)

    def close(self) -> None:
        self._pdf.close()

    def info(self) -> dict[str, object]:
        info: dict[str, object] = {
            key: wide_string(raw.FPDF_GetMetaText, self._pdf, key.encode())
            for key in ("Title", "Author", "CreationDate")
        }
        return info | {"Lang": wide_string(raw.FPDFCatalog_GetLanguage, self._pdf)}

    def read(self, index: int) -> Sheet:
        with closing(self._pdf[index]) as page:
            lines = list(_lines(page))
            return Sheet(
                "pypdfium2",
                lines,
                page.get_height(),
                fields=filled_fields(page),
                ruled=bool(lines) and has_grid(page),
                pictured=not lines and any(kind != raw.FPDF_PAGEOBJ_TEXT for kind, _ in page_objects(page)),
            )


def _lines(page: pypdfium2.PdfPage) -> Iterator[Line]:
    textpage = page.get_textpage()
    handle, frame, rotation = textpage.raw, page.get_bbox(), page.get_rotation()
    # One character for each UTF-16 unit, so that offsets stay those of PDFium.
    text = re.sub("[\U00010000-\U0010ffff]", _as_surrogates, textpage.get_text_range(errors="surrogatepass"))
    for match in _LINE.finditer(text):
        words = match[0].strip()
        if not words:
            continue
        start = match.start() + match[0].index(words[0])
        first = raw.FPDFText_GetCharIndexFromTextIndex(handle, start)
        last = raw.FPDFText_GetCharIndexFromTextIndex(handle, start + len(words) - 1)
        if _is_glyph_numbers(handle, first, last):
            words = UNKNOWN * len(words)
        yield Line(words.replace("\ufffe", "-"), *_as_shown(_box(handle, first, last), frame, rotation))


def _as_surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _is_glyph_numbers(textpage: object, first: int, last: int) -> bool:
    """Without a Unicode map PDFium passes codes off as letters: right for old TeX fonts, "7KH" for "The" in TrueType."""
    return bool(raw.FPDFText_HasUnicodeMapError(textpage, first)) and any(
        raw.FPDFText_GetUnicode(textpage, index) == _GLYPH_OF_SPACE for index in range(first, last)
    )


def _box(textpage: object, first: int, last: int) -> tuple[float, float, float, float]:
    a, b = raw.FS_RECTF(), raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(textpage, first, ctypes.byref(a))
    raw.FPDFText_GetLooseCharBox(textpage, last, ctypes.byref(b))
    return min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top)


def _as_shown(box: tuple[float, ...], frame: tuple[float, ...], rotation: int) -> tuple[float, float, float, float]:
    x0, y0, x1, y1 = box
    left, bottom, right, top = frame
    if rotation == 90:
        return y0 - bottom, x0 - left, y1 - bottom, x1 - left
    if rotation == 180:
        return right - x1, y0 - bottom, right - x0, y1 - bottom
    if rotation == 270:
        return top - y1, right - x1, top - y0, right - x0
    return x0 - left, top - y1, x1 - left, top - y0
