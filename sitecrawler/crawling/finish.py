"""The leader's duties: end the crawl phase, reconcile the run with the ledger, and sync every destination.

Each step can be done again, so a worker that takes the lead from a dead one starts at the run's recorded phase.
"""

import math
import socket
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol, get_args

from sitecrawler.destinations.base import Destination, SiteView
from sitecrawler.destinations.dumps import Dumps
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, limit
from sitecrawler.model.records import FetchResult, Lane, PageRecord, Summary
from sitecrawler.reconcile.downloads import rehome_downloads
from sitecrawler.reconcile.graph import walk
from sitecrawler.reconcile.outcomes import RunData, reconcile
from sitecrawler.reconcile.rechecks import rechecks
from sitecrawler.reconcile.summarise import plural, summarise
from sitecrawler.reports.report import has_report_of, write_report
from sitecrawler.state.codec import unpack
from sitecrawler.state.connection import now
from sitecrawler.state.journal import Journal
from sitecrawler.state.run import Run
from sitecrawler.system.interrupts import Interrupts

_LANE_LIMITS = {"sitemap": Code.MAX_SITEMAPS, "page": Code.MAX_PAGES, "file": Code.MAX_PDFS}


class UserPipelines(Protocol):
    """The user's pipelines, for stored pages that this run did not fetch."""

    def is_behind(self, record: PageRecord) -> bool:
        """Whether the page is stored as other pipelines, or none, left it."""

    def catch_up(self, record: PageRecord) -> FetchResult | None:
        """Passes its stored text through them, and changes its version. Gives a result if they drop it."""


class Finisher:
    def __init__(
        self, run: Run, folder: Path, interrupts: Interrupts, scope_at: Callable[[str], Scope], content_hash: str
    ) -> None:
        self.destinations: list[Destination] = []
        self.pipelines: UserPipelines | None = None
        self.records: dict[str, PageRecord] | None = None  # the run's outcomes, if this worker has them
        self._run = run
        self._ledger = run.ledger
        self._options = run.options
        self._folder = folder
        self._interrupts = interrupts
        self._scope_at = scope_at
        self._content_hash = content_hash

    def lead(self, phase: str) -> None:
        records = self._ledger.records() if self.records is None else self.records
        if phase == "crawl" and self._queue_rechecks(records):
            # A dry run has one worker, and the pages that it recovers are written nowhere else.
            self.records = records if self._options.dry_run else None
            self._run.begin_recheck()
            return
        if phase == "publish":
            summary = unpack(Summary, self._run.get("summary"))
        else:
            records, summary = self._reconcile(records)
        self._publish(records, summary)

    def reuse(self, max_age: float) -> bool:
        """Ends with the summary of a recent run, if there is one that makes this one needless."""
        if not (summary := self._ledger.fresh(self._delivery, self._content_hash, max_age)):
            return False
        self.records = self._ledger.records()
        if self._options.vector_store and summary.vector_store:
            Journal(self._ledger, summary.vector_store).confirm(self.records, summary.start_key, self._options.url)
        self.copy_here(summary)
        self._ledger.note(reused_at=now(self._ledger.redis))
        self._run.summary = summary
        return True

    def copy_here(self, summary: Summary) -> None:
        """Writes the dumps and the reports in this data folder, if it lacks those of that run."""
        if not has_report_of(self._folder, summary):
            self.records = self.records or self._ledger.records()
            Dumps(self._folder, self._ledger).write(SiteView(self._ledger, self.records))
            write_report(self._folder, summary, self.records)

    def is_here(self, summary: Summary) -> bool:
        """Whether that run wrote its files in this data folder."""
        return (summary.machine, summary.folder) == (socket.gethostname(), str(self._folder))

    @property
    def _delivery(self) -> str:
        return f"{self._options.upload} {self._options.vector_store}" if self._options.vector_store else ""

    def _scope(self) -> Scope:
        profile = self._run.profile()
        scope = self._scope_at(profile.root if profile else self._options.start_url)
        return replace(scope, former_homes=tuple(self._ledger.notes().get("led_to", "").split()))

    def _queue_rechecks(self, known: dict[str, PageRecord]) -> bool:
        run, options = self._run, self._options
        if not run.profile():
            return False
        for destination in self.destinations:
            destination.recover(known)
        has_new_pipelines = self.pipelines and any(map(self.pipelines.is_behind, known.values()))
        moment = math.inf if options.force or has_new_pipelines else now(self._ledger.redis)
        tasks = rechecks(known, run.seen(), self._scope(), options.depth, moment) if known else []
        run.offer(tasks)
        # A leader that died may have queued some already.
        return bool(tasks or run.waiting("page") or run.waiting("file"))

    def _reconcile(self, known: dict[str, PageRecord]) -> tuple[dict[str, PageRecord], Summary]:
        run, options, scope = self._run, self._options, self._scope()
        results, unfetched, cut = run.results(), run.capped(), run.cut_by()
        for lane in get_args(Lane):
            unfetched |= dict.fromkeys(run.waiting(lane), cut or limit(_LANE_LIMITS[lane]))
        graph = walk(results, scope, run.links, known)
        rehome_downloads(results, graph.met, known)
        moment = int(now(self._ledger.redis))
        data = RunData(known, results, graph.met, unfetched, scope, options.depth, options.force, moment)
        reconciled = reconcile(data)
        if self.pipelines and not reconciled.failure:
            kept = {key: record for key, record in reconciled.records.items() if record.outcome == "kept"}
            behind = [key for key, record in kept.items() if self.pipelines.is_behind(record)]
            results |= {key: dropped for key in behind if (dropped := self.pipelines.catch_up(known[key]))}
            reconciled = reconcile(data) if behind else reconciled
        summary = Summary(
            options.site, options.start_url, run.heartbeat.run_id, int(run.started_at), dry_run=options.dry_run
        )
        summarise(summary, data, reconciled, options, graph.other_pdf_hosts)
        edited = sum(bool(record.stored and record.version and record.version.edited_by) for record in known.values())
        if edited and not any(record.version and record.version.edited_by for record in reconciled.records.values()):
            summary.warnings.append(f"Pipelines had edited {plural(edited, 'page')}, and in this run edited none.")
        summary.model_calls, summary.model_tokens = int(run.get("model_calls") or 0), int(run.get("model_tokens") or 0)
        if not options.dry_run:
            self._interrupts.checkpoint()
            if any(summary.counts[outcome] for outcome in ("added", "changed", "removed")):
                self._ledger.mark_stale()
            if not reconciled.failure:
                homes = {*scope.former_homes, scope.site} if summary.redirected_to else set(scope.former_homes)
                self._ledger.note(home=scope.site, led_to=" ".join(sorted(homes)))
            run.commit(reconciled.records, summary)
        return reconciled.records, summary

    def _publish(self, records: dict[str, PageRecord], summary: Summary) -> None:
        ledger = self._ledger
        summary.machine, summary.folder = socket.gethostname(), str(self._folder)
        for destination in () if summary.site_failed else self.destinations:
            self._interrupts.checkpoint()
            destination.sync(SiteView(ledger, records), summary)
        summary.finished_at = int(now(ledger.redis))
        if not self._options.dry_run:
            self._run.heartbeat.check_lead()
            ledger.sweep(records)
            write_report(self._folder, summary, records)
            if summary.problems or summary.uploaded or summary.deleted:
                ledger.mark_stale()
            if not (summary.problems or summary.model_misses):
                ledger.mark_fresh(self._delivery, self._content_hash, summary)
        self.records = records
        self._run.finish(summary)
