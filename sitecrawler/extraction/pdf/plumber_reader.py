"""Reading with pdfplumber, which is slow but knows rules and single glyphs."""

from contextlib import closing
from io import BytesIO

import pdfplumber
from pdfplumber.utils.pdfinternals import resolve_and_decode

from sitecrawler.extraction.pdf.bidi import is_mostly_right_to_left
from sitecrawler.extraction.pdf.glyphs import lines_of
from sitecrawler.extraction.pdf.sheet import Sheet
from sitecrawler.extraction.pdf.tables import place, take_table

_MAX_EDGES = 20_000


class PlumberReader:
    def __init__(self, body: bytes) -> None:
        self._pdf = pdfplumber.open(BytesIO(body))
        self._pages = self._pdf.pages

    def __len__(self) -> int:
        return len(self._pages)

    def info(self) -> dict[str, object]:
        return {**self._pdf.metadata, "Lang": resolve_and_decode(self._pdf.doc.catalog.get("Lang"))}

    def read(self, index: int) -> Sheet:
        # An open page keeps every glyph, which over a book takes six times the memory.
        with closing(self._pages[index]) as page:
            chars = page.chars
            right_to_left = is_mostly_right_to_left("".join(char["text"] for char in chars))
            grids = page.find_tables() if len(page.edges) <= _MAX_EDGES else []
            tables = []
            # The smallest first, so that a table inside a frame is not swallowed as one of the frame's cells.
            for grid in sorted(grids, key=lambda grid: (grid.bbox[2] - grid.bbox[0]) * (grid.bbox[3] - grid.bbox[1])):
                if taken := take_table(grid.cells, chars, right_to_left):
                    table, chars = taken
                    tables.append(table)
            lines = lines_of(chars, right_to_left)
            for table in sorted(tables, key=lambda table: (table.top, table.left)):
                place(table, lines)
            return Sheet("pdfplumber", lines, page.height)
