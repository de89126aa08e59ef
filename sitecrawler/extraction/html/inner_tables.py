"""A table in a cell of another becomes one line of text, since a pipe table's cell can hold no more."""

from turbohtml import Element, Text

from sitecrawler.extraction.html.tables import cells_of, rows_of

_LONGEST_HEADER = 40  # characters; it is repeated in each row


def inline_inner_tables(tables: list[Element]) -> None:
    """With headers, "Size: S, Price: 3; Size: M, Price: 4". Without, "S, 3; M, 4"."""
    inner = [table for table in tables if table.closest("td, th")]
    for table in reversed(inner):
        grid = [cells for row in rows_of(table) if (cells := cells_of(row))]
        headers = _headers(grid)
        line = Element("div")
        if caption := table.select_one("caption"):
            line.extend([*caption, Text(": ")])
        for number, cells in enumerate(grid[1:] if headers else grid):
            gap = "; " if number else ""
            for column, cell in enumerate(cells):
                if cell.text.strip() or cell.select_one("img"):
                    _trim_end(cell)
                    line.extend([Text(gap + (headers[column] if headers else "")), *cell])
                    gap = ": " if cell.tag == "th" and cells[-1].tag == "td" else ", "
        table.replace_with(line)


def _headers(grid: list[list[Element]]) -> list[str]:
    """What to write before the cells of each column, if the first row names them all."""
    if len(grid) < 2 or any(cell.tag != "th" for cell in grid[0]) or any(len(row) != len(grid[0]) for row in grid):
        return []
    texts = [" ".join(cell.text.split()) for cell in grid[0]]
    return [text and f"{text}: " for text in texts] if max(map(len, texts)) <= _LONGEST_HEADER else []


def _trim_end(cell: Element) -> None:
    if len(cell) and isinstance(last := cell[len(cell) - 1], Text):
        last.data = last.data.rstrip()
