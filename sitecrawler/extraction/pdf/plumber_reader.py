"""Reading with pdfplumber, which is slow, but opens some damaged files and gives right-to-left text glyph by glyph."""

from collections.abc import Iterable
from contextlib import closing
from io import BytesIO

import pdfplumber
from pdfplumber.utils.pdfinternals import resolve_and_decode

from sitecrawler.extraction.pdf.bidi import is_mostly_right_to_left
from sitecrawler.extraction.pdf.glyphs import lines_of
from sitecrawler.extraction.pdf.ruled_tables import ruled_tables
from sitecrawler.extraction.pdf.sheet import Line, Sheet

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
            glyphs = {Line(char["text"], char["x0"], char["top"], char["x1"], char["bottom"]): char for char in chars}

            def read(held: Iterable[Line]) -> list[Line]:
                return lines_of((glyphs[glyph] for glyph in held), right_to_left)

            tables = ruled_tables([grid.cells for grid in grids], list(glyphs), read)
            taken = {glyph for table in tables for glyph in table.parts}
            lines = read(glyph for glyph in glyphs if glyph not in taken)
            for table in sorted(tables, key=lambda table: (table.top, table.left)):
                table.rows, table.parts = [row[::-1] if right_to_left else row for row in table.rows], ()
                _place(table, lines)
            return Sheet("pdfplumber", lines, page.height)


def _place(table: Line, lines: list[Line]) -> None:
    """Insert a table after the nearest line above it in its own column, whenever the page happened to draw it."""
    above = [index for index, line in enumerate(lines) if line.top < table.top]
    in_column = [index for index in above if lines[index].left < table.right and lines[index].right > table.left]
    nearest = max(in_column or above, key=lambda index: (lines[index].top, index), default=-1)
    # A short line that comes next, such as a caption beside a centred table, is above it too.
    while nearest + 1 in above and lines[nearest + 1].top >= lines[nearest].top:
        nearest += 1
    lines.insert(nearest + 1, table)
