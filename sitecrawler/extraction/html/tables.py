"""Tables: those that lay a page out become blocks, and those that hold data become full grids."""

from copy import deepcopy

from turbohtml import Element

from sitecrawler.extraction.html.measures import is_longer

_PARTS = ("caption", "thead", "tbody", "tfoot")
_LONGEST_CELL = 1000  # characters; with paragraphs in it, a longer cell is a column of the page
_SHORT_CELL = 200  # letters
_MOST_ADDED = 2_000_000  # characters a page, so that a few bytes of spans cannot ask for gigabytes


def flatten_layout_tables(root: Element) -> None:
    for table in list(root.iter_elements("table")):
        rows = rows_of(table)
        if _is_layout(table, rows):
            _flatten(table, rows)


def square_tables(root: Element) -> None:
    """Give each row a cell in each column, repeating those that span, since a pipe table can say nothing else."""
    allowance = _MOST_ADDED
    for table in list(root.iter_elements("table")):
        rows = rows_of(table)
        if not table.select_one("[rowspan], [colspan]") and len({len(cells_of(row)) for row in rows}) == 1:
            continue
        grid, cost = _lay_out(rows, allowance)
        allowance -= cost
        if allowance < 0:
            _flatten(table, rows)
            continue
        for row, cells in zip(rows, grid, strict=True):
            filled = [deepcopy(cell) if cell else Element("td") for cell in cells]
            row.clear()
            row.extend(filled)


def _lay_out(rows: list[Element], allowance: int) -> tuple[list[list[Element | None]], int]:
    """The cell at each place of the grid, and the characters that repeats add. Gives up past the allowance."""
    grid: list[dict[int, Element]] = [{} for _ in rows]
    cost = 0
    for top, row in enumerate(rows):
        left = 0
        for cell in cells_of(row):
            while left in grid[top]:
                left += 1
            width = _take_span(cell, "colspan") or 1
            height = min(_take_span(cell, "rowspan") or len(rows), len(rows) - top)
            if height * width > 1:
                cost += (height * width - 1) * len(cell.html)
            if cost > allowance:
                return [], cost
            for number in range(top, top + height):
                if rows[number].parent == row.parent:
                    grid[number].update(dict.fromkeys(range(left, left + width), cell))
    # A span such as colspan=100 means "to the edge", so a column in which no cell begins is not one.
    columns = sorted({n for places in grid for n in places if places[n] != places.get(n - 1)})
    cost += sum(max(0, len(columns) - len(places)) for places in grid)
    return ([[places.get(column) for column in columns] for places in grid] if cost <= allowance else []), cost


def _flatten(table: Element, rows: list[Element]) -> None:
    """Each part becomes a `div`, with a class such as `layout-td` to say what it was."""
    parts = [part for part in table if isinstance(part, Element) and part.tag in _PARTS]
    for element in (table, *parts, *rows, *(cell for row in rows for cell in cells_of(row))):
        element.add_class(f"layout-{element.tag}").tag = "div"


def _is_layout(table: Element, rows: list[Element]) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("h1"):
        return True
    if table.select_one("table") and not _holds_data_around_tables(rows):
        return True
    # A pipe table's cell is one line, which would ruin a block of code.
    if any("\n" in code.text.strip() for code in table.iter_elements("pre")):
        return True
    if all(len(cells_of(row)) < 2 for row in rows):
        return True
    if table.select_one("th"):
        return False
    if len(rows) == 1:
        return True
    columns = (cell for cell in table.iter_elements("td") if cell.select_one("p, div, br, h2, h3"))
    return any(len(cell.text) > _LONGEST_CELL or cell.select_one("h2") for cell in columns)


def _holds_data_around_tables(rows: list[Element]) -> bool:
    """Tables in tables mostly lay a page out. One of data has headers, or else even rows of short cells."""
    grid = [cells_of(row) for row in rows]
    if len(grid) < 2 or any(row.select_one("h2, table table table, form") for row in rows):
        return False
    if len(grid[0]) > 1 and all(cell.tag == "th" and not cell.select_one("table") for cell in grid[0]):
        return True
    if sum(len(cells) > 1 and cells[0].tag == "th" for cells in grid) > len(grid) / 2:
        return not any(is_longer(cell, _LONGEST_CELL) for cells in grid for cell in cells)
    even = len({len(cells) for cells in grid}) == 1
    named = all(cells and is_longer(cells[0], 0) and not cells[0].select_one("table, a") for cells in grid)
    return even and named and not any(is_longer(cell, _SHORT_CELL) for cells in grid for cell in cells)


def rows_of(table: Element) -> list[Element]:
    groups = [part for part in table if isinstance(part, Element)]
    return [row for group in groups for row in group if isinstance(row, Element) and row.tag == "tr"]


def cells_of(row: Element) -> list[Element]:
    return [cell for cell in row if isinstance(cell, Element) and cell.tag in ("td", "th")]


def _take_span(cell: Element, name: str) -> int:
    value = str(cell.attrs.pop(name, "")).strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1
