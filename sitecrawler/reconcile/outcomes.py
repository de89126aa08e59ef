"""Gives each URL its outcome. Only evidence removes a page: anything else keeps its last good text."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.discovery.soft_errors import is_error_address
from sitecrawler.model.records import FetchResult, Outcome, PageRecord
from sitecrawler.reconcile.graph import SITEMAP, Discovered, landing
from sitecrawler.reconcile.rechecks import out_of_reach
from sitecrawler.reconcile.texts import blocked, duplicates

BLOCK_PAGE = "a block or maintenance page: three or more pages that differed now share this text"
_LIMITS = ("depth", "max_", "trap", "the site asks for waits")
_FEW, _SHARE = 2, 0.3


@dataclass
class RunData:
    known: Mapping[str, PageRecord]
    results: Mapping[str, FetchResult]
    met: Mapping[str, Discovered]
    unfetched: Mapping[str, str]  # the limit or the trap rule that kept a queued or capped URL from being requested
    scope: Scope
    depth_limit: int | None = None
    force: bool = False
    now: int = 0


@dataclass
class Reconciled:
    entries: dict[str, PageRecord] = field(default_factory=dict)
    start_key: str = ""
    failure: str = ""  # why nothing of this run can be trusted
    held_back: int = 0  # removals
    in_doubt: int = 0
    limits: Counter[str] = field(default_factory=Counter)  # how many URLs each kept out


def reconcile(findings: RunData) -> Reconciled:
    settlement = _Judge(findings).reconcile()
    stored = sum(entry.stored for entry in findings.known.values())
    removed = sum(entry.outcome == "removed" for entry in settlement.entries.values())
    if removed > _FEW and removed > _SHARE * stored and not findings.force:
        settlement = _Judge(findings, hold="held back by the cap on removals: see force").reconcile()
        settlement.held_back = removed
    return settlement


class _Judge:
    def __init__(self, findings: RunData, hold: str = "") -> None:
        self._found = findings
        self._stored = {key: entry.snapshot for key, entry in findings.known.items() if entry.stored and entry.snapshot}
        fresh = {
            key: result.snapshot
            for key, result in findings.results.items()
            if result.snapshot and result.snapshot.sha256
        }
        # Pages that redirect for now to one page share its text, unless the user has said that they moved there.
        diverted = {
            key: fresh[end]
            for key, result in findings.results.items()
            if result.verdict == "diverted" and (end := landing(findings.results, key) or "") in fresh
        }
        self._blocked = blocked(fresh if findings.force else fresh | diverted, self._stored)
        typed = urls.key(findings.scope.start)
        self._out = Reconciled(start_key=landing(findings.results, typed) or typed)
        self._out.failure = self._failure(not all(snapshot.noindex for snapshot in fresh.values()))
        self._hold = "not trusted, since the run failed" if self._out.failure else hold

    def reconcile(self) -> Reconciled:
        found, entries = self._found, self._out.entries
        for keys in (found.met, found.results, self._stored, sorted(found.unfetched.keys() & found.known.keys())):
            for key in keys:
                if key not in entries and not key.startswith(SITEMAP):
                    entries[key] = self._judge(key)
        for key, winner in duplicates(entries, self._stored, self._out.start_key, found.scope).items():
            loser = entries[key]
            # Its text is alive at the loser, so it may go to any store.
            entries[winner].held_back &= loser.outcome == "kept"
            loser.stored, loser.successor = False, winner
            self._evidence(key, loser, "duplicate", f"the same text as {entries[winner].url}")
        return self._out

    def _failure(self, any_text: bool) -> str:
        key, results = self._out.start_key, self._found.results
        start = results.get(key)
        if not start:
            return f"the crawl ended before the start page came ({self._found.unfetched.get(key, 'no reason')})"
        if not start.snapshot:
            # A scraper may give good links with a wrong article.
            return "a redirect loop" if start.target else "" if start.links and any_text else start.detail
        if key in self._blocked:
            return BLOCK_PAGE
        if not (start.snapshot.sha256 or start.links or start.snapshot.infos):
            return f"the start page gave neither text nor links: {start.snapshot.note}"
        if not any_text and not any(result.snapshot and result.snapshot.infos for result in results.values()):
            return f"no page had text; the start page: {'noindex' if start.snapshot.noindex else start.snapshot.note}"
        return ""

    def _judge(self, key: str) -> PageRecord:
        result, entry = self._found.results.get(key), self._blank(key)
        if key in self._stored and key != self._out.start_key and (rule := self._found.scope.filtered(entry.url)):
            return self._evidence(key, entry, "skipped", rule)
        if key in self._stored and not (result and result.target) and self._is_abandoned(entry.url):
            return self._evidence(key, entry, "skipped", "the start URL no longer redirects to this site")
        if result is None:
            return self._unfetched(key, entry)
        end = landing(self._found.results, key)
        last = self._found.results.get(end or key)
        match result.verdict:
            case "read":
                return self._read(key, entry, result)
            case "gone":
                return self._evidence(key, entry, "failed", result.detail)
            case "barred":
                return self._evidence(key, entry, "skipped", result.detail)
            case "moved" | "diverted" if end is None:
                return self._doubt(key, entry, "failed", "a redirect loop")
            case "moved" if key in self._stored and last and last.verdict == "failed":
                return self._doubt(key, entry, "failed", f"redirects {result.detail}, which failed: {last.detail}")
            case "moved" | "diverted":
                entry.successor = end
                if result.verdict == "moved" or (last and last.verdict == "gone" and is_error_address(last.url)):
                    return self._evidence(key, entry, "redirected", f"redirects {result.detail}")
                return self._no_news(key, entry, "redirected", f"redirects for now {result.detail}")
            case "skipped":
                return self._no_news(key, entry, "skipped", result.detail)
            case "unreadable":
                return self._no_news(key, entry, "failed", result.detail)
        return self._doubt(key, entry, "failed", result.detail)

    def _is_abandoned(self, url: str) -> bool:
        """Whether the user has confirmed, with force, that a site which the start URL once led to is not theirs."""
        scope = self._found.scope
        return self._found.force and scope.left_behind(url) and urls.site_of(url) != urls.site_of(scope.start)

    def _blank(self, key: str) -> PageRecord:
        """What is true of a URL whatever its outcome."""
        old, met, result = self._found.known.get(key), self._found.met.get(key), self._found.results.get(key)
        if met:
            entry = PageRecord(met.url, "skipped", depth=met.depth, via=met.via, linked_from=met.linked_from or None)
        else:
            entry = PageRecord(
                result.url if result else old.url if old else "", "skipped", depth=old.depth if old else None
            )
        limit = self._found.depth_limit
        if old and old.stored and limit is not None and (old.depth or 0) <= limit < (entry.depth or 0):
            # A page that has slid past the limit stays within it, or it would never be checked again.
            entry.depth = old.depth
        if old:
            entry.first_seen, entry.checked_at = old.first_seen, old.checked_at
            entry.unlinked_checks = 0 if met and result else old.unlinked_checks
        if result:
            entry.checked_at = result.at or self._found.now
        return entry

    def _read(self, key: str, entry: PageRecord, result: FetchResult) -> PageRecord:
        snapshot, before = result.snapshot, self._stored.get(key)
        assert snapshot
        if key in self._blocked:
            return self._doubt(key, entry, "failed", BLOCK_PAGE)
        entry.snapshot = snapshot
        entry.first_seen = entry.first_seen or entry.checked_at
        if snapshot.noindex:
            return self._evidence(key, entry, "skipped", "robots: noindex")
        if not snapshot.sha256 and snapshot.scraped and snapshot.links and before and before.parser != snapshot.parser:
            return self._evidence(key, entry, "empty", snapshot.note)
        if not snapshot.sha256:
            return self._no_news(key, entry, "empty", snapshot.note)
        if self._out.failure:
            entry.snapshot = None
            return self._doubt(key, entry, "skipped", self._hold)
        if result.missed:
            self._out.in_doubt += 1
            entry.detail = f"focus: {result.missed}"
        if key not in self._found.met:
            entry.unlinked_checks += 1
            entry.detail = "no link leads to it, but it still answers"
        entry.stored = True
        entry.outcome = "added" if not before else "unchanged" if before.sha256 == snapshot.sha256 else "changed"
        return entry

    def _unfetched(self, key: str, entry: PageRecord) -> PageRecord:
        found, met = self._found, self._found.met.get(key)
        if self._out.failure and key in self._stored:
            return self._doubt(key, entry, "skipped", "not reached, since the run failed")
        if met:
            too_deep = found.depth_limit is not None and met.depth > found.depth_limit
            reason = met.refusal or found.unfetched.get(key) or ("depth" if too_deep else "not reached")
            return self._no_news(key, entry, "skipped", reason)
        if reason := found.unfetched.get(key) or out_of_reach(entry, found.scope, found.depth_limit) or "":
            return self._no_news(key, entry, "skipped", reason)
        return self._keep(key, entry, "no link leads to it, and it is checked at widening intervals")

    def _evidence(self, key: str, entry: PageRecord, outcome: Outcome, detail: str) -> PageRecord:
        """The page should not be stored."""
        if key in self._stored and self._hold:
            self._out.in_doubt += 1
            # It must not rest, so that a run with force finds the same evidence.
            entry.unlinked_checks, entry.successor, entry.held_back = 0, None, True
            return self._keep(key, entry, f"{detail}; {self._hold}")
        entry.outcome, entry.detail = "removed" if key in self._stored else outcome, detail
        return entry

    def _doubt(self, key: str, entry: PageRecord, outcome: Outcome, detail: str) -> PageRecord:
        """There may be a page here that this run could not see."""
        self._out.in_doubt += key not in self._stored
        return self._no_news(key, entry, outcome, detail)

    def _no_news(self, key: str, entry: PageRecord, outcome: Outcome, detail: str) -> PageRecord:
        """There is no text to store, and no evidence against a text that is stored."""
        if detail.startswith(_LIMITS):
            self._out.limits[detail.partition(":")[0] if detail.startswith("max_") else detail] += 1
        if key in self._stored:
            self._out.in_doubt += 1
            return self._keep(key, entry, detail)
        if not entry.snapshot and (old := self._found.known.get(key)) and old.snapshot and not old.snapshot.sha256:
            # A listing's last good infos stay, as a page's text does.
            entry.snapshot = old.snapshot
        entry.outcome, entry.detail = outcome, detail
        return entry

    def _keep(self, key: str, entry: PageRecord, detail: str) -> PageRecord:
        entry.outcome, entry.detail, entry.stored = "kept", detail, True
        entry.url, entry.snapshot = self._found.known[key].url, self._stored[key]
        return entry
