"""The input of reconciling: the old records and a run's results, each by its URL's key."""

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
    known: Mapping[str, PageRecord]  # the records from before this run
    results: Mapping[str, FetchResult]  # of the URLs that this run requested
    met: Mapping[str, Discovered]  # the URLs that this run's links, sitemaps and redirects led to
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
        """Each text that was stored before this run."""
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
        """Whether a stored page has been in doubt for a week, or `force` is on, so that the site is now believed.

        With `of_text`, the question is about a new text. Time spent in doubt for another reason then does not count.
        """
        record = self.known[key]
        since = 0 if of_text and not record.doubted_text else record.doubt_since
        return self.force or 0 < since <= self.now - DOUBT_SECONDS


def has_changed(before: PageVersion, after: PageVersion) -> bool:
    # Both hashes must differ, since a version that was recovered from a store has only `sha256`.
    return before.identity != after.identity and before.sha256 != after.sha256


def is_much_shorter(before: PageVersion, after: PageVersion) -> bool:
    return 2 * after.length < before.length
