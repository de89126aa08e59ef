"""A site that is larger than its limits is covered over several runs, the least recently checked pages first.

By links alone, the pages nearest the start would spend the limit in every run.
"""

from collections.abc import Mapping

from sitecrawler.config.options import Options
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope, lane_for
from sitecrawler.model.records import FetchResult, PageRecord, QueuedRequest
from sitecrawler.reconcile.graph import LinkLists, walk
from sitecrawler.reconcile.rechecks import rechecks


def rotation(
    entries: Mapping[str, PageRecord],
    start: list[str],
    scope: Scope,
    options: Options,
    link_lists: LinkLists,
    now: float,
) -> list[QueuedRequest]:
    """Requests for all that the start page's links `start` lead to by the ledger's, and for the unlinked pages.

    None at all if the limits have room for them, since the crawl then finds them by itself.
    """
    remembered = {key: result for key, entry in entries.items() if (result := _as_result(entry, entries))}
    remembered[urls.key(scope.start)] = FetchResult(scope.root, "read", links="start")

    def lists(ids: list[str]) -> list[list[str]]:
        return [start if name == "start" else links for name, links in zip(ids, link_lists(ids), strict=True)]

    tasks = []
    for key, met in walk(remembered, scope, lists, {}).met.items():
        entry = entries.get(key)
        is_too_deep = options.depth is not None and met.depth > options.depth
        if entry and not (is_too_deep or scope.refusal(met.url) or entry.detail.startswith(("trap", "robots: the"))):
            lane = entry.snapshot.kind if entry.snapshot else lane_for(met.url, scope)
            tasks.append(QueuedRequest(key, entry.url, met.depth, lane, "known", met.via))
    tasks += rechecks(entries, {task.key for task in tasks}, scope, options.depth, now)
    pdfs = sum(task.lane == "pdf" for task in tasks)
    was_late = any(entry.detail == "max_time" for entry in entries.values())
    return tasks if was_late or len(tasks) - pdfs > options.max_pages or pdfs > options.max_pdfs > 0 else []


def _as_result(entry: PageRecord, entries: Mapping[str, PageRecord]) -> FetchResult | None:
    if entry.snapshot and entry.snapshot.links and not entry.snapshot.nofollow:
        return FetchResult(entry.url, "read", links=entry.snapshot.links)
    if entry.outcome == "redirected" and entry.successor in entries:
        return FetchResult(entry.url, "moved", target=entries[entry.successor or ""].url)
    return None
