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
    # By fingerprint too, since such a page often quotes the time or a request's id.
    for trait in (attrgetter("identity"), attrgetter("fingerprint")):
        former: defaultdict[str, set[str]] = defaultdict(set)
        for key, version in fresh.items():
            if key in stored and trait(stored[key]) not in (trait(version), ""):
                former[trait(version)].add(trait(stored[key]))
        shared = {text for text, were in former.items() if len(were) >= _BLOCK_PAGE_QUORUM}
        if shared:
            found.update(
                key
                for key, version in fresh.items()
                # A page that always had this text is real, even though the others now serve a copy of it.
                if trait(version) in shared and not (key in stored and trait(stored[key]) == trait(version))
            )
    return found


def duplicates(
    records: Mapping[str, PageRecord], stored: Mapping[str, PageVersion], start_key: str, scope: Scope, by: str
) -> dict[str, str]:
    """For each record whose text belongs to another, that other's key. `by` names the hash that is compared.

    The start page wins, since it alone has the footer. Then the one already stored, a canonical URL, and the shortest.
    """
    hash_of, first = attrgetter(by), dict[str, str]()
    groups: dict[str, dict[str, PageVersion]] = {}
    for key, record in records.items():
        if record.stored and record.version:
            other = first.setdefault(hash_of(record.version), key)
            if other != key and (its := records[other].version):
                groups.setdefault(hash_of(its), {other: its})[key] = record.version
    losers = {}
    for identity, group in groups.items():
        canonical = {version.canonical for version in group.values()}
        held = {key for key in group if key in stored and hash_of(stored[key]) == identity}
        # A page that is out of scope, or that redirects to its twin, is never read again, so it must not stand for it.
        kept = {key: records[key] for key in group if records[key].outcome == "kept"}
        adrift = {key for key, record in kept.items() if record.successor in group or scope.refusal(record.url)}
        ranks = {k: (k != start_key, k in adrift, k not in held, k not in canonical, len(k), k) for k in group}
        winner = min(ranks, key=ranks.__getitem__)
        losers.update({key: winner for key in group if key != winner})
    return losers
