"""Rows of cells as a Markdown table, and text that must not be taken for Markdown's structure."""

import re

from sitecrawler.extraction.document import TooLarge
from sitecrawler.extraction.markdown_blocks import pipe_table
from sitecrawler.model.reasons import too_large

MAX_CELLS = 250_000  # of a file: for each table, its rows times its columns, less those that are empty

# A heading, or the start of a block that would swallow the headings after it, even behind the mark of a list or quote.
_STRUCTURE = re.compile(
    r"^((?:[-*+] |> ?|\d+[.)] )*+)(?=#{1,6}(?: |$)|```|~~~|<[!?]|<(?i:pre|script|style|textarea)\b|(?:=+|-+)$)",
    re.MULTILINE,
)


class Spanned(str):
    """The text of a merged cell, in the further places that the cell covers."""


def escape(text: str) -> str:
    return _STRUCTURE.sub(r"\1\\", text)


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(f"the file is too large: it passes the limit of {MAX_CELLS:,} cells")


class Tables:
    """Writes the tables of one file, within the limits that they share."""

    def __init__(self, max_size: int) -> None:
        self._max_size = max_size
        self._cells = self._size = 0

    def table(self, rows: list[list[str]]) -> str:
        """The first row is the heading. Each cell is one line of text."""
        rows = [row for row in rows if any(row)]
        columns = sorted({place for row in rows for place, cell in enumerate(row) if cell})
        self._cells += len(rows) * len(columns)
        check_cells(self._cells)
        self._size += sum(len(cell) for row in rows for cell in row)
        if self._size > self._max_size:
            raise TooLarge(too_large(self._max_size, " once unpacked").message)
        lines = [[row[place] if place < len(row) else "" for place in columns] for row in rows]
        return pipe_table(lines) if lines else ""

    def sheet(self, rows: list[list[str]]) -> str:
        """Writes the title rows at a sheet's top as paragraphs, so that the table begins with its real heading row."""
        rows = [row for row in rows if any(row)]
        filled = [[place for place, cell in enumerate(row) if cell and not isinstance(cell, Spanned)] for row in rows]
        start = next((number for number, places in enumerate(filled) if len(places) > 1), 0)
        # A lone cell above the second of two columns is the heading row, since a column of labels often has no heading.
        if start and len(filled[start]) == 2 and filled[start - 1] == filled[start][1:]:
            start -= 1
        titles = [escape(row[places[0]]) for row, places in zip(rows[:start], filled, strict=False) if places]
        return "\n\n".join([*titles, self.table(rows[start:])])
