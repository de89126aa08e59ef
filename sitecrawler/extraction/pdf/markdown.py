"""The Markdown of a document's pages."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from sitecrawler.extraction.pdf.characters import clean
from sitecrawler.extraction.pdf.hyphens import Spelling
from sitecrawler.extraction.pdf.running import drop_running_lines
from sitecrawler.extraction.pdf.sheet import Line, Sheet

_LOST = "(This page could not be read.)"


def to_markdown(pages: list[Sheet | None]) -> str:
    """Pages are numbered as a viewer counts them, so `#page=3` finds `[Page 3]`. None is a page that nothing read."""
    sheets = {number: sheet for number, sheet in enumerate(pages, 1) if sheet}
    drop_running_lines(sheets)
    spelling = Spelling("\n".join(sheet.text for sheet in sheets.values()))
    parts = []
    for number, sheet in enumerate(pages, 1):
        if blocks := [block for block in _blocks(sheet, spelling) if block] if sheet else [_LOST]:
            parts += [f"[Page {number}]", *blocks]
    return "\n\n".join(parts)


def _blocks(sheet: Sheet, spelling: Spelling) -> Iterator[str]:
    for lines in _paragraphs(sheet.lines):
        if lines[0].is_table:
            yield lines[0].text
        else:
            yield "\n".join(filter(None, map(clean, spelling.join([line.text for line in lines]))))
    yield "\n".join(f"- {field}" for field in map(clean, sheet.fields) if field)


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    """Split where the gap is wider than the page's usual one, which in double-spaced text is itself wide."""
    gaps = [below.top - above.bottom for above, below in pairwise(lines)]
    usual = median_low(gaps) if gaps else 0
    paragraphs = [lines[:1]] if lines else []
    for (above, below), gap in zip(pairwise(lines), gaps, strict=True):
        size = min(above.height, below.height)
        if above.is_table or below.is_table or gap > min(usual, 1.2 * size) + 0.25 * size:
            paragraphs.append([])
        paragraphs[-1].append(below)
    return paragraphs
