"""Edits an OpenDocument file so that anydoc reads what a person sees, and no more."""

from copy import deepcopy

from lxml import etree

from sitecrawler.extraction.office.markdown import HIDDEN_SLIDE, NEW_SLIDE
from sitecrawler.extraction.office.package import Element, Package, attribute, remove
from sitecrawler.extraction.office.tables import check_cells

_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_CELLS = ("{*}table-cell", "{*}covered-table-cell")
_UNSEEN = ("{*}annotation", "{*}tracked-changes", "{*}hidden-text", f"{_SVG}title", f"{_SVG}desc")
_COLUMNS = 16_384  # the most that a sheet has


def prepare(package: Package) -> list[str]:
    """Returns the names of the tables that are left, which in a spreadsheet are its sheets."""
    with package.edit("content.xml") as root:
        hiding = _hiding_styles([*package.read("styles.xml").findall("{*}styles/{*}style"), *root.iter("{*}style")])
        for element in list(root.iter(*_UNSEEN)):
            remove(element)
        for page in list(root.iter(f"{_DRAW}page")):
            # anydoc runs all slides together, so a marker slide is put before each.
            page.addprevious(_slide(HIDDEN_SLIDE if attribute(page, "style-name") in hiding else NEW_SLIDE))
        for element in list(root.iter("{*}span", "{*}p", "{*}h", "{*}section", "{*}table", "{*}table-row")):
            if attribute(element, "style-name") in hiding or _is_hidden(element):
                remove(element)
        check_cells(sum(map(_filled_cells, root.iter("{*}table-row"))))
        for table in root.iter("{*}table"):
            _empty_hidden_columns(table)
        return [attribute(table, "name") or "" for table in root.iter("{*}table")]


def _is_hidden(element: Element) -> bool:
    is_folded = attribute(element, "visibility") in ("hidden", "collapse", "filter")
    return is_folded or attribute(element, "display") in ("none", "false")


def _hiding_styles(styles: list[Element]) -> set[str]:
    hiding = {attribute(style, "name") or "" for style in styles if any(map(_is_hidden, style.iterfind("*")))}
    # Formatting by hand makes an automatic style, which names the real one as its parent.
    return hiding | {attribute(one, "name") or "" for one in styles if attribute(one, "parent-style-name") in hiding}


def _empty_hidden_columns(table: Element) -> None:
    hidden: set[int] = set()
    place = 0
    for column in table.iter("{*}table-column"):
        start, place = place, min(place + _repeats(column), _COLUMNS)
        if _is_hidden(column):
            hidden.update(range(start, place))
    for row in table.iter("{*}table-row") if hidden else ():
        place = 0
        for cell in list(row.iterchildren(*_CELLS)):
            start, place = place, place + _repeats(cell)
            if len(cell) and not hidden.isdisjoint(columns := range(start, min(place, _COLUMNS))):
                _empty_cell(cell, [column in hidden for column in columns])


def _empty_cell(cell: Element, is_hidden: list[bool]) -> None:
    """One element may stand for equal cells in several columns, of which only some are hidden."""
    cell.attrib.pop(f"{{{etree.QName(cell).namespace}}}number-columns-repeated", "")
    for hide in is_hidden:
        cell.addprevious(etree.Element(cell.tag) if hide else deepcopy(cell))
    remove(cell)


def _filled_cells(row: Element) -> int:
    """A few bytes may stand for millions of equal cells."""
    return _repeats(row, "rows") * sum(_repeats(cell) for cell in row.iterchildren(*_CELLS) if len(cell))


def _repeats(element: Element, direction: str = "columns") -> int:
    count = attribute(element, f"number-{direction}-repeated") or ""
    return int(count) if count.isdecimal() else 1


def _slide(text: str) -> Element:
    element = page = etree.Element(f"{_DRAW}page")
    for tag in (f"{_DRAW}frame", f"{_DRAW}text-box", f"{_TEXT}p"):
        element = etree.SubElement(element, tag)
    element.text = text
    return page
