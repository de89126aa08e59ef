"""Which known pages are requested although no link led to them."""

from collections.abc import Container, Mapping

from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.options import Options
from sitecrawler.state.records import Entry, Lane, Task

# Under a day, so that a nightly job that starts a little early does not skip a night.
_FIRST_REST = 20 * 3600
_MOST_DOUBLINGS = 4


def is_resting(entry: Entry, now: float) -> bool:
    """Whether a page that lost its links was checked too lately to be checked again."""
    rest = _FIRST_REST << min(entry.unlinked_checks - 1, _MOST_DOUBLINGS) if entry.unlinked_checks else 0
    return rest > 0 and now < entry.checked_at + rest


def out_of_reach(entry: Entry, scope: Scope, depth_limit: int | None) -> str | None:
    """The option that keeps this run from requesting a known page, if any."""
    # When the start URL has moved the site, the pages at its old home must still be able to say that they moved too.
    is_left_behind = urls.site_of(entry.url) == urls.site_of(scope.start) and not scope.on_site(entry.url)
    if refusal := scope.filtered(entry.url) if is_left_behind else scope.refusal(entry.url):
        return refusal
    if depth_limit is not None and (1 if entry.depth is None else entry.depth) > depth_limit:
        return "depth"
    return None


def rechecks(
    entries: Mapping[str, Entry], seen: Container[str], scope: Scope, depth_limit: int | None, now: float
) -> list[Task]:
    return [
        Task(key, entry.url, entry.depth or 0, entry.snapshot.kind, "recheck")
        for key, entry in entries.items()
        if entry.stored and entry.snapshot and key not in seen
        if not is_resting(entry, now) and not out_of_reach(entry, scope, depth_limit)
    ]


def in_rotation(entries: Mapping[str, Entry], scope: Scope, options: Options, now: float) -> list[Task]:
    """Requests for the pages that earlier runs stored or left waiting, if there are more than the limits allow."""
    tasks = [
        Task(key, entry.url, entry.depth or 1, _lane(entry), "recheck" if entry.unlinked_checks else "known", entry.via)
        for key, entry in entries.items()
        if entry.snapshot or entry.detail.startswith(("max_pages", "max_pdfs", "max_time"))
        if not is_resting(entry, now) and not out_of_reach(entry, scope, options.depth)
    ]
    pdfs = sum(task.lane == "pdf" for task in tasks)
    was_late = any(entry.detail == "max_time" for entry in entries.values())
    return tasks if was_late or len(tasks) - pdfs > options.max_pages or pdfs > options.max_pdfs > 0 else []


def _lane(entry: Entry) -> Lane:
    return entry.snapshot.kind if entry.snapshot else "pdf" if entry.detail == "max_pdfs" else "page"
