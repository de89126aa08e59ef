"""Weighs what a run found at each URL. docs/vector-store.md has the same rules as a table."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from sitecrawler.discovery.secrets import has_secret
from sitecrawler.model.reasons import REDIRECT_LOOP, Code, Reason, limit
from sitecrawler.model.records import FetchResult, Outcome, PageVersion
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.graph import SITEMAP, Discovered, landing
from sitecrawler.reconcile.missing import answers_as_missing, is_copy_of_start, newer_editions, still_linked
from sitecrawler.reconcile.notices import texts_in_doubt
from sitecrawler.reconcile.rechecks import out_of_reach

NOINDEX = Reason(Code.NOINDEX, "robots: noindex")
RECHECK_NOT_DUE = Reason(Code.UNLINKED, "no link leads to it, and it is checked at widening intervals")

# Failures in which the site did answer for the page. These put a stored page in doubt, and remove it after a week.
# Any other failure, such as a timeout, never removes one.
_STATEMENTS = (
    *(Code.CLIENT_ERROR, Code.SOFT_404, Code.BLOCK_PAGE, Code.BAD_REDIRECT),
    *(Code.FILE_TYPE, Code.ONLY_PDFS, Code.UNREADABLE, Code.NO_TEXT, Code.LIST),
    *(Code.SCANS_UNREAD, Code.SCANS_PAST_LIMIT, Code.SCANS_UNSURE),
)


class Weight(Enum):
    TEXT = auto()  # the text is believed
    LOSS = auto()  # the page is not to be stored
    DOUBT = auto()  # the last good text stays, until the site has said this for a week
    NO_NEWS = auto()  # the last good text stays


@dataclass(frozen=True, slots=True)
class Finding:
    weight: Weight
    reason: Reason | None = None
    outcome: Outcome = "skipped"  # if the URL was not stored
    successor: str | None = None  # the key of the page that has its text now
    is_failure: bool = False  # there may be a page here that the run could not see
    was_doubt: bool = False  # it is believed only because a doubt has ended


_TEXT = Finding(Weight.TEXT)


def weigh(data: RunData) -> dict[str, Finding]:
    """A finding for each URL that the run met or requested, and for each stored page."""
    doubts, findings = texts_in_doubt(data), {}
    for keys in (data.met, data.results, data.stored, sorted(data.unfetched.keys() & data.known.keys())):
        for key in keys:
            if key not in findings and not key.startswith(SITEMAP):
                findings[key] = _weigh(data, key, doubts.get(key))
    findings |= _gone_with_their_links(data, findings)
    return findings


def _weigh(data: RunData, key: str, text_doubt: Reason | None) -> Finding:
    result = data.results.get(key)
    if key in data.stored and (rule := data.scope.unstored(data.known[key].url)):
        return Finding(Weight.LOSS, rule)
    if key in data.stored and key != data.start_key:
        url = data.known[key].url
        if rule := data.scope.filtered(url):
            return Finding(Weight.LOSS, rule)
        if data.scope.is_foreign(url) and not (result and result.target):
            return _doubt(data, key, Reason(Code.FORMER_SITE, "it is on a site that is no longer part of this one"))
    if result is None:
        return Finding(Weight.NO_NEWS, _not_requested(data, key))
    if result.verdict != "read":
        return _without_text(data, key, result)
    if is_copy_of_start(data, key):
        return _doubt(data, key, Reason(Code.SOFT_404, "it gives the start page, as a missing page does"), "failed")
    if text_doubt and not (key in data.stored and data.doubt_has_ended(key, of_text=True)):
        return Finding(Weight.DOUBT, text_doubt, "failed", is_failure=True)
    if text_doubt and key not in data.met:
        return _doubt(data, key, text_doubt)  # a notice that nothing links to is not worth a file
    if key not in data.stored and key != data.start_key and _is_login_step(data.met.get(key)):
        return Finding(
            Weight.DOUBT, Reason(Code.LOGIN_PAGE, "a login page, behind a one-time code"), "failed", None, True
        )
    finding = _with_version(data, key, result)
    return replace(finding, was_doubt=True) if text_doubt else finding


def _is_login_step(met: Discovered | None) -> bool:
    """Whether a temporary redirect led to a login page.

    A one-time code in the URL is proof enough, since downloads.py has moved any other such page to the linked URL.
    """
    return met is not None and met.only_by_temporary_redirect and has_secret(met.url)


def _doubt(
    data: RunData, key: str, reason: Reason, outcome: Outcome = "skipped", successor: str | None = None
) -> Finding:
    """Puts a page in doubt, or gives a loss if its doubt has ended."""
    if key in data.stored and data.doubt_has_ended(key):
        why = "believed under force" if data.force else "for over 7 days"
        return Finding(Weight.LOSS, reason.worded(f"{reason}; {why}"), outcome, successor, was_doubt=True)
    is_failure = reason.code in (Code.CLIENT_ERROR, Code.BLOCK_PAGE, Code.BAD_REDIRECT)
    return Finding(Weight.DOUBT, reason, outcome, successor, is_failure)


def _not_requested(data: RunData, key: str) -> Reason:
    if met := data.met.get(key):
        too_deep = data.depth_limit is not None and met.depth > data.depth_limit
        otherwise = limit(Code.DEPTH) if too_deep else Reason(Code.NOT_REACHED, "not reached")
        return met.refusal or data.unfetched.get(key) or otherwise
    return data.unfetched.get(key) or out_of_reach(data.known[key], data.scope, data.depth_limit) or RECHECK_NOT_DUE


def _with_version(data: RunData, key: str, result: FetchResult) -> Finding:
    version, before = result.version, data.stored.get(key)
    assert version
    if version.noindex:
        return Finding(Weight.LOSS, NOINDEX)
    if version.partial and before and before.rendered and not before.partial and _is_setback(version):
        return replace(_TEXT, was_doubt=True) if data.doubt_has_ended(key) else Finding(Weight.DOUBT, version.partial)
    if not (reason := version.no_text):
        return _TEXT
    if version.leads_to:
        end = landing(data.results, version.leads_to)
        # A redirect stub that leads to a real page is a move. One to a notice or the start page may be temporary.
        if end in data.fresh and end != data.start_key and not data.fresh[end].reads_as_notice:
            return Finding(Weight.LOSS, reason, "redirected", end)
        return _doubt(data, key, reason, "redirected", end)
    if reason.code in (Code.DROPPED, Code.FOLLOW_ONLY, Code.STORE_ONLY):
        return Finding(Weight.LOSS, reason)
    if version.scraped and version.links and before and before.parser != version.parser:
        return Finding(Weight.LOSS, reason, "empty")  # a new scraper calls it a listing
    return (
        _doubt(data, key, reason, "empty") if reason.code in _STATEMENTS else Finding(Weight.NO_NEWS, reason, "empty")
    )


def _is_setback(version: PageVersion) -> bool:
    """Whether a page is partial because this run lacked the browser or the page's data, not because a list grew."""
    return version.needs_browser and not (
        version.rendered and version.partial and version.partial.code is Code.MORE_ENTRIES
    )


def _without_text(data: RunData, key: str, result: FetchResult) -> Finding:
    reason = result.reason
    assert reason
    if result.target:
        return _redirect(data, key, result, reason)
    outcome: Outcome = "skipped" if result.verdict in ("disallowed", "excluded", "skipped") else "failed"
    if result.verdict in ("gone", "disallowed", "excluded"):
        return Finding(Weight.LOSS, reason, outcome)
    if reason.code in _STATEMENTS:
        return _doubt(data, key, reason, outcome)
    return Finding(Weight.NO_NEWS, reason, outcome, is_failure=outcome == "failed")


def _redirect(data: RunData, key: str, result: FetchResult, reason: Reason) -> Finding:
    end = landing(data.results, key)
    if end is None:
        return _doubt(data, key, REDIRECT_LOOP, "failed")
    last = data.results.get(end)
    if (
        key in data.stored
        and last
        and last.verdict == "failed"
        and last.reason
        and last.reason.code is not Code.SOFT_404
    ):
        reason = reason.worded(f"{reason}, which failed: {last.reason}")
        if last.reason.code not in _STATEMENTS:
            return Finding(Weight.NO_NEWS, reason, "failed", is_failure=True)
    elif result.verdict == "permanent_redirect" and data.scope.on_site(result.target or ""):
        return Finding(Weight.LOSS, reason, "redirected", end)
    return _doubt(data, key, reason, "redirected", end)


def _gone_with_their_links(data: RunData, findings: dict[str, Finding]) -> dict[str, Finding]:
    """Stored pages that have lost their links, and answer as a missing page does or have a newer edition."""
    gone = {
        key: replace(
            finding, weight=Weight.LOSS, reason=finding.reason.worded(f"{finding.reason}, and no link leads to it")
        )
        for key, finding in findings.items()
        if finding.weight is Weight.DOUBT and finding.reason and key in data.stored and key not in data.met
        if key in data.results and answers_as_missing(data, key)
    }
    for key, newer in newer_editions(data).items():
        if findings[newer].weight is Weight.TEXT:
            reason = Reason(Code.OLD_EDITION, f"the site now links to {data.met[newer].url}")
            gone[key] = Finding(Weight.LOSS, reason, successor=newer)
    if not gone:
        return {}
    read = {key for key, finding in findings.items() if finding.weight is Weight.TEXT}
    gone_at_once = {key for key, finding in findings.items() if finding.weight is Weight.LOSS}
    linked = still_linked(data, set(gone), read, gone_at_once)
    return {key: finding for key, finding in gone.items() if key not in linked}
