"""Tables that are made of other elements with ARIA roles become real ones."""

from turbohtml import Element

TABLE_ROLES = "[role=table], [role=grid], [role=treegrid]"
_CELL_ROLES = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_MOST_SKIPPED = 20  # columns before a cell, so that a huge index cannot ask for a huge row


def build_table(box: Element) -> None:
    """Text of the box that is in no cell, such as a caption, stays before or after the table."""
    rows = [row for row in box.select("[role=row]:not(tr)") if row.closest(TABLE_ROLES) == box]
    cells = [[cell for cell in row.select(_CELL_ROLES) if cell.closest("[role=row]") == row] for row in rows]
    if not any(cells):
        return
    body = Element("tbody")
    place = rows[0]
    while isinstance(parent := place.parent, Element) and parent != box:
        place = parent
    place.insert_before(Element("table", children=[body]))
    for row_cells in filter(None, cells):
        body.append(_row(row_cells))
    if box.tag in ("ul", "ol", "dl", "p", "span"):  # which cannot hold a table
        box.tag = "div"


def _row(cells: list[Element]) -> Element:
    row, column = Element("tr"), 1
    for cell in cells:
        # A row may leave its empty cells out, and number the others.
        if 0 < (skipped := _number(cell, "aria-colindex") - column) <= _MOST_SKIPPED:
            row.extend([Element("td") for _ in range(skipped)])
            column += skipped
        spans = {name: str(span) for name in ("colspan", "rowspan") if (span := _number(cell, f"aria-{name}")) > 1}
        tag = "th" if (cell.attr("role") or "").endswith("header") else "td"
        row.append(Element(tag, spans, [cell.extract()]))
        column += int(spans.get("colspan", 1))
    return row


def _number(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 0
