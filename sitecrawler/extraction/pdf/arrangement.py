"""Putting PDFium's lines into liteparse's regions.

Every piece of every line comes out exactly once, so a fault in the layout can misplace text but not lose or invent it.
"""

from itertools import groupby

from sitecrawler.extraction.pdf.characters import letters
from sitecrawler.extraction.pdf.found_tables import found_table
from sitecrawler.extraction.pdf.layout import Region
from sitecrawler.extraction.pdf.ruled_tables import ruled_tables
from sitecrawler.extraction.pdf.sheet import Line, Sheet, joined

_MAX_HEADING = 200  # characters


def arranged(sheet: Sheet, regions: list[Region]) -> list[Line]:
    """The page's lines and tables in reading order. Headings have level 1, until the whole file is known."""
    pieces = [piece for line in sheet.lines for piece in line.pieces]
    homes = {piece: _home(piece, regions) for piece in pieces}
    tables = _tables(sheet, regions, homes)
    table_with = {piece: table for table in tables for piece in table.parts}

    # What is in no region stays after what was drawn before it.
    places, place = {}, 0
    for piece, home in homes.items():
        places[piece] = place = place if home is None else home

    groups: dict[int, list[Line]] = {}
    placed = set()
    for line in sheet.lines:
        for (place, table), group in groupby(line.pieces, lambda piece: (places[piece], table_with.get(piece))):
            run = list(group)
            if table is None:
                part = line if len(run) == len(line.pieces) else joined(run)
                home = homes[run[0]]
                part.heading = int(home is not None and _is_heading(regions[home]) and not part.monospaced)
                groups.setdefault(place, []).append(part)
            elif table not in placed:
                placed.add(table)
                groups.setdefault(place, []).append(table)
    return [line for place in sorted(groups) for line in _from_the_top(groups[place])]


def _home(piece: Line, regions: list[Region]) -> int | None:
    around = [index for index, region in enumerate(regions) if piece.is_in(region.box)]
    if len(around) == 1 and piece.upright:
        return around[0]
    # Regions overlap, and liteparse moves text that is set sideways.
    text = letters(piece.text)
    candidates = around if piece.upright else [*around, *range(len(regions))]
    return next((index for index in candidates if text in regions[index].letters), around[0] if around else None)


def _is_heading(region: Region) -> bool:
    return region.is_heading and 0 < len(region.letters) < _MAX_HEADING


def _tables(sheet: Sheet, regions: list[Region], homes: dict[Line, int | None]) -> list[Line]:
    """Rules are trusted, unless liteparse finds more cells: then they enclose only a part, or several columns each."""
    tables = ruled_tables(sheet.grids, list(homes))
    for index, region in enumerate(regions):
        if region.rows and (found := found_table(region, [piece for piece, home in homes.items() if home == index])):
            parts = set(found.parts)
            rivals = [table for table in tables if not parts.isdisjoint(table.parts)]
            if not _is_code(found, sheet) and _filled(found) > 1.2 * sum(map(_filled, rivals)):
                tables = [*(table for table in tables if table not in rivals), found]
    return tables


def _filled(table: Line) -> int:
    return sum(bool(cell) for row in table.rows for cell in row)


def _is_code(table: Line, sheet: Sheet) -> bool:
    """Monospaced columns amid other type are a program's output."""
    return all(piece.monospaced for piece in table.parts) and not all(line.monospaced for line in sheet.lines)


def _from_the_top(lines: list[Line]) -> list[Line]:
    """A region's lines, with what was drawn apart, such as a bullet, back in its line."""
    if not all(line.upright for line in lines):
        return lines
    rows: list[list[Line]] = []
    for line in lines:
        row = next((row for row in reversed(rows[-60:]) if _is_beside(line, row)), None)
        if row is None:
            rows.append([line])
        else:
            row.append(line)
    return [joined(sorted(row, key=lambda line: line.left)) for row in rows]


def _is_beside(line: Line, row: list[Line]) -> bool:
    return not (line.is_table or row[0].is_table) and line.is_level_with(row[0]) and any(
        -1 < max(line.left - other.right, other.left - line.right) < 2 * line.size and min(len(line.text), len(other.text)) < 5 for other in row
    )
