"""What it means when several pages have one text."""

from collections import defaultdict
from collections.abc import Mapping
from operator import attrgetter

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.records import PageRecord, PageVersion

_BLOCK_PAGE_QUORUM = 3


def blocked(fresh: Mapping[str, PageVersion], stored: Mapping[str, PageVersion]) -> set[str]:
    """The keys that gave a block or maintenance page: a text now shared by three or more pages that differed."""
    found: set[str] = set()
    # By skeleton too, since such a page often quotes the time or a request's id.
    for trait in (attrgetter("identity"), attrgetter("skeleton")):
        former: defaultdict[str, set[str]] = defaultdict(set)
        for key, snapshot in fresh.items():
            if key in stored and trait(stored[key]) not in (trait(snapshot), ""):
                former[trait(snapshot)].add(trait(stored[key]))
        shared = {text for text, were in former.items() if len(were) >= _BLOCK_PAGE_QUORUM}
        if shared:
            found.update(
                key
                for key, snapshot in fresh.items()
                # A page that always had this text is no stand-in, though the others now stand in with it.
                if trait(snapshot) in shared and not (key in stored and trait(stored[key]) == trait(snapshot))
            )
    return found


def duplicates(
    entries: Mapping[str, PageRecord], stored: Mapping[str, PageVersion], start_key: str, scope: Scope
) -> dict[str, str]:
    """For each entry whose text belongs to another, that other's key.

    The start page wins, since it alone has the footer. Then the one already stored, a canonical URL, and the shortest.
    """
    first: dict[str, str] = {}
    groups: dict[str, dict[str, PageVersion]] = {}
    for key, entry in entries.items():
        if entry.stored and entry.snapshot:
            other = first.setdefault(entry.snapshot.identity, key)
            if other != key and (its := entries[other].snapshot):
                groups.setdefault(its.identity, {other: its})[key] = entry.snapshot
    losers = {}
    for identity, group in groups.items():
        canonical = {snapshot.canonical for snapshot in group.values()}
        held = {key for key in group if key in stored and stored[key].identity == identity}
        # A page that is out of scope, or that redirects to its twin, is never read again, so it must not stand for it.
        kept = {key: entries[key] for key in group if entries[key].outcome == "kept"}
        adrift = {key for key, entry in kept.items() if entry.successor in group or scope.refusal(entry.url)}
        ranks = {k: (k != start_key, k in adrift, k not in held, k not in canonical, len(k), k) for k in group}
        winner = min(ranks, key=ranks.__getitem__)
        losers.update({key: winner for key in group if key != winner})
    return losers
