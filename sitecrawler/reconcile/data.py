"""What reconciling goes by."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Reason
from sitecrawler.model.records import FetchResult, MissingAnswer, PageRecord, PageVersion
from sitecrawler.reconcile.graph import Discovered, LinkLists, landing

DOUBT_SECONDS = 7 * 86400


@dataclass
class RunData:
    known: Mapping[str, PageRecord]
    results: Mapping[str, FetchResult]
    met: Mapping[str, Discovered]
    unfetched: Mapping[str, Reason]  # the limit or the trap rule that kept a queued or capped URL from being requested
    scope: Scope
    link_lists: LinkLists
    missing: MissingAnswer | None = None  # how the site answered for a URL that cannot exist
    store: str | None = None
    depth_limit: int | None = None
    force: bool = False
    now: int = 0
    texts: Callable[[list[str]], Iterable[str | None]] = lambda keys: [None] * len(keys)  # by `text_key`

    @cached_property
    def stored(self) -> dict[str, PageVersion]:
        return {key: record.version for key, record in self.known.items() if record.stored and record.version}

    @cached_property
    def fresh(self) -> dict[str, PageVersion]:
        """Each text that this run read."""
        return {key: one.version for key, one in self.results.items() if one.version and one.version.identity}

    @cached_property
    def start_key(self) -> str:
        typed = urls.key(self.scope.start)
        return landing(self.results, typed) or typed

    def doubt_has_ended(self, key: str, of_text: bool = False) -> bool:
        """Whether what the site says of this stored page is now believed. A text has a week of its own."""
        record = self.known[key]
        since = 0 if of_text and not record.doubted_text else record.doubt_since
        return self.force or 0 < since <= self.now - DOUBT_SECONDS


def has_changed(before: PageVersion, after: PageVersion) -> bool:
    # A version that was recovered from a store has only the second hash.
    return before.identity != after.identity and before.sha256 != after.sha256


def is_much_shorter(before: PageVersion, after: PageVersion) -> bool:
    return 2 * after.length < before.length
