"""The tables that liteparse finds. liteparse gives a table's position, and PDFium's pieces fill its cells."""

from itertools import pairwise

from sitecrawler.extraction.characters import letters
from sitecrawler.extraction.pdf.columns import Column, columns_of, levels_of, under
from sitecrawler.extraction.pdf.layout import Region
from sitecrawler.extraction.pdf.rows import rows_of
from sitecrawler.extraction.pdf.sheet import Line, Sheet, box_around
from sitecrawler.extraction.pdf.tables import FIGURE, LEADER, table_of

_MAX_LABEL = 6  # words; more, beside a table, is a column of prose


def found_table(region: Region, pieces: list[Line], free: list[Line], sheet: Sheet) -> Line | None:
    """Builds the region's table, or returns None if the text is not laid out as one.

    `pieces` are those in the region, and `free` are all of the page's pieces that are in no table yet.
    """
    if len(region.rows) < 2 or 2 * sum(bool(LEADER.search(piece.text)) for piece in pieces) >= len(region.rows):
        return None  # a list of contents reads better line by line
    if not pieces or not all(piece.upright for piece in pieces):
        return None
    levels = _trimmed(levels_of(_with_whole_rows(pieces, free, sheet)))
    if len(levels) < 2:
        return None
    levels = _extended(levels, free)
    columns = columns_of(levels)
    pieces = [piece for level in levels for piece in level]
    if len(columns) < 2 or not _is_borne_out(levels, columns):
        return None
    rows = rows_of(levels, columns, sheet.rules, [cell for row in region.rows for cell in row if cell])
    return table_of(rows, box_around(pieces), pieces) if len(rows) > 1 else None


def _with_whole_rows(pieces: list[Line], free: list[Line], sheet: Sheet) -> list[Line]:
    """Adds the pieces that liteparse leaves out of a table: a column with blanks, or one line of a cell."""
    held, loose = dict.fromkeys(pieces), set(free)
    for line in sheet.lines:
        beside = [part for part in line.parts if part in loose and part not in held]
        if any(part in held for part in line.parts) and all(len(part.text.split()) <= _MAX_LABEL for part in beside):
            held |= dict.fromkeys(beside)
    box = box_around(list(held))
    return list(held | dict.fromkeys(piece for piece in free if piece.upright and piece.is_in(box)))


def _trimmed(levels: list[list[Line]]) -> list[list[Line]]:
    """Drops the sentences above and below the table, which run across its columns."""
    columns = columns_of(levels)
    inside = [n for n, level in enumerate(levels) if len(level) > 1 or len(under(level[0], columns)) == 1]
    return levels[inside[0] : inside[-1] + 1] if inside else []


def _extended(levels: list[list[Line]], free: list[Line]) -> list[list[Line]]:
    """Adds the lines above and below that fit the columns, since liteparse may end a table early or split it."""
    columns, held = columns_of(levels), {piece for level in levels for piece in level}
    left, top, right, bottom = box_around(list(held))
    reach = 2 + max(below[0].top - above[0].top for above, below in pairwise(levels))
    others = levels_of([piece for piece in free if piece not in held and left < piece.right and piece.left < right])

    def fits(level: list[Line], neighbour: list[Line]) -> bool:
        places = [under(piece, columns) for piece in level]
        is_aligned = all(len(place) == 1 for place in places) and len({place[0] for place in places}) == len(level)
        is_near = abs(level[0].top - neighbour[0].top) < reach and abs(level[0].size - neighbour[0].size) < 1
        return is_aligned and is_near and len(level) > 1

    for level in reversed([level for level in others if level[0].top < top]):
        if all(piece.bold for piece in levels[0]) or not fits(level, levels[0]):
            break
        levels = [level, *levels]
    for level in (level for level in others if level[0].bottom > bottom):
        if all(piece.bold for piece in level) or not fits(level, levels[-1]):
            break
        levels = [*levels, level]
    return levels


def _is_borne_out(levels: list[list[Line]], columns: list[Column]) -> bool:
    """Whether the layout is a table's: few lines cross a gutter, and each figure has a cell to itself."""
    crossing = 0
    for number, level in enumerate(levels):
        places = [(piece, under(piece, columns)) for piece in level]
        wide = [piece for piece, place in places if len(place) > 1]
        figures = [place[0] for piece, place in places if FIGURE.fullmatch(piece.text)]
        has_figures = any(not any(map(str.isalpha, letters(piece.text[-8:]))) for piece in wide)
        if len(set(figures)) < len(figures) or (number > 1 and has_figures):
            return False
        crossing += bool(wide)
    return 2 * crossing <= len(levels) and sum(len(level) > 1 for level in levels) > 1
