"""Gives each URL its outcome. Only evidence removes a page: anything else keeps its last good text."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.discovery.soft_errors import is_error_address
from sitecrawler.model.files import sent_hash
from sitecrawler.model.reasons import Code, Reason, limit
from sitecrawler.model.records import FetchResult, Outcome, PageRecord, PageVersion
from sitecrawler.reconcile.graph import SITEMAP, Discovered, landing
from sitecrawler.reconcile.rechecks import out_of_reach
from sitecrawler.reconcile.texts import blocked, duplicates

BLOCK_PAGE = Reason(
    Code.BLOCK_PAGE, "a block or maintenance page: three or more pages that differed now share this text"
)
_LOOP = Reason(Code.BAD_REDIRECT, "a redirect loop")
_NOINDEX = Reason(Code.NOINDEX, "robots: noindex")
_FEW, _SHARE = 2, 0.3


@dataclass
class RunData:
    known: Mapping[str, PageRecord]
    results: Mapping[str, FetchResult]
    met: Mapping[str, Discovered]
    unfetched: Mapping[str, Reason]  # the limit or the trap rule that kept a queued or capped URL from being requested
    scope: Scope
    depth_limit: int | None = None
    force: bool = False
    now: int = 0


@dataclass
class Reconciled:
    records: dict[str, PageRecord] = field(default_factory=dict)
    start_key: str = ""
    failure: Reason | None = None  # why nothing of this run can be trusted
    held_back: int = 0  # removals
    in_doubt: int = 0
    limits: Counter[Reason] = field(default_factory=Counter)  # how many URLs each kept out


def reconcile(data: RunData) -> Reconciled:
    reconciled = _Outcomes(data).reconcile()
    stored = sum(record.stored for record in data.known.values())
    removed = sum(record.outcome == "removed" for record in reconciled.records.values())
    if removed > _FEW and removed > _SHARE * stored and not data.force:
        reconciled = _Outcomes(data, hold="held back by the cap on removals: see force").reconcile()
        reconciled.held_back = removed
    return reconciled


class _Outcomes:
    def __init__(self, data: RunData, hold: str = "") -> None:
        self._data = data
        self._stored = {key: record.version for key, record in data.known.items() if record.stored and record.version}
        fresh = {
            key: result.version for key, result in data.results.items() if result.version and result.version.identity
        }
        # Pages that redirect for now to one page share its text, unless the user has said that they moved there.
        diverted = {
            key: fresh[end]
            for key, result in data.results.items()
            if result.verdict == "temporary_redirect" and (end := landing(data.results, key) or "") in fresh
        }
        self._blocked = blocked(fresh if data.force else fresh | diverted, self._stored)
        typed = urls.key(data.scope.start)
        self._out = Reconciled(start_key=landing(data.results, typed) or typed)
        self._out.failure = self._failure(any(version.sha256 and not version.noindex for version in fresh.values()))
        self._hold = "not trusted, since the run failed" if self._out.failure else hold

    def reconcile(self) -> Reconciled:
        found, records = self._data, self._out.records
        for keys in (found.met, found.results, self._stored, sorted(found.unfetched.keys() & found.known.keys())):
            for key in keys:
                if key not in records and not key.startswith(SITEMAP):
                    records[key] = self._outcome(key)
        # A pipeline may make equal texts differ, as by adding the URL, or different texts equal.
        for by in ("identity", "sha256"):
            for key, winner in duplicates(records, self._stored, self._out.start_key, found.scope, by).items():
                loser = records[key]
                # If the duplicate was fetched in this run, the text is current and may be uploaded.
                records[winner].held_back &= loser.outcome == "kept"
                loser.stored, loser.successor = False, winner
                reason = Reason(Code.DUPLICATE, f"the same text as {records[winner].url}")
                self._evidence(key, loser, "duplicate", reason)
        return self._out

    def _failure(self, any_text: bool) -> Reason | None:
        key, results = self._out.start_key, self._data.results
        start = results.get(key)
        if not start:
            cut = self._data.unfetched.get(key, "no reason")
            return Reason(Code.NOT_REACHED, f"the crawl ended before the start page came ({cut})")
        if not start.version:
            # A scraper may give good links with a wrong article.
            return _LOOP if start.target else None if start.links and any_text else start.reason
        if key in self._blocked:
            return BLOCK_PAGE
        why = _NOINDEX if start.version.noindex else start.version.no_text
        if why and not (start.version.sha256 or start.links or start.version.infos):
            return why.worded(f"the start page gave neither text nor links: {why}")
        if why and not any_text and not any(result.version and result.version.infos for result in results.values()):
            return why.worded(f"no page had text; the start page: {why}")
        return None

    def _outcome(self, key: str) -> PageRecord:
        result, record = self._data.results.get(key), self._blank(key)
        if key in self._stored and key != self._out.start_key and (rule := self._data.scope.filtered(record.url)):
            return self._evidence(key, record, "skipped", rule)
        if key in self._stored and not (result and result.target) and self._is_abandoned(record.url):
            left = Reason(Code.FORMER_SITE, "the start URL no longer redirects to this site")
            return self._evidence(key, record, "skipped", left)
        if result is None:
            return self._unfetched(key, record)
        if result.verdict == "read":
            return self._read(key, record, result)
        end, reason = landing(self._data.results, key), result.reason
        last = self._data.results.get(end or key)
        assert reason
        match result.verdict:
            case "gone":
                return self._evidence(key, record, "failed", reason)
            case "disallowed" | "excluded":
                return self._evidence(key, record, "skipped", reason)
            case "permanent_redirect" | "temporary_redirect" if end is None:
                return self._doubt(key, record, "failed", _LOOP)
            case "permanent_redirect" if key in self._stored and last and last.verdict == "failed":
                return self._doubt(key, record, "failed", reason.worded(f"{reason}, which failed: {last.reason}"))
            case "permanent_redirect" | "temporary_redirect":
                record.successor = end
                is_gone = last and last.verdict == "gone" and is_error_address(last.url)
                if result.verdict == "permanent_redirect" or is_gone:
                    return self._evidence(key, record, "redirected", reason)
                return self._no_news(key, record, "redirected", reason)
            case "skipped":
                return self._no_news(key, record, "skipped", reason)
            case "unreadable":
                return self._no_news(key, record, "failed", reason)
        return self._doubt(key, record, "failed", reason)

    def _is_abandoned(self, url: str) -> bool:
        """Whether the user has confirmed, with force, that a site which the start URL once led to is not theirs."""
        scope = self._data.scope
        return self._data.force and scope.left_behind(url) and urls.site_of(url) != urls.site_of(scope.start)

    def _blank(self, key: str) -> PageRecord:
        """What is true of a URL whatever its outcome."""
        old, met, result = self._data.known.get(key), self._data.met.get(key), self._data.results.get(key)
        if met:
            record = PageRecord(met.url, "skipped", depth=met.depth, via=met.via, linked_from=met.linked_from or None)
        else:
            record = PageRecord(
                result.url if result else old.url if old else "", "skipped", depth=old.depth if old else None
            )
        deepest = self._data.depth_limit
        if old and old.stored and deepest is not None and (old.depth or 0) <= deepest < (record.depth or 0):
            # A page that has slid past the limit stays within it, or it would never be checked again.
            record.depth = old.depth
        if old:
            record.first_seen, record.checked_at = old.first_seen, old.checked_at
            record.unlinked_checks = 0 if met and result else old.unlinked_checks
        if result:
            record.checked_at = result.at or self._data.now
        return record

    def _read(self, key: str, record: PageRecord, result: FetchResult) -> PageRecord:
        version, before = result.version, self._stored.get(key)
        assert version
        if key in self._blocked:
            return self._doubt(key, record, "failed", BLOCK_PAGE)
        record.version = version
        record.first_seen = record.first_seen or record.checked_at
        if version.noindex:
            return self._evidence(key, record, "skipped", _NOINDEX)
        if version.no_text:
            if version.no_text.code is Code.DROPPED:
                return self._evidence(key, record, "skipped", version.no_text)
            if version.scraped and version.links and before and before.parser != version.parser:
                return self._evidence(key, record, "empty", version.no_text)
            return self._no_news(key, record, "empty", version.no_text)
        if self._out.failure:
            record.version = None
            return self._doubt(key, record, "skipped", Reason(Code.NOT_REACHED, self._hold))
        if result.missed:
            self._out.in_doubt += 1
            record.reason = result.missed.worded(f"focus: {result.missed}")
        if key not in self._data.met:
            record.unlinked_checks += 1
            record.reason = Reason(Code.UNLINKED, "no link leads to it, but it still answers")
        record.stored = True
        record.outcome = "added" if not before else "changed" if _differs(record.url, before, version) else "unchanged"
        return record

    def _unfetched(self, key: str, record: PageRecord) -> PageRecord:
        data, met = self._data, self._data.met.get(key)
        if self._out.failure and key in self._stored:
            return self._doubt(key, record, "skipped", Reason(Code.NOT_REACHED, "not reached, since the run failed"))
        if met:
            too_deep = data.depth_limit is not None and met.depth > data.depth_limit
            otherwise = limit(Code.DEPTH) if too_deep else Reason(Code.NOT_REACHED, "not reached")
            return self._no_news(key, record, "skipped", met.refusal or data.unfetched.get(key) or otherwise)
        if reason := data.unfetched.get(key) or out_of_reach(record, data.scope, data.depth_limit):
            return self._no_news(key, record, "skipped", reason)
        resting = Reason(Code.UNLINKED, "no link leads to it, and it is checked at widening intervals")
        return self._keep(key, record, resting)

    def _evidence(self, key: str, record: PageRecord, outcome: Outcome, reason: Reason) -> PageRecord:
        """The page should not be stored."""
        if key in self._stored and self._hold:
            self._out.in_doubt += 1
            # Reset the recheck interval, so that a run with force requests this URL again.
            record.unlinked_checks, record.successor, record.held_back = 0, None, True
            return self._keep(key, record, reason.worded(f"{reason}; {self._hold}"))
        record.outcome, record.reason = "removed" if key in self._stored else outcome, reason
        return record

    def _doubt(self, key: str, record: PageRecord, outcome: Outcome, reason: Reason) -> PageRecord:
        """There may be a page here that this run could not see."""
        self._out.in_doubt += key not in self._stored
        return self._no_news(key, record, outcome, reason)

    def _no_news(self, key: str, record: PageRecord, outcome: Outcome, reason: Reason) -> PageRecord:
        """There is no text to store, and no evidence against a text that is stored."""
        if reason.code.is_limit:
            self._out.limits[reason] += 1
        if key in self._stored:
            self._out.in_doubt += 1
            return self._keep(key, record, reason)
        if not record.version and (old := self._data.known.get(key)) and old.version and not old.version.sha256:
            # A listing's last good infos stay, as a page's text does.
            record.version = old.version
        record.outcome, record.reason = outcome, reason
        return record

    def _keep(self, key: str, record: PageRecord, reason: Reason) -> PageRecord:
        record.outcome, record.reason, record.stored = "kept", reason, True
        record.url, record.version = self._data.known[key].url, self._stored[key]
        return record


def _differs(url: str, before: PageVersion, after: PageVersion) -> bool:
    if before.sha256 != after.sha256:
        return True
    # A title that was recovered from a store is clipped, so titles are compared as they are sent.
    return before.title != after.title and sent_hash(url, "", before.title, None) != sent_hash(
        url, "", after.title, None
    )
