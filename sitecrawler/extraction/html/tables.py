"""Tables: those that lay a page out become blocks, and those that hold data become full grids."""

from copy import deepcopy

from turbohtml import Element

_PARTS = ("caption", "thead", "tbody", "tfoot")
_LONGEST_CELL = 1000  # characters; with paragraphs in it, a longer cell is a column of the page
_MOST_REPEATED = 500_000  # characters a page, so that a few bytes of spans cannot ask for gigabytes
_WIDEST_SPAN = 100


def flatten_layout_tables(root: Element) -> None:
    for table in list(root.iter_elements("table")):
        rows = _rows(table)
        if _is_layout(table, rows):
            parts = [part for part in table if isinstance(part, Element) and part.tag in _PARTS]
            for element in (table, *parts, *rows, *(cell for row in rows for cell in _cells(row))):
                element.tag = "div"


def repeat_spanned_cells(root: Element) -> None:
    """Give each row a cell of its own in each column, which is all that a pipe table can say."""
    allowance = _MOST_REPEATED
    for table in root.iter_elements("table"):
        if table.select_one("[rowspan], [colspan]"):
            allowance = _fill_grid(_rows(table), allowance)


def _fill_grid(rows: list[Element], allowance: int) -> int:
    reaching: dict[int, tuple[Element, int]] = {}  # column: the cell that reaches down it, and its last row
    group = None
    for number, row in enumerate(rows):
        if row.parent != group:
            group, reaching = row.parent, {}
        placed = {column: cell for column, (cell, last) in reaching.items() if last >= number and allowance > 0}
        own, column = {}, 0
        for cell in _cells(row):
            while column in placed:
                column += 1
            own[column] = cell
            height = _span(cell, "rowspan") or len(rows)
            for _ in range(min(_span(cell, "colspan") or 1, _WIDEST_SPAN) if allowance > 0 else 1):
                placed[column], reaching[column] = cell, (cell, number + height - 1)
                column += 1
            cell.attrs.pop("rowspan", None)
            cell.attrs.pop("colspan", None)
        if len(placed) > len(own):
            for column in range(max(placed) + 1):
                if column in own:
                    row.append(own[column].extract())
                else:
                    copy = deepcopy(placed[column]) if column in placed and allowance > 0 else Element("td")
                    allowance -= len(copy.html)
                    row.append(copy)
    return allowance


def _is_layout(table: Element, rows: list[Element]) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("table, h1"):
        return True
    # A pipe table's cell is one line, which would ruin a block of code.
    if any("\n" in code.text.strip() for code in table.iter_elements("pre")):
        return True
    if all(len(_cells(row)) < 2 for row in rows):
        return True
    if table.select_one("th"):
        return False
    if len(rows) == 1:
        return True
    columns = (cell for cell in table.iter_elements("td") if cell.select_one("p, div, br, h2, h3"))
    return any(len(cell.text) > _LONGEST_CELL or cell.select_one("h2") for cell in columns)


def _rows(table: Element) -> list[Element]:
    groups = [part for part in table if isinstance(part, Element)]
    return [row for group in groups for row in group if isinstance(row, Element) and row.tag == "tr"]


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row if isinstance(cell, Element) and cell.tag in ("td", "th")]


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1
