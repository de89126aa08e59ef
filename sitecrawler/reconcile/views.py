"""Each store's own view of a site's ledger.

One site may be crawled into several stores, with other logins, sections or options. So that one run's findings do not
leak into, or delete from, another's store, a record names the `stores` that it is true for. When a run changes a record
that was true for other stores, the old one is put on each of their *shelves*, and their next runs start from that.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import replace

from sitecrawler.model.records import PageRecord

Records = dict[str, PageRecord]


def view(ledger: Records, shelf: Records, store: str | None, login: str, requested: Container[str]) -> Records:
    """The records that a run starts from. `requested` has the keys that its own links led it to."""
    return {key: record for key, record in ledger.items() if stands(record, store, login, key in requested)} | shelf


def stands(record: PageRecord, store: str | None, login: str, is_requested: bool) -> bool:
    """Whether a run for this store and login may start from a record, which another store's run may have written."""
    if not record.version or store in record.stores or not (store or record.stores):
        return True
    # A page that was read with another login is never used. Another store's page is used if this run requests it too.
    return record.version.login == login and (is_requested or not (store and record.stores))


def shelved(old: Mapping[str, PageRecord], new: Mapping[str, PageRecord], store: str | None) -> dict[str, Records]:
    """For each other store, its records that the new ledger no longer has."""
    shelves: defaultdict[str, Records] = defaultdict(dict)
    for key, record in old.items():
        for other in record.stores:
            if other != store and not (key in new and other in new[key].stores):
                shelves[other][key] = replace(record, stores=(other,))
    return shelves
