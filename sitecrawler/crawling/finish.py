"""The leader's duties: end the crawl phase, settle the run, and bring every output up to the ledger.

Each step can be done again, so a worker that takes the lead from a dead one starts at the run's recorded phase.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from sitecrawler.destinations.dumps import ensure_dumps
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.records import PageRecord, Summary
from sitecrawler.reconcile.downloads import rehome_downloads
from sitecrawler.reconcile.graph import walk
from sitecrawler.reconcile.outcomes import RunData, reconcile
from sitecrawler.reconcile.rechecks import rechecks
from sitecrawler.reconcile.summarise import summarise
from sitecrawler.reports.report import write_report
from sitecrawler.state.codec import unpack
from sitecrawler.state.connection import now
from sitecrawler.state.journal import Journal

if TYPE_CHECKING:
    from sitecrawler.crawling.job import Job


class Finisher:
    def __init__(self, job: "Job") -> None:
        self._job = job
        # Each adds to the known pages those that an output holds and the ledger lacks.
        self.adopters: list[Callable[[dict[str, PageRecord]], None]] = []
        self.outputs: list[Callable[[dict[str, PageRecord], Summary], None]] = []
        self.entries: dict[str, PageRecord] | None = None  # the run's outcomes, if this worker published them

    def lead(self, phase: str) -> None:
        job = self._job
        entries = job.ledger.entries() if self.entries is None else self.entries
        if phase == "crawl" and self._queue_rechecks(entries):
            # A dry run has one worker, and what it adopts is written nowhere else.
            self.entries = entries if job.options.dry_run else None
            job.run.begin_recheck()
            return
        if phase == "publish":
            summary = unpack(Summary, job.run.get("summary"))
        else:
            entries, summary = self._settle(entries)
        self._publish(entries, summary)

    def reuse(self, max_age: float) -> Summary | None:
        """The summary of a run that makes this one needless, after renewing its files' times."""
        job = self._job
        summary = job.ledger.fresh(self._destination, job.content_hash, max_age)
        if summary:
            self.entries = job.ledger.entries()
            if job.options.vector_store and summary.vector_store:
                Journal(job.ledger, summary.vector_store).confirm(self.entries, summary.start_key, job.options.url)
            self.copy_here(summary)
            job.ledger.note(reused_at=now(job.redis))
        return summary

    def copy_here(self, summary: Summary) -> None:
        """Writes the dumps and the reports in this data folder, if it lacks those of that run."""
        job = self._job
        self.entries = self.entries or job.ledger.entries()
        if ensure_dumps(job.environment.data_dir, job.ledger, self.entries, summary):
            write_report(job.environment.data_dir, summary, self.entries)

    @property
    def _destination(self) -> str:
        options = self._job.options
        return f"{options.upload} {options.vector_store}" if options.vector_store else ""

    def _scope(self) -> Scope:
        facts = self._job.run.facts()
        scope = self._job.options.scope_at(facts.root if facts else self._job.options.start_url)
        return replace(scope, former_homes=tuple(self._job.ledger.notes().get("led_to", "").split()))

    def _queue_rechecks(self, known: dict[str, PageRecord]) -> bool:
        job = self._job
        if not job.run.facts():
            return False
        for adopt in self.adopters:
            adopt(known)
        moment = math.inf if job.options.force else now(job.redis)
        tasks = rechecks(known, job.run.seen(), self._scope(), job.options.depth, moment) if known else []
        job.run.offer(tasks)
        # A leader that died may have queued some already.
        return bool(tasks or job.run.waiting("page") or job.run.waiting("pdf"))

    def _settle(self, known: dict[str, PageRecord]) -> tuple[dict[str, PageRecord], Summary]:
        job, run, scope = self._job, self._job.run, self._scope()
        results, unfetched, cut = run.results(), run.capped(), run.get("cut")
        for lane in ("sitemap", "page", "pdf"):
            unfetched |= dict.fromkeys(run.waiting(lane), cut or f"max_{lane}s")
        graph = walk(results, scope, run.links, known)
        rehome_downloads(results, graph.met, known)
        options = job.options
        findings = RunData(
            known, results, graph.met, unfetched, scope, options.depth, options.force, int(now(job.redis))
        )
        settled, summary = reconcile(findings), job.blank_summary()
        summarise(summary, findings, settled, options, graph.other_pdf_hosts)
        summary.model_calls, summary.model_tokens = (
            int(run.get(name) or 0) for name in ("model_calls", "model_tokens")
        )
        if not options.dry_run:
            job.check()
            if any(summary.counts[outcome] for outcome in ("added", "changed", "removed")):
                job.ledger.mark_stale()
            if not settled.failure:
                homes = {*scope.former_homes, scope.site} if summary.redirected_to else set(scope.former_homes)
                job.ledger.note(home=scope.site, led_to=" ".join(sorted(homes)))
            run.commit(settled.entries, summary)
        return settled.entries, summary

    def _publish(self, entries: dict[str, PageRecord], summary: Summary) -> None:
        job, blank = self._job, self._job.blank_summary()
        summary.machine, summary.folder = blank.machine, blank.folder
        for output in () if summary.site_failed else self.outputs:
            job.check()
            output(entries, summary)
        summary.finished_at = int(now(job.redis))
        if not job.options.dry_run:
            job.heartbeat.check_lead()
            job.ledger.sweep(entries)
            write_report(job.environment.data_dir, summary, entries)
            if summary.problems or summary.uploaded or summary.deleted:
                job.ledger.mark_stale()
            if not (summary.problems or summary.model_misses):
                job.ledger.mark_fresh(self._destination, job.content_hash, summary)
        job.run.finish(summary)
        self.entries, job.summary = entries, summary
