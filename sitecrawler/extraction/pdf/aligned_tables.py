"""Finds tables that have no rules and that liteparse missed: consecutive lines whose gaps align vertically."""

import re

from sitecrawler.extraction.pdf.sheet import Line, box_around
from sitecrawler.extraction.pdf.tables import LEADER, Row, table_of

_MARKER = re.compile(r"\W|\(?(?:[\d.]+|[a-zA-Z]|[ivx]+)[.)]?")
_MAX_WORDS = 6  # in the average cell; more is prose in columns

Span = tuple[float, float]


def with_aligned_tables(lines: list[Line]) -> list[Line]:
    result, start = [], 0
    while start < len(lines):
        end, columns = _run(lines, start)
        table = _table(lines[start:end], columns) if end - start > 2 else None
        result += [table] if table else lines[start : max(end, start + 1)]
        start = max(end, start + 1)
    return result


def _run(lines: list[Line], start: int) -> tuple[int, list[Span]]:
    """Returns the index at which the lines from `start` stop sharing columns, and those columns."""
    columns: list[Span] = []
    for end in range(start, len(lines)):
        line = lines[end]
        if line.is_table or len(line.parts) < 2 or line.monospaced or not line.upright or LEADER.search(line.text):
            return end, columns
        if end > start and not 0 < line.top - lines[end - 1].top < 3 * line.height:
            return end, columns
        widened = _united([*columns, *((part.left, part.right) for part in line.parts)])
        if len(widened) < max(len(columns), len(line.parts)):
            return end, columns
        columns = widened
    return len(lines), columns


def _united(spans: list[Span]) -> list[Span]:
    united: list[Span] = []
    for left, right in sorted(spans):
        if united and left <= united[-1][1]:
            united[-1] = united[-1][0], max(right, united[-1][1])
        else:
            united.append((left, right))
    return united


def _is_contents(lines: list[Line]) -> bool:
    """Whether the lines end in page numbers that count up."""
    ends = [line.parts[-1].text for line in lines if line.parts[-1].text.strip("ivx")]
    pages = [int(end) for end in ends if end.isdecimal() and len(end) < 5]
    return len(pages) == len(ends) and pages == sorted(pages)


def _table(lines: list[Line], columns: list[Span]) -> Line | None:
    parts = [part for line in lines for part in line.parts]
    is_list = len(columns) == 2 and (
        all(_MARKER.fullmatch(line.parts[0].text) for line in lines) or _is_contents(lines)
    )
    if is_list or sum(len(part.text.split()) for part in parts) > _MAX_WORDS * len(parts):
        return None
    rows: list[Row] = [
        [[part for part in line.parts if left <= part.left <= right] for left, right in columns] for line in lines
    ]
    is_whole = sum(len(cell) for row in rows for cell in row) == len(parts)
    is_full = sum(bool(cell) for row in rows for cell in row) > 0.6 * len(rows) * len(columns)
    is_full = is_full and all(sum(map(bool, row)) > 1 for row in rows)
    return table_of(rows, box_around(lines), parts) if is_whole and is_full else None
