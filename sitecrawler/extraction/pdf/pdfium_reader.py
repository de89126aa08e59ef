"""Reading with PDFium, which is the fastest and the most faithful."""

from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.pdf.fields import filled_fields, wide_string
from sitecrawler.extraction.pdf.grids import grids_of
from sitecrawler.extraction.pdf.headings import Bookmark
from sitecrawler.extraction.pdf.missing_glyphs import may_lack_a_sign
from sitecrawler.extraction.pdf.pdfium_lines import page_lines
from sitecrawler.extraction.pdf.pdfium_objects import image_area, page_objects
from sitecrawler.extraction.pdf.pdfium_text import TextPage
from sitecrawler.extraction.pdf.rules import page_rules
from sitecrawler.extraction.pdf.sheet import Sheet
from sitecrawler.extraction.pdf.sideways import take_sideways_tables
from sitecrawler.extraction.pdf.watermarks import without_watermark

_LOCKS = {
    raw.FPDF_ERR_PASSWORD: "the PDF is locked with a password",
    raw.FPDF_ERR_SECURITY: "the PDF is locked with a certificate or DRM",
}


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

    def bookmarks(self) -> list[Bookmark]:
        found = []
        for entry in self._pdf.get_toc():
            if (target := entry.get_dest()) and (index := target.get_index()) is not None:
                found.append(Bookmark(wide_string(raw.FPDFBookmark_GetTitle, entry), entry.level + 1, index + 1))
        return found

    def read(self, index: int) -> Sheet:
        with closing(self._pdf[index]) as page:
            shown = page.get_rotation()
            text = TextPage(page)
            if (upright := text.upright_rotation()) != shown:
                page.set_rotation(upright)  # in memory only, so that PDFium finds the lines of a page set sideways
                text = TextPage(page)
            objects = list(page_objects(page))
            rules = page_rules(objects) if len(text.text.split()) > 2 else []  # too few words for a table
            shown_rules = [text.as_shown(*rule) for rule in rules]
            grids = grids_of(shown_rules)
            lines, watermark = without_watermark(page_lines(text, grids))
            sheet = Sheet(
                "pypdfium2",
                lines,
                page.get_height(),
                fields=filled_fields(page),
                grids=grids,
                rules=shown_rules,
                turn=(shown - upright) % 360,
                watermark=watermark,
                may_lack_a_sign=may_lack_a_sign(text, objects),
                pictured=not lines and any(kind != raw.FPDF_PAGEOBJ_TEXT for kind, _, _ in objects),
                covered=image_area(objects) / max(page.get_width() * page.get_height(), 1),
            )
            take_sideways_tables(page, sheet, rules)
            return sheet
