"""Reading with PDFium, which is the fastest and the most faithful."""

import ctypes
from contextlib import closing
from statistics import median_low

import pypdfium2
from pypdfium2 import raw

from sitecrawler.extraction.characters import letters
from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.pdf.arrangement import arranged
from sitecrawler.extraction.pdf.fields import filled_fields, wide_string
from sitecrawler.extraction.pdf.grids import grids_of
from sitecrawler.extraction.pdf.headings import Bookmark
from sitecrawler.extraction.pdf.pdfium_lines import page_lines
from sitecrawler.extraction.pdf.pdfium_objects import PageObject, image_area, matrix_of, page_objects
from sitecrawler.extraction.pdf.pdfium_text import TextPage
from sitecrawler.extraction.pdf.rules import page_rules
from sitecrawler.extraction.pdf.sheet import Box, Line, Sheet

_LOCKS = {
    raw.FPDF_ERR_PASSWORD: "the PDF is locked with a password",
    raw.FPDF_ERR_SECURITY: "the PDF is locked with a certificate or DRM",
}

_MIN_SIDEWAYS_WORDS = 9

_REACH = 8  # points from a sign's origin to the middle of the digit after it


class PdfiumReader:
    def __init__(self, body: bytes) -> None:
        try:
            self._pdf = pypdfium2.PdfDocument(body)
        except pypdfium2.PdfiumError as error:
            # PDFium does not clear its last error, so a file without pages inherits the previous file's.
            if error.err_code in _LOCKS and b"/Encrypt" in body:
                raise Unreadable(_LOCKS[error.err_code]) from error
            raise
        # Its one page only asks for Adobe's reader, which would draw the real ones.
        if self._pdf.get_formtype() == raw.FORMTYPE_XFA_FULL and len(self._pdf) == 1:
            self._pdf.close()
            raise Unreadable("the PDF is an XFA form, whose pages only Adobe's reader can draw")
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

    def bookmarks(self) -> list[Bookmark]:
        found = []
        for entry in self._pdf.get_toc():
            target = entry.get_dest()
            if not target:
                continue
            index = target.get_index()
            if index is not None:
                found.append(Bookmark(wide_string(raw.FPDFBookmark_GetTitle, entry), entry.level + 1, index + 1))
        return found

    def read(self, index: int) -> Sheet:
        with closing(self._pdf[index]) as page:
            shown = page.get_rotation()
            text = TextPage(page)
            upright = text.upright_rotation()
            if upright != shown:
                page.set_rotation(upright)  # in memory only, so that PDFium finds the lines of a page set sideways
                text = TextPage(page)
            objects = list(page_objects(page))
            may_have_table = len(text.text.split()) > 2
            rules = page_rules(objects) if may_have_table else []
            shown_rules = [text.as_shown(*rule) for rule in rules]
            grids = grids_of(shown_rules)
            lines, watermark = _without_watermark(page_lines(text, grids))
            sheet = Sheet(
                "pypdfium2",
                lines,
                page.get_height(),
                fields=filled_fields(page),
                grids=grids,
                rules=shown_rules,
                turn=(shown - upright) % 360,
                watermark=watermark,
                may_lack_a_sign=_may_lack_a_sign(text, objects),
                pictured=not lines and any(kind != raw.FPDF_PAGEOBJ_TEXT for kind, _, _ in objects),
                covered=image_area(objects) / max(page.get_width() * page.get_height(), 1),
            )
            _take_sideways_tables(page, sheet, rules)
            return sheet


def _without_watermark(lines: list[Line]) -> tuple[list[Line], str]:
    """Takes out words such as DRAFT, which are far larger than the text, and lie aslant or over it."""
    if len(lines) < 2:
        return lines, ""
    large = 2.5 * median_low(line.size for line in lines)
    stamps = [line for line in lines if line.size > large > 0 and _is_stamped(line, lines)]
    return [line for line in lines if line not in stamps], " ".join(line.text for line in stamps)


def _is_stamped(line: Line, lines: list[Line]) -> bool:
    if not line.upright:
        return min(line.height, line.right - line.left) > 1.8 * line.size
    # The box of large type has room above and below its letters, where a subtitle may lie.
    core = line.left, line.top + 0.3 * line.height, line.right, line.bottom - 0.3 * line.height
    if len(line.text) <= 3:
        return False
    beneath = sum(1 for other in lines if other.size < line.size / 2 and other.is_in(core))
    return beneath >= 2


def _take_sideways_tables(page: pypdfium2.PdfPage, sheet: Sheet, rules: list[Box]) -> None:
    """Turns the page in memory, and keeps that reading of its sideways text if it has a table."""
    rotation = page.get_rotation()
    for angle in (90, 270):
        aside = [line for line in sheet.lines if line.angle == angle]
        if sum(len(line.text.split()) for line in aside) < _MIN_SIDEWAYS_WORDS:
            continue
        page.set_rotation((rotation + angle) % 360)
        text = TextPage(page)
        grids = grids_of([text.as_shown(*rule) for rule in rules])
        lines = [line for line in page_lines(text, grids) if line.upright]
        found = arranged(Sheet(sheet.parser, lines, page.get_height(), grids=grids), [])
        if _letters(lines) == _letters(aside) and any(line.is_table for line in found):
            sheet.lines = [line for line in sheet.lines if line.angle != angle]
            sheet.sideways += found


def _letters(lines: list[Line]) -> list[str]:
    return sorted(letters("".join(line.text for line in lines)))


def _may_lack_a_sign(text: TextPage, objects: list[PageObject]) -> bool:
    """Whether a font that draws nothing on the page is used just before a digit. It may only be for a space.

    PDFium skips a glyph that the page's font does not have, and so may have lost a figure's sign.
    """
    by_font: dict[int | None, list[PageObject]] = {}
    for item in objects:
        kind, handle, _ = item
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            font = ctypes.cast(raw.FPDFTextObj_GetFont(handle), ctypes.c_void_p).value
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
