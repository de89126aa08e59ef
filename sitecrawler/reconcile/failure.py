"""Whether a run as a whole cannot be trusted, and so changes nothing."""

from collections.abc import Mapping

from sitecrawler.discovery import urls
from sitecrawler.model.reasons import REDIRECT_LOOP, Code, Reason
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.findings import NOINDEX, Finding, Weight


def site_moved(root: str, home: str) -> Reason:
    message = f"it now leads to {urls.origin(root)}, and its pages are from {home}"
    return Reason(Code.SITE_MOVED, message).advising(". If the site has moved, run with force")


def run_failure(data: RunData, findings: Mapping[str, Finding]) -> Reason | None:
    key, results = data.start_key, data.results
    any_text = any(version.sha256 and not version.noindex for version in data.fresh.values())
    # Where the user gave a list of URLs, a failure of the first does not fail the run.
    if data.scope.listed and any_text:
        return _moved(data)
    if not (start := results.get(key)):
        if data.scope.listed and (first := results.get(urls.key(data.scope.start))):
            return first.reason
        cut = data.unfetched.get(key, "no reason")
        return Reason(Code.NOT_REACHED, f"the crawl ended before the start page came ({cut})")
    if not start.version:
        # A custom scraper may fail on the start page's article and still give links that lead to text.
        return REDIRECT_LOOP if start.target else None if start.links and any_text else start.reason
    if moved := _moved(data):
        return moved
    if (finding := findings[key]).weight is Weight.DOUBT and finding.is_failure and finding.reason:
        return finding.reason.advising(". If that is the real page, run with force")
    why = NOINDEX if start.version.noindex else start.version.no_text
    if why and not (start.version.identity or start.links or start.version.infos or start.is_list):
        return why.worded(f"the start page gave neither text nor links: {why}")
    if why and not any_text and not any(result.version and result.version.infos for result in results.values()):
        return why.worded(f"no page had text; the start page: {why}")
    return None


def _moved(data: RunData) -> Reason | None:
    """Fails a run whose stored pages are all from another site.

    A worker normally finds that at the start page. It cannot if Redis was lost, since the pages are recovered from
    the store only when the run ends.
    """
    pages = sorted(data.known[one].url for one, version in data.stored.items() if version.kind == "page")
    if pages and not data.force and not any(map(data.scope.on_site, pages)):
        return site_moved(data.scope.root, urls.site_of(pages[0]))
    return None
