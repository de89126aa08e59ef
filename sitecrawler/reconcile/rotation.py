"""A site that is larger than its limits is covered over several runs, the least recently checked pages first.

By links alone, the pages nearest the start would spend the limit in every run.
"""

from collections.abc import Mapping

from sitecrawler.config.options import Options
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope, lane_for
from sitecrawler.model.reasons import Code
from sitecrawler.model.records import FetchResult, PageRecord, QueuedRequest
from sitecrawler.reconcile.graph import Discovered, LinkLists, walk
from sitecrawler.reconcile.rechecks import rechecks


def rotation(
    records: Mapping[str, PageRecord],
    start: FetchResult,
    scope: Scope,
    options: Options,
    link_lists: LinkLists,
    now: float,
) -> list[QueuedRequest]:
    """Requests for the pages that the ledger's links reach from this run's start page, and for unlinked ones.

    The list is empty if the limits have room for them all, since the crawl then finds them by itself.
    """
    remembered = {key: result for key, record in records.items() if (result := _as_result(record, records))}
    remembered[urls.key(scope.start)] = start
    tasks = []
    for key, met in walk(remembered, scope, link_lists, {}).met.items():
        record = records.get(key)
        if record and _may_be_requested(record, met, scope, options):
            lane = record.version.lane if record.version else lane_for(met.url, scope)
            tasks.append(QueuedRequest(key, record.url, met.depth, lane, "known", met.via))
    tasks += rechecks(records, {task.key for task in tasks}, scope, options.depth, now)
    ran_out_of_time = any(record.code in (Code.MAX_TIME, Code.CLOSESPIDER) for record in records.values())
    return tasks if ran_out_of_time or _pass_a_limit(tasks, options) else []


def _may_be_requested(record: PageRecord, met: Discovered, scope: Scope, options: Options) -> bool:
    if options.depth is not None and met.depth > options.depth:
        return False
    return not scope.refusal(met.url) and record.code not in (Code.TRAP, Code.NOFOLLOW, Code.ACTION)


def _pass_a_limit(tasks: list[QueuedRequest], options: Options) -> bool:
    files = sum(task.lane == "file" for task in tasks)
    return len(tasks) - files > options.max_pages or files > options.max_pdfs > 0


def _as_result(record: PageRecord, records: Mapping[str, PageRecord]) -> FetchResult | None:
    if record.version and record.version.links and not record.version.nofollow:
        return FetchResult(record.url, "read", version=record.version, links=record.version.links)
    if record.outcome == "redirected" and record.successor in records:
        return FetchResult(record.url, "permanent_redirect", target=records[record.successor or ""].url)
    return None
