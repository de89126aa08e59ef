"""A PDF behind a temporary redirect belongs to the URL that the site links to. The other may well expire."""

from collections.abc import Mapping
from dataclasses import replace

from sitecrawler.discovery import urls
from sitecrawler.model.records import FetchResult, PageRecord
from sitecrawler.reconcile.graph import Discovered, landing


def rehome_downloads(
    results: dict[str, FetchResult], met: dict[str, Discovered], known: Mapping[str, PageRecord]
) -> None:
    """Moves each such result to its lasting URL, and forgets the steps on the way that nothing else leads to."""

    def is_step(key: str) -> bool:
        return not (key in known and known[key].stored) and (key not in met or met[key].in_passing)

    homed, steps = {}, set()
    for key, result in results.items():
        if (
            result.verdict != "temporary_redirect"
            or is_step(key)
            or not (last := results.get(landing(results, key) or ""))
        ):
            continue
        held = known[key].version if key in known and last.verdict == "gone" else last.version
        if held and held.kind == "pdf":
            homed[key] = replace(last, url=result.url, pinned=result.pinned, remembered=result.remembered)
            while result.target:
                steps.add(step := urls.key(result.target))
                result = results[step]
    results.update(homed)
    for step in [step for step in steps if is_step(step)]:
        del results[step]
        met.pop(step, None)
