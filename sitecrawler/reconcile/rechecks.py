"""Which known pages are requested although no link led to them."""

from collections.abc import Container, Mapping

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.records import PageRecord, QueuedRequest

# Under a day, so that a nightly job that starts a little early does not skip a night.
_FIRST_REST = 20 * 3600
_MOST_DOUBLINGS = 4


def is_resting(entry: PageRecord, now: float) -> bool:
    """Whether a page that lost its links was checked too lately to be checked again."""
    rest = _FIRST_REST << min(entry.unlinked_checks - 1, _MOST_DOUBLINGS) if entry.unlinked_checks else 0
    return rest > 0 and now < entry.checked_at + rest


def out_of_reach(entry: PageRecord, scope: Scope, depth_limit: int | None) -> str | None:
    """The option that keeps this run from requesting a known page, if any."""
    # When the start URL has moved the site, the pages at its old home must still be able to say that they moved too.
    if refusal := scope.filtered(entry.url) if scope.left_behind(entry.url) else scope.refusal(entry.url):
        return refusal
    if depth_limit is not None and (1 if entry.depth is None else entry.depth) > depth_limit:
        return "depth"
    return None


def rechecks(
    entries: Mapping[str, PageRecord], seen: Container[str], scope: Scope, depth_limit: int | None, now: float
) -> list[QueuedRequest]:
    return [
        QueuedRequest(key, entry.url, entry.depth or 0, entry.snapshot.kind, "recheck")
        for key, entry in entries.items()
        if entry.stored and entry.snapshot and key not in seen
        if not is_resting(entry, now) and not out_of_reach(entry, scope, depth_limit)
    ]
