"""The tables that liteparse finds, checked against PDFium's letters and written in PDFium's characters."""

import unicodedata
from collections import Counter

from sitecrawler.extraction.pdf.characters import letters
from sitecrawler.extraction.pdf.layout import Cell, Region
from sitecrawler.extraction.pdf.sheet import Line
from sitecrawler.extraction.pdf.tables import LEADER, table_of

# What liteparse makes of a word.
_FLATTENED = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---", "^")
_UNSURE = str.maketrans("", "", "\\*-_")


def found_table(region: Region, pieces: list[Line]) -> Line | None:
    """None unless the table has exactly the letters and digits of the pieces that it takes as its parts."""
    if len(region.rows) < 2 or 2 * sum(bool(LEADER.search(piece.text)) for piece in pieces) >= len(region.rows):
        return None  # a list of contents reads better line by line
    if not _agree(region, pieces):
        # What it left out stays on the page as text.
        words = {letters(word) for row in region.rows for cell in row for word in cell.text.split()}
        pieces = [
            piece
            for piece in pieces
            if letters(piece.text) in region.letters or all(letters(word) in words for word in piece.text.split())
        ]
        if not _agree(region, pieces):
            return None
    spellings = {word.translate(_FLATTENED): word for piece in pieces for word in piece.text.split()}
    width = max(map(len, region.rows))
    rows = [[_lines(cell, pieces, spellings) for cell in row] + [[]] * (width - len(row)) for row in region.rows]
    # A tick or a dash has no letters to check.
    written = "".join(line.text for row in rows for cell in row for line in cell).translate(_FLATTENED)
    pieces = [piece for piece in pieces if letters(piece.text) or _signs(piece.text) in _signs(written)]
    return table_of(rows, region.box, pieces) if pieces else None


def _agree(region: Region, pieces: list[Line]) -> bool:
    """liteparse repeats a cell that spans columns or rows, so a text that recurs may be on the page only once."""
    distinct = "".join({cell.text for row in region.rows for cell in row})
    on_the_page = Counter(letters("".join(piece.text for piece in pieces)))
    return Counter(letters(distinct)) <= on_the_page <= Counter(region.letters)


def _signs(text: str) -> str:
    """Without what liteparse adds as Markdown, or takes for the hyphen of a broken word."""
    return "".join(unicodedata.normalize("NFKD", text).translate(_FLATTENED).translate(_UNSURE).split())


def _lines(cell: Cell, pieces: list[Line], spellings: dict[str, str]) -> list[Line]:
    if not cell.text.strip():
        return []
    held = [piece for piece in pieces if piece.is_in(cell.box)] if cell.box else []
    if held and _signs("".join(piece.text for piece in held)) == _signs(cell.text):
        return held
    return [Line(" ".join(spellings.get(word, word) for word in cell.text.split()), *(cell.box or (0, 0, 0, 0)))]
