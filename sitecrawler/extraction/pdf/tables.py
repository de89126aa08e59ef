"""Ruled tables as Markdown pipe tables."""

from bisect import bisect_right
from collections.abc import Iterable

from sitecrawler.extraction.pdf.characters import clean
from sitecrawler.extraction.pdf.glyphs import Char, lines_of
from sitecrawler.extraction.pdf.hyphens import Spelling
from sitecrawler.extraction.pdf.sheet import Line

Box = tuple[float, float, float, float]

_MIN_FILLED = 0.25  # share of the cells; the grid of a chart has fewer
_MAX_CELL = 1500  # characters; more, and the rules frame the page's columns


def take_table(cells: list[Box], chars: list[Char], right_to_left: bool) -> tuple[Line, list[Char]] | None:
    """The table that these cells hold and the characters outside it, or None if they hold no table."""
    xs = sorted({cell[side] for cell in cells for side in (0, 2)})
    ys = sorted({cell[side] for cell in cells for side in (1, 3)})
    # A cell that spans rows or columns owns several slots of the grid, and is repeated in each.
    owners = {
        (row, column): cell
        for cell in cells
        for row in range(ys.index(cell[1]), ys.index(cell[3]))
        for column in range(xs.index(cell[0]), xs.index(cell[2]))
    }
    inside: dict[Box, list[Char]] = {}
    outside: list[Char] = []
    for char in chars:
        row = bisect_right(ys, (char["top"] + char["bottom"]) / 2) - 1
        column = bisect_right(xs, (char["x0"] + char["x1"]) / 2) - 1
        owner = owners.get((row, column))
        (inside.setdefault(owner, []) if owner else outside).append(char)

    texts = {cell: text for cell, held in inside.items() if (text := _cell_text(held, right_to_left))}
    if len(texts) < max(3, _MIN_FILLED * len(cells)) or max(map(len, texts.values())) > _MAX_CELL:
        return None
    grid = [[owners.get((row, column)) for column in range(len(xs) - 1)] for row in range(len(ys) - 1)]
    rows = _distinct(zip(*_distinct(zip(*grid, strict=True), texts), strict=True), texts)
    if len(rows) < 2 or len(rows[0]) < 2:
        return None
    step = -1 if right_to_left else 1
    head, *body = ([texts[cell] if cell else "" for cell in row[::step]] for row in rows)
    markdown = "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
    return Line(markdown, xs[0], ys[0], xs[-1], ys[-1], is_table=True), outside


def place(table: Line, lines: list[Line]) -> None:
    """Insert a table after the nearest line above it in its own column, whenever the page happened to draw it."""
    above = [index for index, line in enumerate(lines) if line.top < table.top]
    in_column = [index for index in above if lines[index].left < table.right and lines[index].right > table.left]
    nearest = max(in_column or above, key=lambda index: (lines[index].top, index), default=-1)
    # A short line that comes next, such as a caption beside a centred table, is above it too.
    while nearest + 1 in above and lines[nearest + 1].top >= lines[nearest].top:
        nearest += 1
    lines.insert(nearest + 1, table)


def _cell_text(chars: list[Char], right_to_left: bool) -> str:
    lines = [line.text for line in lines_of(chars, right_to_left)]
    return clean(" ".join(Spelling("").join(lines))).replace("|", "\\|")


def _distinct(rows: Iterable[Iterable[Box | None]], texts: dict[Box, str]) -> list[list[Box | None]]:
    """Without the rows, or columns, that add no text: shading and double rules make slivers of them."""
    kept: list[list[Box | None]] = []
    for row in rows:
        filled = [cell if cell in texts else None for cell in row]
        if kept and all(old in (None, new) for old, new in zip(kept[-1], filled, strict=True)):
            kept[-1] = filled
        elif any(filled) and not (kept and all(new in (None, old) for old, new in zip(kept[-1], filled, strict=True))):
            kept.append(filled)
    return kept
