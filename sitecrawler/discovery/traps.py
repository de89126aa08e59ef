"""Ends the parts of a site that have no end. Each rule needs evidence that real, long content does not give."""

import hashlib
import re
from collections import Counter, defaultdict

from sitecrawler.discovery import urls

MAX_REPEATS = 100
MAX_SEGMENTS = 24
FREE_COMBINATIONS = 100
COMBINATIONS_PER_VALUE = 8

_PAGING = re.compile(r"(?:p|pg|page|paged|page_?n\w*|start|offset|from|skip)=\d+$", re.IGNORECASE)
_WORDS = re.compile(r"\w+")


def skeleton(text: str) -> str:
    """A hash that is the same for texts which differ only in a few dates, counters or ids."""
    if len(text) < 10_000:
        words = _WORDS.findall(text)
        plain = list(filter(str.isalpha, words))
        figures = {word for word in set(words).difference(plain) if len(word) > 2}
        # Many figures are a page's content, as in a price list. A month's grid has only short ones.
        if len(figures) <= 8 and all(map(str.isascii, figures)):
            text = " ".join(plain)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _family(url: str) -> str:
    return re.sub(r"-?\d+", "0", urls.key(url).partition("?")[0])


class Traps:
    """One worker's evidence. Each worker, and each resumed run, ends a trap by itself."""

    def __init__(self) -> None:
        self._skeletons: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._values: defaultdict[str, set[str]] = defaultdict(set)
        self._combinations: defaultdict[str, set[frozenset[str]]] = defaultdict(set)

    def judge_page(self, url: str, skeleton: str, via: str | None, echoes: int) -> str | None:
        """Why the links of this page should not be followed, if so.

        `echoes` counts the pages in a row, ending with this one, that repeated their referrer at a longer path.
        """
        repeat = skeleton in self._skeletons
        self._skeletons.add(skeleton)
        if echoes >= 2:
            return "trap: one page repeats at ever longer paths"
        if via is None:
            return None
        source = _family(via)
        if not repeat:
            del self._repeats[source]
            return None
        self._repeats[source] += 1
        if self._repeats[source] > MAX_REPEATS and _family(url) == source:
            return f"trap: over {MAX_REPEATS} pages in a row of this series said nothing new"
        return None

    def judge_link(self, url: str) -> str | None:
        """Why this link should not be followed, if so."""
        _, host, path, query = urls.split(url)
        if path.count("/") > 3:
            segments = [segment for segment in path.split("/") if segment]
            names = Counter(segment for segment in segments if not segment.isdigit())
            if len(segments) > MAX_SEGMENTS or max(names.values(), default=0) > 3:
                return "trap: the path keeps growing"
        if not query:
            return None
        pairs = frozenset(
            f"{pair.partition('=')[0]}={value}"
            for pair in query.split("&")
            if not _PAGING.match(pair)
            for value in re.split(r",|%2C", pair.partition("=")[2])
        )
        values, combinations = self._values[host + path], self._combinations[host + path]
        if len(pairs) > 1 and pairs <= values and pairs not in combinations:
            if len(combinations) >= FREE_COMBINATIONS + COMBINATIONS_PER_VALUE * len(values):
                return "trap: too many combinations of the same filters"
            combinations.add(pairs)
        values |= pairs
        return None
