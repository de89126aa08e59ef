"""A table set sideways on a page whose other text is upright."""

import pypdfium2

from sitecrawler.extraction.characters import letters
from sitecrawler.extraction.pdf.arrangement import arranged
from sitecrawler.extraction.pdf.grids import grids_of
from sitecrawler.extraction.pdf.pdfium_lines import page_lines
from sitecrawler.extraction.pdf.pdfium_text import TextPage
from sitecrawler.extraction.pdf.sheet import Box, Line, Sheet

_MIN_WORDS = 9


def take_sideways_tables(page: pypdfium2.PdfPage, sheet: Sheet, rules: list[Box]) -> None:
    """Turn the page in memory, and keep that reading of its sideways text if it has a table."""
    rotation = page.get_rotation()
    for angle in (90, 270):
        aside = [line for line in sheet.lines if line.angle == angle]
        if sum(len(line.text.split()) for line in aside) < _MIN_WORDS:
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
