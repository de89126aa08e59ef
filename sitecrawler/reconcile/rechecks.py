"""Which known pages are requested although no link led to them."""

from collections.abc import Container, Mapping

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, Reason, limit
from sitecrawler.model.records import PageRecord, QueuedRequest

# Under a day, so that a nightly job that starts a little early does not skip a night.
_FIRST_INTERVAL = 20 * 3600
_MOST_DOUBLINGS = 4


def _is_backing_off(record: PageRecord, now: float) -> bool:
    """Whether it is too soon to check an unlinked page again. The interval doubles with each check."""
    interval = _FIRST_INTERVAL << min(record.unlinked_checks - 1, _MOST_DOUBLINGS) if record.unlinked_checks else 0
    return interval > 0 and now < record.checked_at + interval


def out_of_reach(record: PageRecord, scope: Scope, depth_limit: int | None) -> Reason | None:
    """The option that keeps this run from requesting a known page, if any."""
    # If the start URL now redirects to another site, pages on the old one are still requested, to see their redirects.
    if refusal := scope.filtered(record.url) if scope.left_behind(record.url) else scope.refusal(record.url):
        return refusal
    if depth_limit is not None and (1 if record.depth is None else record.depth) > depth_limit:
        return limit(Code.DEPTH)
    return None


def rechecks(
    records: Mapping[str, PageRecord], seen: Container[str], scope: Scope, depth_limit: int | None, now: float
) -> list[QueuedRequest]:
    return [
        QueuedRequest(key, record.url, record.depth or 0, record.version.lane, "recheck")
        for key, record in records.items()
        if record.stored and record.version and key not in seen
        if not _is_backing_off(record, now) and not out_of_reach(record, scope, depth_limit)
    ]
