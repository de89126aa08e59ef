"""Which known pages are requested although no link led to them."""

from collections.abc import Callable, Container, Mapping

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, Reason, limit
from sitecrawler.model.records import PageRecord, QueuedRequest

# Under a day, so that a nightly job that starts a little early does not skip a night.
_FIRST_INTERVAL = 20 * 3600
_MOST_DOUBLINGS = 4


def rechecks(
    records: Mapping[str, PageRecord],
    seen: Container[str],
    scope: Scope,
    depth_limit: int | None,
    now: float,
    is_urgent: Callable[[PageRecord], bool] = lambda record: False,
) -> list[QueuedRequest]:
    """`is_urgent` says of a page that it must not wait for its turn, as when new rules have yet to reach it."""
    tasks = []
    for key, record in records.items():
        if key in seen or not (record.stored and record.version):
            continue
        is_due = _is_due(record, now) or is_urgent(record)
        if is_due and not out_of_reach(record, scope, depth_limit):
            tasks.append(QueuedRequest(key, record.url, record.depth or 0, record.version.lane, "recheck"))
    return tasks


def out_of_reach(record: PageRecord, scope: Scope, depth_limit: int | None) -> Reason | None:
    """The option that keeps this run from requesting a known page, if any."""
    if scope.left_behind(record.url):
        # The start URL now redirects to another site. Pages on the old one are still requested, to see their redirects.
        refusal = scope.filtered(record.url)
    else:
        refusal = scope.refusal(record.url)
    if refusal:
        return refusal
    depth = 1 if record.depth is None else record.depth
    if depth_limit is not None and depth > depth_limit:
        return limit(Code.DEPTH)
    return None


def _is_due(record: PageRecord, now: float) -> bool:
    """Whether it is time to check an unlinked page again. The interval doubles with each check."""
    if not record.unlinked_checks:
        return True
    interval = _FIRST_INTERVAL << min(record.unlinked_checks - 1, _MOST_DOUBLINGS)
    return now >= record.checked_at + interval
