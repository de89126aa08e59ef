"""Which lines are headings, and of what level: by the file's bookmarks, and else by the size of their type."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from sitecrawler.extraction.characters import letters
from sitecrawler.extraction.pdf.sheet import Line, Sheet, joined
from sitecrawler.extraction.pdf.tables import LEADER

_DEEPEST = 6
_MAX_LINES = 3
# Bookmarks often leave out the number: "2.1", "IV.", "Appendix B".
_NUMBER = re.compile(r"(?:[^\W\d]+ )?(?:\d+|[A-Z]|[IVXL]+)(?:\.\d+)*[.:)]? +")


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int


def mark_headings(sheets: dict[int, Sheet], bookmarks: list[Bookmark]) -> None:
    """`sheets` are by page number, in order. Each heading becomes one line."""
    by_page = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    listed: set[Line] = set()
    for number, sheet in sheets.items():
        _mark_large_type(sheet.lines)
        for line in sheet.lines:
            if line.heading and LEADER.search(line.text):  # an entry in a list of contents
                line.heading = 0
        _mark_bookmarks(sheet.lines, by_page[number], listed)
        sheet.lines = _unwrapped(sheet.lines, listed)

    headings = [line for sheet in sheets.values() for line in sheet.lines if line.heading]
    above: list[Line] = []  # the headings of the sections that are open
    for line in headings:
        if line not in listed:
            # A heading is nested under each open heading in larger type, and under a bookmarked one of the same size
            # too.
            while above and above[-1].size < line.size + (-0.5 if above[-1] in listed else 0.5):
                above.pop()
            line.heading = above[-1].heading + 1 if above else 1
        line.heading = min(line.heading, _DEEPEST)
        above = [*(other for other in above if other.heading < line.heading), line]


def _mark_bookmarks(lines: list[Line], bookmarks: list[Bookmark], listed: set[Line]) -> None:
    if not bookmarks:
        return
    runs = defaultdict(list)
    for start in range(len(lines)):
        for end in range(start + 1, min(start + _MAX_LINES, len(lines)) + 1):
            if lines[end - 1].is_table:
                break
            for name in _names(lines[start:end]):
                runs[name].append(lines[start:end])
    for bookmark in bookmarks:
        names = (letters(bookmark.title), letters(_unnumbered(bookmark.title)))
        free = [run for name in names if name for run in runs[name] if all(x in lines and x not in listed for x in run)]
        if free:
            run = max(free, key=lambda run: (round(min(line.size for line in run)), run[0].heading, -len(run)))
            start, heading = lines.index(run[0]), joined(run)
            heading.heading = bookmark.level
            lines[start : start + len(run)] = [heading]
            listed.add(heading)


def _names(run: list[Line]) -> set[str]:
    """What a bookmark might call these lines."""
    text = " ".join(line.text for line in run)
    names = {letters(text), letters(_unnumbered(text))}
    if len(run) == 1 and run[0].parts:
        names.add(letters(run[0].parts[0].text))  # an entry of a reference: its name, a gap, its title
    return names


def _unnumbered(text: str) -> str:
    return text[number.end() :] if (number := _NUMBER.match(text)) else text


def _unwrapped(lines: list[Line], listed: set[Line]) -> list[Line]:
    whole: list[Line] = []
    for line in lines:
        last = whole[-1] if whole else None
        if last and last.heading and line.heading and listed.isdisjoint((last, line)) and _wraps(last, line):
            whole[-1] = joined([last, line])
        else:
            whole.append(line)
    for line, below in pairwise(whole):
        if line.heading and line not in listed and _begins_paragraph(line, below):
            line.heading = 0
    return whole


def _wraps(above: Line, below: Line) -> bool:
    return abs(above.size - below.size) < 0.5 and -above.height <= below.top - above.bottom < 0.6 * below.height


def _begins_paragraph(line: Line, below: Line) -> bool:
    """Whether a supposed heading is a paragraph's bold first line: it is full width, and its sentence continues."""
    is_full = line.right > below.right - 2 * line.height
    return is_full and below.text[:1].islower() and not below.monospaced and _wraps(line, below)


def _mark_large_type(lines: list[Line]) -> None:
    """Marks headings that liteparse misses: lines far larger than the prose that follows them."""
    for line, *below in zip(lines, lines[1:], lines[2:], strict=False):
        is_prose = all(len(one.text) > 40 and not one.heading and 0 < 1.3 * one.size < line.size for one in below)
        if is_prose and line.upright and not line.parts and line.bottom < below[0].bottom and line.text[-1] not in ".,":
            line.heading = line.heading or int(sum(map(str.isalpha, line.text)) > 2 and len(line.text) < 100)
