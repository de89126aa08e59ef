"""Hashes that are equal for texts which differ only in ways that do not count."""

import hashlib
import re

from sitecrawler.discovery import urls

_LONGEST = 10_000  # characters; a longer text is no stock page, and is hashed as it is
_WORDS = re.compile(r"\w+")
_RUNS = re.compile(r"\d+|[^\W\d]+")
_DATE_PART = re.compile(r"[0-2]?\d|3[01]|[12]\d{3}(?:[01]\d[0-3]\d)?|st|nd|rd|th")


def skeleton(text: str) -> str:
    """Blind to a few ids, times and counters, such as a block page or a not-found page quotes."""
    if len(text) < _LONGEST:
        words = _WORDS.findall(text)
        plain = list(filter(str.isalpha, words))
        figures = {word for word in set(words).difference(plain) if len(word) > 2}
        # Many figures are a page's content, as in a price list. So is a figure inside words of another script.
        if len(figures) <= 8 and all(map(str.isascii, figures)):
            text = " ".join(plain)
    return _hash(text)


def shape(text: str, url: str) -> str:
    """Blind to dates and to the page's own number, so that a calendar repeats itself and a series of results does not.

    Empty where the URL has no number, and so belongs to no series.
    """
    numbers = [int(number) for number in re.findall(r"\d{1,12}", "?".join(urls.split(url)[2:]))]
    if not numbers or len(text) >= _LONGEST:
        return ""
    own = {str(number + step) for number in numbers for step in (-1, 0, 1)}
    runs = _RUNS.findall(text)
    blind = {run for run in set(runs) if len(run) <= 8 and _DATE_PART.fullmatch(run)} | own
    return _hash(" ".join([run for run in runs if run not in blind]))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
