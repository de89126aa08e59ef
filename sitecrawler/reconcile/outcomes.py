"""Makes the new ledger from a run's findings, and holds back damage to much of a site."""

from collections import Counter
from dataclasses import dataclass, field

from sitecrawler.model.reasons import Code, Reason, limit
from sitecrawler.model.records import Outcome, PageRecord, PageVersion
from sitecrawler.model.summary import Boilerplate
from sitecrawler.reconcile.boilerplate import take_out_boilerplate
from sitecrawler.reconcile.changes import differs
from sitecrawler.reconcile.data import RunData, has_changed, is_much_shorter
from sitecrawler.reconcile.duplicates import duplicates
from sitecrawler.reconcile.failure import run_failure
from sitecrawler.reconcile.findings import RECHECK_NOT_DUE, Finding, Weight, weigh
from sitecrawler.reconcile.graph import MAX_REFERRERS, SITEMAP

_FEW = 2  # up to so many pages never count as mass damage, or as most of the site
_MASS_DAMAGE, _MOSTLY_FAILED, _LEFT_OF_SITE = 0.3, 0.5, 0.2  # shares of the stored pages
_UNTRUSTED = Finding(
    Weight.NO_NEWS,
    Reason(Code.SITE_MOVED, "it seems to be another site's").advising("; held back until a run with force"),
    is_failure=True,
)
_CUT = Reason(Code.CUT_SHORT, "it lost over half of its text")


@dataclass
class Reconciled:
    records: dict[str, PageRecord] = field(default_factory=dict)
    start_key: str = ""
    failure: Reason | None = None  # why nothing of this run can be trusted
    damaged: int = 0  # stored pages that are removed or cut to under half, or would be if it were not held back
    is_held_back: bool = False
    failed: Counter[Reason] = field(default_factory=Counter)  # stored pages that failed or are in doubt
    mostly_failed: bool = False
    unseen: Counter[Reason] = field(default_factory=Counter)  # URLs that may have a page which was not read
    limits: Counter[Reason] = field(default_factory=Counter)  # how many URLs each limit kept out
    boilerplate: list[Boilerplate] = field(default_factory=list)


def reconcile(data: RunData) -> Reconciled:
    findings = weigh(data)
    failure, stored = run_failure(data, findings), len(data.stored)
    if failure:
        return _RecordBuilder(data, findings, "not trusted, since the run failed", failure).build()
    reconciled = _RecordBuilder(data, findings).build()
    if reconciled.damaged > max(_FEW, _MASS_DAMAGE * stored) and not data.force:
        if _is_another_site(data, findings):
            findings = {key: _UNTRUSTED if one.weight is Weight.TEXT else one for key, one in findings.items()}
        damaged, reconciled = (
            reconciled.damaged,
            _RecordBuilder(data, findings, "held back until a run with force").build(),
        )
        reconciled.damaged, reconciled.is_held_back = damaged, True
    reconciled.mostly_failed = reconciled.failed.total() > max(_FEW, _MOSTLY_FAILED * stored)
    return reconciled


def _is_another_site(data: RunData, findings: dict[str, Finding]) -> bool:
    """Whether a new start page leads to hardly any of the stored pages, as on a domain that has been parked."""
    before, after = data.stored.get(data.start_key), data.fresh.get(data.start_key)
    live = {key for key, finding in findings.items() if finding.weight is Weight.TEXT and key != data.start_key}
    left = sum(key in live or findings[key].successor in live for key in data.stored)
    return bool(before and after and before.title != after.title) and left < _LEFT_OF_SITE * len(data.stored)


class _RecordBuilder:
    def __init__(
        self, data: RunData, findings: dict[str, Finding], hold: str = "", failure: Reason | None = None
    ) -> None:
        """With a `hold`, which says why, no stored page is removed or cut. With a `failure`, none changes at all."""
        self._data = data
        self._findings = findings
        self._hold = hold
        self._out = Reconciled(start_key=data.start_key, failure=failure)

    def build(self) -> Reconciled:
        records = self._out.records
        for key, finding in self._findings.items():
            records[key] = record = self._base_record(key, finding)
            if finding.weight is Weight.TEXT:
                self._store(key, record)
            elif finding.weight is Weight.LOSS:
                self._remove(key, record, finding)
            else:
                self._pass_over(key, record, finding)
        for key, result in self._data.results.items():
            if result.left_out:
                self._out.limits += Counter({limit(code): count for code, count in result.left_out.items()})
            # What the user named is part of the site, even if it answers 404.
            is_missing = result.verdict == "gone" and self._data.scope.is_listed(result.url)
            if result.reason and (
                is_missing or (key.startswith(SITEMAP) and result.is_list and result.verdict == "failed")
            ):
                self._out.unseen[result.reason] += 1
        if not self._out.failure:
            self._remove_duplicates("identity")
            self._take_out_boilerplate()
            # Texts that differed may be equal after a pipeline, or without their boilerplate.
            self._remove_duplicates("sha256")
        for key, record in records.items():
            record.stores = self._stores_for(key, record)
            self._out.damaged += record.outcome == "removed" or (record.outcome == "changed" and self._is_cut(key))
        return self._out

    def _remove_duplicates(self, by: str) -> None:
        records = self._out.records
        for key, winner in duplicates(records, self._data, by).items():
            reason = Reason(Code.DUPLICATE, f"the same text as {records[winner].url}")
            self._remove(key, records[key], Finding(Weight.LOSS, reason, "duplicate", winner))

    def _take_out_boilerplate(self) -> None:
        data, records = self._data, self._out.records
        versions, self._out.boilerplate = take_out_boilerplate(
            records, data, lambda key: not data.store or self._may_go_to_store(key, records[key])
        )
        for key, version in versions.items():
            records[key].version = version
            records[key].outcome = _outcome(records[key].url, data.stored.get(key), version)

    def _base_record(self, key: str, finding: Finding) -> PageRecord:
        """A record with the fields that do not depend on the outcome, such as the depth and the times."""
        data = self._data
        old, met, result = data.known.get(key), data.met.get(key), data.results.get(key)
        if met:
            record = PageRecord(met.url, "skipped", depth=met.depth, via=met.via)
            if met.linked_from:
                record.linked_from = list(met.linked_from)[:MAX_REFERRERS]
                record.more_referrers = len(met.linked_from) - len(record.linked_from)
        else:
            record = PageRecord(result.url if result else old.url if old else "", "skipped")
            record.depth = old.depth if old else None
        deepest = data.depth_limit
        if old and old.stored and deepest is not None and (old.depth or 0) <= deepest < (record.depth or 0):
            # A page that has slid past the limit stays within it, or it would never be checked again.
            record.depth = old.depth
        if old:
            record.first_seen, record.checked_at = old.first_seen, old.checked_at
            # A page in doubt is checked in every run, linked or not.
            is_due = (met and result) or finding.weight is Weight.DOUBT
            record.unlinked_checks = 0 if is_due else old.unlinked_checks
        if result:
            record.checked_at = result.at or data.now
            if result.version and not finding.is_failure:
                record.version, record.first_seen = result.version, record.first_seen or record.checked_at
        return record

    def _store(self, key: str, record: PageRecord) -> None:
        data, version = self._data, record.version
        before, missed = data.stored.get(key), data.results[key].missed
        assert version
        if self._out.failure:
            record.version = None
            return self._pass_over(key, record, Finding(Weight.NO_NEWS, Reason(Code.NOT_REACHED, self._hold)))
        if self._hold and self._is_cut(key):
            return self._hold_back(key, record, _CUT)
        if missed:
            record.reason = missed.worded(f"focus: {missed}")
            self._out.unseen[record.reason] += 1
        if key not in data.met:
            record.unlinked_checks += 1
            record.reason = Reason(Code.UNLINKED, "no link leads to it, but it still answers")
        record.reason = version.partial or record.reason
        record.stored = True
        record.outcome = _outcome(record.url, before, version)
        return None

    def _remove(self, key: str, record: PageRecord, finding: Finding) -> None:
        assert finding.reason
        if key in self._data.stored and self._hold:
            return self._hold_back(key, record, finding.reason)
        record.outcome = "removed" if key in self._data.stored else finding.outcome
        record.reason, record.stored, record.successor = finding.reason, False, finding.successor
        record.doubt_since, record.doubted_text = 0, ""
        return None

    def _hold_back(self, key: str, record: PageRecord, reason: Reason) -> None:
        self._out.unseen[reason] += 1
        # Reset the recheck interval, so that the next run requests this URL again.
        record.unlinked_checks, record.successor, record.held_back = 0, None, True
        self._keep(key, record, reason.advising(f"; {self._hold}"))

    def _pass_over(self, key: str, record: PageRecord, finding: Finding) -> None:
        """Records a URL that gave no text to believe. If it has a stored text, that stays."""
        data, out, reason = self._data, self._out, finding.reason
        is_stored, is_doubt = key in data.stored, finding.weight is Weight.DOUBT
        assert reason
        if out.failure and is_stored and key not in data.results:
            reason = Reason(Code.NOT_REACHED, "not reached, since the run failed")
        if reason.code.is_limit:
            out.limits[reason] += 1
        elif finding.is_failure or (is_stored and reason != RECHECK_NOT_DUE):
            out.unseen[reason] += 1
        if is_stored and (is_doubt or finding.is_failure or reason.code in (Code.LONG_WAIT, Code.NEEDS_JAVASCRIPT)):
            out.failed[reason] += 1
        record.successor = finding.successor
        if is_stored:
            self._keep(key, record, reason)
            if is_doubt:
                self._note_doubt(key, record, data.fresh.get(key) if finding.is_failure else None)
            return
        if not record.version and (old := data.known.get(key)) and old.version and not old.version.sha256:
            # A listing's last good infos stay, as a page's text does.
            record.version = old.version
        record.outcome, record.reason = finding.outcome, reason

    def _note_doubt(self, key: str, record: PageRecord, text: PageVersion | None) -> None:
        if not record.doubt_since or (text and not record.doubted_text):
            record.doubt_since = self._data.now
        if text:
            record.doubted_text = f"{text.masked} {text.opening}"
        record.via = record.via or self._data.known[key].via

    def _keep(self, key: str, record: PageRecord, reason: Reason) -> None:
        old = self._data.known[key]
        record.outcome, record.reason, record.stored = "kept", reason, True
        record.url, record.version = old.url, old.version
        # If the page gave a good text, its doubt ends, even though this run's changes are held back.
        finding = self._findings[key]
        if finding.weight is not Weight.TEXT or finding.was_doubt:
            record.doubt_since, record.doubted_text = old.doubt_since, old.doubted_text

    def _is_cut(self, key: str) -> bool:
        """Whether the site cut a page to under half. A cut by new options or a new extractor does not count.

        A version that was recovered from a store has no recipe, and is taken to have been read as this one was.
        """
        before, after = self._data.stored.get(key), self._data.fresh[key]
        if not before or before.recipe not in ("", after.recipe):
            return False
        return has_changed(before, after) and is_much_shorter(before, after)

    def _stores_for(self, key: str, record: PageRecord) -> tuple[str, ...]:
        """The stores that may get this record's text. Any other store keeps its old record: see views.py."""
        data, old = self._data, self._data.known.get(key)
        if not (record.stored and record.version):
            return ()
        had = old.stores if old and old.stored else ()
        others = [store for store in had if store != data.store] if old and _is_alike(old, record) else []
        stores = (*others, data.store) if data.store and self._may_go_to_store(key, record) else tuple(others)
        return had if stores == had else stores  # reusing the old tuple saves memory

    def _may_go_to_store(self, key: str, record: PageRecord) -> bool:
        data, old = self._data, self._data.known.get(key)
        return bool(old and old.stored and data.store in old.stores) or (record.outcome != "kept" and key in data.met)


def _is_alike(old: PageRecord, new: PageRecord) -> bool:
    """Whether the new record says what the old one did, and so is as true for other stores."""
    if not (old.version and new.version) or new.held_back or new.outcome == "changed":
        return False
    return (old.url, old.version.login, old.doubt_since) == (new.url, new.version.login, new.doubt_since)


def _outcome(url: str, before: PageVersion | None, after: PageVersion) -> Outcome:
    return "added" if not before else "changed" if differs(url, before, after) else "unchanged"
