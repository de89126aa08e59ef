"""Whether a page says anything that certain other pages do not.

A *row* is a line of Markdown. A *line* is a paragraph, an item or a table's cell, as its words in lower case.
A line is *of the template* if other pages of the kind have it too, but for their figures and their subject.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator

_WORD = re.compile(r"[^\W_]+")
_MARKER = re.compile(r"^\s*\d+\. ", re.MULTILINE)
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_DATE_AND_AUTHOR = re.compile(r"(.* (?:19|20)\d\d) by(?: \w+){1,4}")
_TOTAL = re.compile(r"\d+ (?:results?|posts?|items?|products?|articles?|entries|topics?|ergebnis\w*|r[eé]sult\w+)\b")
_BARE_COUNT = re.compile(r"[ #:-]*\d{1,4}|.*\(\d+\)")
_CURRENCY = re.compile(r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|JPY|SEK|NOK|DKK|PLN)\b")
_LONGEST_LABEL, _LONGEST_TITLE = 30, 60  # bytes, since a Chinese character says as much as several Latin ones

IsOfTemplate = Callable[[str], bool]


def lines_of(text: str) -> list[str]:
    cells = map(_without_cut_word, re.split(r"[\n|]", _MARKER.sub("", text.lower())))
    return [" ".join(words) for cell in cells if (words := _WORD.findall(cell))]


def running_words(texts: Iterable[str]) -> str:
    """All their lines as one, in which `has_line` can look."""
    return f" {' '.join(line for text in texts for line in lines_of(text))} "


def has_line(words: str, line: str) -> bool:
    return f" {line} " in words


def shape_of(line: str, subject: Container[str] = ()) -> str:
    """The same for lines that differ only in their figures, or in the words of their page's `subject`."""
    return " ".join("0" if word in subject else word for word in _DIGITS.sub("0", line).split())


def words_in_address(key: str) -> set[str]:
    """Those of its last step and its query, such as the name of a tag."""
    path, _, query = key.lower().partition("?")
    return set(_WORD.findall(f"{path.rstrip('/').rpartition('/')[2]} {query}"))


def only_reorders(text: str, original: str, is_label_of_form: IsOfTemplate) -> bool:
    """Whether each of its rows is one of the original's, in the same context, as in a sorted or printed view."""
    said = set(_rows_in_context(original))
    rest = (row for context, row in _rows_in_context(text) if (context, row) not in said)
    return all(_is_label(row) and all(map(is_label_of_form, lines_of(row))) for row in rest)


def is_untranslated(text: str, original: str, is_of_template: IsOfTemplate) -> bool:
    """Whether its sentences and figures are the original's, and only the theme around them is in another language."""
    said = set(lines_of(original))
    sentences = [line for line in lines_of(text) if len(line.encode()) > _LONGEST_LABEL]
    if said.isdisjoint(sentences) or not all(line in said or is_of_template(line) for line in sentences):
        return False
    return _figures(text) <= _figures(original)


def only_quotes(text: str, entries: list[str], subject: set[str], is_of_template: IsOfTemplate) -> bool:
    """Whether a list adds nothing to the pages of its `entries`, but its title and what its template has."""
    said = running_words(entries)
    vocabulary, times = set(said.split()), Counter(lines_of(text))

    def adds_nothing(line: str, row: str, is_at_top: bool) -> bool:
        dated = _DATE_AND_AUTHOR.fullmatch(line)
        if _BARE_COUNT.fullmatch(row.strip()) or (dated and vocabulary.issuperset(dated[1].split())):
            return True
        # Beside an entry, "Sold out" is a fact about it. "Read more" stands beside them all.
        is_on_each = _is_label(line) and times[line] >= len(entries)
        is_chrome = is_on_each or vocabulary.issuperset(line.split()) or (is_at_top and _only_heads_list(line, subject))
        return is_chrome and is_of_template(line)

    is_at_top, has_title = True, False
    for row in text.split("\n"):
        is_heading = row.lstrip().startswith("#")
        for line in lines_of(row):
            is_title = is_heading and not has_title and len(line.encode()) <= _LONGEST_TITLE
            if has_line(said, line):
                is_at_top = is_at_top and not (is_heading and has_title)  # the first entry's heading ends the top
            elif not is_title and not adds_nothing(line, row, is_at_top):
                return False
            has_title |= is_heading
    return True


def _only_heads_list(line: str, subject: set[str]) -> bool:
    """Such as "Sort by", "12 posts found" or "All posts with the tag rye"."""
    names_subject = not subject.isdisjoint(line.split()) and not _DIGITS.search(line)
    return _is_label(line) or names_subject or _TOTAL.match(line) is not None


def _is_label(line: str) -> bool:
    return len(line.encode()) <= _LONGEST_LABEL and not _DIGITS.search(line)


def _without_cut_word(cell: str) -> str:
    """A teaser may end within a word."""
    return cell.rstrip(". …").rpartition(" ")[0] if cell.rstrip().endswith(("…", "...")) else cell


def _rows_in_context(text: str) -> Iterator[tuple[str, str]]:
    """Each row, after what gives it its meaning: the heading of a table or a list, or else the row before it."""
    heading = before = ""
    for written in filter(_WORD.search, _MARKER.sub("", text).lower().split("\n")):
        row = " ".join(written.split())
        if row.startswith("#"):
            heading = row = row.lstrip("# ")
            yield "", row
        else:
            yield heading if row.startswith(("|", "- ")) else before, row
        before = row


def _figures(text: str) -> set[str]:
    """With their currencies. A date and its time are written in each language's own way, so they are passed over."""
    rows = "\n".join(row for row in text.split("\n") if not (_YEAR.search(row) and ":" in row))
    return {*(digits.lstrip("0") for digits in _DIGITS.findall(rows)), *_CURRENCY.findall(rows)}
