"""Where several pages have the same text, chooses the one that is stored."""

from collections.abc import Mapping

from sitecrawler.model.records import PageRecord, PageVersion
from sitecrawler.reconcile.data import RunData


def duplicates(records: Mapping[str, PageRecord], data: RunData, by: str) -> dict[str, str]:
    """Maps each duplicate's key to that of the page which is stored. `by` names the hash that is compared."""

    def hash_of(version: PageVersion) -> str:
        text_hash: str = getattr(version, by)
        return text_hash + version.own_infos

    first: dict[str, str] = {}
    groups: dict[str, dict[str, PageVersion]] = {}
    for key, record in records.items():
        if record.stored and record.version:
            other = first.setdefault(hash_of(record.version), key)
            if other != key and (its := records[other].version):
                groups.setdefault(hash_of(its), {other: its})[key] = record.version
    originals = {}
    for text_hash, group in groups.items():
        canonical = {version.canonical for version in group.values()}
        ranks = {
            key: (
                key != data.start_key,  # it alone has the site's footer
                _cannot_stand_in(key, records[key], group, data),
                key not in data.met,
                key not in data.stored or hash_of(data.stored[key]) != text_hash,
                key not in canonical,
                len(key),
                key,
            )
            for key in group
        }
        winner = min(ranks, key=ranks.__getitem__)
        originals.update({key: winner for key in group if key != winner})
    return originals


def _cannot_stand_in(key: str, record: PageRecord, group: Mapping[str, PageVersion], data: RunData) -> bool:
    """Whether a kept page is a poor choice: it is likely to be removed, or may not go to this run's store."""
    if record.outcome != "kept":
        return False
    is_another_stores = data.store is not None and data.store not in data.known[key].stores
    return bool(is_another_stores or record.held_back or record.successor in group or data.scope.refusal(record.url))
