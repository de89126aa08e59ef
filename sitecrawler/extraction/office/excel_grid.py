"""Edits which rows and columns an .xlsx sheet has."""

import re
from bisect import bisect_left, bisect_right

from sitecrawler.extraction.office.package import Element, remove

Place = tuple[int, int]  # a row and a column, counted from 1

_ADDRESS = re.compile(r"([A-Z]{1,3})\$?(\d{1,7})")
_LETTERS = 26


def show_filtered_rows(sheet: Element, owners: list[Element]) -> None:
    """A filter is only the view in which the file was last saved. `owners` may have one: the sheet, and its tables."""
    filters = (one for owner in owners for one in owner.iterfind("{*}autoFilter[{*}filterColumn]"))
    ranges = [corners for one in filters if (corners := _places(one.get("ref")))]
    for number, row in _numbered_rows(sheet):
        if any(corners[0][0] <= number <= corners[-1][0] for corners in ranges):
            row.attrib.pop("hidden", "")


def close_gaps(sheet: Element) -> None:
    """Shrinks each run of blank rows or columns to one. anydoc makes a slot for every place up to the farthest cell."""
    cells = _filled_cells(sheet)
    merges = {merge: corners for merge in sheet.iter("{*}mergeCell") if (corners := _places(merge.get("ref")))}
    used = [*cells.values(), *(corners[0] for corners in merges.values())]
    rows = _with_gaps({row for row, _ in used})
    columns = _with_gaps({column for _, column in used})

    def address(place: Place) -> str:
        return f"{_letters(bisect_right(columns, place[1]))}{bisect_right(rows, place[0])}"

    for cell in list(sheet.iter("{*}c")):
        if cell in cells:
            cell.set("r", address(cells[cell]))
        else:
            remove(cell)
    for merge, corners in merges.items():
        merge.set("ref", ":".join(map(address, corners)))
    for number, row in _numbered_rows(sheet):
        if bisect_left(rows, number) == bisect_right(rows, number):
            remove(row)
        row.set("r", str(bisect_right(rows, number)))
    for column in list(sheet.iter("{*}col")):
        first = bisect_left(columns, _number(column, "min", 1)) + 1
        last = bisect_right(columns, _number(column, "max", 0))
        column.attrib.update({"min": str(first), "max": str(last)})
        if first > last:
            remove(column)


def _filled_cells(sheet: Element) -> dict[Element, Place]:
    cells = {}
    for number, row in _numbered_rows(sheet):
        column = 0
        for cell in row.iterchildren("{*}c"):
            stated = _places(cell.get("r"))
            column = stated[0][1] if stated else column + 1
            if len(cell):
                cells[cell] = number, column
    return cells


def _numbered_rows(sheet: Element) -> list[tuple[int, Element]]:
    """A row that states no number follows the one before it."""
    rows, number = [], 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        number = _number(row, "r", number + 1)
        rows.append((number, row))
    return rows


def _with_gaps(used: set[int]) -> list[int]:
    return sorted(used | {number + 1 for number in used})


def _number(element: Element, name: str, default: int) -> int:
    value = element.get(name, "")
    return int(value) if value.isdecimal() else default


def _places(reference: str | None) -> list[Place]:
    """The place of "B2", or the corners of "B2:D9"."""
    places = []
    for letters, row in _ADDRESS.findall(reference or ""):
        column = 0
        for letter in letters:
            column = column * _LETTERS + ord(letter) - ord("A") + 1
        places.append((int(row), column))
    return places


def _letters(column: int) -> str:
    letters = ""
    while column:
        column, last = divmod(column - 1, _LETTERS)
        letters = chr(ord("A") + last) + letters
    return letters
