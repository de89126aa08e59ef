"""Learns what a site repeats around its content. docs/extraction-rules.md has the same rules in words."""

from collections import Counter, defaultdict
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
    # Where boilerplate stood before, two pages are evidence enough: a limit may let a run see a new promotion on few.
    keys |= {key for key, place in _agreed(read, 2).items() if place in places}
    count = Counter(key for page in pages for key in {part.key for part in page.surroundings})
    outside = Counter(key for page in pages for key in {part.key for part in page.surroundings if part.is_outside})
    at_start = {part.key for part in start.surroundings} if start else set()
    # A place where pages say different things, such as "Easy" and "Hard", holds a fact about each.
    for key in _agreed(pages, _FEWEST_PAGES):
        if outside[key] >= _OUTSIDE_SHARE * len(pages) or (key in at_start and count[key] >= _NEARLY_ALL * len(pages)):
            keys.add(key)
    return keys & count.keys()


def _agreed(pages: Iterable[PageVersion], fewest: int) -> dict[str, str]:
    """Maps a part's key to its usual place in the template, if the pages agree on it.

    They agree if at least `fewest` have the part, and few have something else in that place.
    """
    having: defaultdict[str, set[int]] = defaultdict(set)
    filling: defaultdict[str, set[int]] = defaultdict(set)
    pairs: Counter[tuple[str, str]] = Counter()
    for number, page in enumerate(pages):
        for part in page.surroundings:
            having[part.key].add(number)
            filling[part.place].add(number)
            pairs[part.key, part.place] += 1
    usual = dict(sorted(pairs, key=lambda pair: (pairs[pair], pair)))
    return {
        key: place
        for key, place in usual.items()
        if (count := len(having[key])) >= fewest
        and count >= _NEARLY_ALL * (count + len(filling[place]) - len(having[key] & filling[place]))
    }
