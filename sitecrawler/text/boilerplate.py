"""Learns what a site repeats around its content. docs/extraction.md has the same rules in words."""

from collections import Counter
from collections.abc import Collection, Iterable

from sitecrawler.model.records import PageVersion

_FEWEST_PAGES = 4
_OUTSIDE_SHARE, _NEARLY_ALL = 1 / 3, 0.9


def learn(
    pages: Collection[PageVersion],
    start: PageVersion | None,
    read: Iterable[PageVersion],
    earlier: Iterable[PageVersion],
) -> set[str]:
    """The keys of the parts that are boilerplate.

    `pages` are all that are stored, `read` those of them that this run read, and `earlier` those stored before it.
    """
    # What was boilerplate stays so, or a site near a threshold would be uploaded again with each page more or less.
    former = [part for page in earlier for part in page.surroundings if part.key in page.taken_out]
    keys, places = {part.key for part in former}, {part.place for part in former}
    # A new promotion in the old one's place, although a limit let this run see it on only a few pages.
    keys |= {key for (key, place), share in _shares(read, 2).items() if place in places and share > 1 / 2}
    count = Counter(key for page in pages for key in {part.key for part in page.surroundings})
    outside = Counter(key for page in pages for key in {part.key for part in page.surroundings if part.is_outside})
    at_start = {part.key for part in start.surroundings} if start else set()
    # A place where pages say different things, such as "Easy" and "Hard", holds a fact about each.
    for key in {key for (key, _), share in _shares(pages, _FEWEST_PAGES).items() if share >= _NEARLY_ALL}:
        if outside[key] >= _OUTSIDE_SHARE * len(pages) or (key in at_start and count[key] >= _NEARLY_ALL * len(pages)):
            keys.add(key)
    return keys & count.keys()


def _shares(pages: Iterable[PageVersion], fewest: int) -> dict[tuple[str, str], float]:
    """For each key in a place, its share of the pages that have anything there."""
    pairs = Counter((part.key, part.place) for page in pages for part in page.surroundings)
    filled: Counter[str] = Counter()
    for (_, place), count in pairs.items():
        filled[place] += count
    return {pair: count / filled[pair[1]] for pair, count in pairs.items() if count >= fewest}
