"""Dropping running headers, footers and page numbers.

A line is furniture only if it stands apart in a margin, is no larger than the text, and recurs at that height, either
word for word or with the page's number. Words that the page itself does not have are kept the first time, since a
letterhead may be the only place that names the company.
"""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from sitecrawler.extraction.pdf.sheet import Line, Sheet

_MARGIN = 0.2  # of the page's height; LaTeX sets its page numbers that far in
_MAX_LINES = 4
_MIN_PAGES = 3
_NUMBER = r"(?P<number>\d{1,5}|\b[ivxlc]{1,7}\b)"
_TOTAL = r"(?: ?(?:of|/|von|de|sur|di|van) ?\d+)?"
_PAGE = r"\b(?:page|p\.|seite|página|pagina|sida|strona) ?"
# What can only be a page number, if it counts up with the pages.
_PLAIN_NUMBERS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"^\W*{_NUMBER}{_TOTAL}\W*$",
        rf"{_PAGE}{_NUMBER}{_TOTAL}",
        rf"[|·•] {_NUMBER}{_TOTAL}$",
        rf"^{_NUMBER} [|·•]",
    )
]
# These could as well be "Question 3".
_OUTER_NUMBERS = [re.compile(rf"^{_NUMBER} "), re.compile(rf" {_NUMBER}$")]
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


class _Reading(NamedTuple):
    """One way to see a line as furniture. Lines with the same `series` support each other."""

    series: tuple[int, int | str]  # the height, and the page number's offset or else the text
    words: str  # the line without its page number
    convincing: bool


def drop_running_lines(sheets: dict[int, Sheet]) -> None:
    """`sheets` are by page number, in order."""
    readings = [
        (number, line, reading)
        for number, sheet in sheets.items()
        for line in _marginal_lines(sheet)
        for reading in _readings(line, number)
    ]
    support = Counter(series for _, series in {(number, r.series) for number, _, r in readings if r.convincing})
    furniture: dict[int, dict[int, str]] = {}
    for number, line, reading in readings:
        height, mark = reading.series
        pages = sum(support[height + near, mark] for near in (-1, 0, 1))
        if pages >= (_MIN_PAGES if reading.words else 2):
            furniture.setdefault(number, {}).setdefault(id(line), reading.words)

    seen = {""}
    for number, found in furniture.items():
        sheet = sheets[number]
        body = "\n".join(line.text for line in sheet.lines if id(line) not in found)
        news = {key for key, words in found.items() if words not in seen and words not in body}
        seen.update(found.values())
        sheet.lines = [line for line in sheet.lines if id(line) not in found or id(line) in news]


def _marginal_lines(sheet: Sheet) -> list[Line]:
    if len(sheet.lines) < 2:
        return []
    size = median(line.height for line in sheet.lines)
    margin = _MARGIN * sheet.height
    from_top = [(line.top, line.bottom, line) for line in sheet.lines]
    from_bottom = [(sheet.height - line.bottom, sheet.height - line.top, line) for line in sheet.lines]
    lines = _set_apart(from_top, margin) + _set_apart(from_bottom, margin)
    return [line for line in lines if not line.is_table and line.height <= 1.25 * size]


def _set_apart(spans: list[tuple[float, float, Line]], margin: float) -> list[Line]:
    """The lines at one edge that a gap parts from the rest. Each comes with its distances from that edge."""
    spans = sorted(spans, key=lambda span: span[0])[: _MAX_LINES + 1]
    count = 0
    for index, (_, far, line) in enumerate(spans[:-1]):
        if far > margin:
            break
        if spans[index + 1][0] - far > 0.7 * line.height:
            count = index + 1
            if spans[index + 1][0] - far > 2 * line.height or far > margin / 2:
                break
    return [line for _, _, line in spans[:count]]


def _readings(line: Line, page: int) -> Iterator[_Reading]:
    if not 0 <= line.bottom < 1e6:
        return
    height = round(line.bottom / 3)
    # Too wide for its letters: the number is at the other end of the line from the title.
    spread = line.right - line.left > 0.8 * line.height * len(line.text)
    for patterns, convincing in ((_PLAIN_NUMBERS, True), (_OUTER_NUMBERS, spread)):
        for pattern in patterns:
            if match := pattern.search(line.text):
                words = (line.text[: match.start()] + line.text[match.end() :]).strip(" |·•-–—")
                yield _Reading((height, _value(match["number"]) - page), words, convincing)
    yield _Reading((height, line.text), line.text, True)


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    digits = [_ROMAN.get(letter, 0) for letter in number.lower()]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))
