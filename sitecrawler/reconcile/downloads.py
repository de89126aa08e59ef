"""A file behind a temporary redirect is stored under the URL that the site links to, since the target may expire.

So is a page, if the target's URL holds a signature or a one-time code.
"""

from collections.abc import Mapping
from dataclasses import replace

from sitecrawler.discovery import urls
from sitecrawler.discovery.secrets import has_secret
from sitecrawler.model.records import FetchResult, PageRecord, PageVersion
from sitecrawler.reconcile.data import is_much_shorter
from sitecrawler.reconcile.graph import Discovered, landing


def rehome_downloads(
    results: dict[str, FetchResult], met: dict[str, Discovered], known: Mapping[str, PageRecord], start: str
) -> None:
    """Moves each such result to the linked URL, and drops the redirect targets that nothing else leads to."""

    def is_step(key: str) -> bool:
        return not (key in known and known[key].stored) and (key not in met or met[key].only_by_temporary_redirect)

    moved, steps = {}, set()
    for key, result in results.items():
        if (
            result.verdict != "temporary_redirect"
            or is_step(key)
            or not (last := results.get(landing(results, key) or ""))
        ):
            continue
        held = known[key].version if key in known and last.verdict == "gone" else last.version
        if held and (
            held.kind != "page" or (has_secret(last.url) and key != start and not _may_be_wall(held, known.get(key)))
        ):
            moved[key] = replace(last, url=result.url, pinned=result.pinned, remembered=result.remembered)
            while result.target:
                steps.add(step := urls.key(result.target))
                result = results[step]
    results.update(moved)
    for step in [step for step in steps if is_step(step)]:
        del results[step]
        met.pop(step, None)


def _may_be_wall(version: PageVersion, old: PageRecord | None) -> bool:
    """Whether the target may be a login page, whose URL often has a one-time code too."""
    return version.reads_as_notice or bool(old and old.version and is_much_shorter(old.version, version))
