"""The leader's duties: end the crawl phase, reconcile the run with the ledger, and sync every destination.

Each step can be done again, so a worker that takes the lead from a dead one starts at the run's recorded phase.
"""

import math
import socket
import time
from collections import ChainMap
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Protocol, get_args

from sitecrawler.config.environment import Environment
from sitecrawler.crawling.history import HistoryKeeper
from sitecrawler.destinations.base import Destination, SiteView
from sitecrawler.destinations.dumps import Dumps
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, limit
from sitecrawler.model.records import FetchResult, Lane, PageRecord
from sitecrawler.model.summary import Summary
from sitecrawler.reconcile.changes import differences
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.downloads import rehome_downloads
from sitecrawler.reconcile.graph import walk
from sitecrawler.reconcile.outcomes import Reconciled, reconcile
from sitecrawler.reconcile.rechecks import rechecks
from sitecrawler.reconcile.summarise import summarise
from sitecrawler.reconcile.views import shelved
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
        self,
        run: Run,
        environment: Environment,
        interrupts: Interrupts,
        scope_at: Callable[[str], Scope],
        content_hash: str,
    ) -> None:
        self.destinations: list[Destination] = []
        self.pipelines: UserPipelines | None = None
        self.records: dict[str, PageRecord] | None = None  # the run's outcomes, if this worker has them
        self._recovered: dict[str, PageRecord] = {}
        self._loaded: dict[str, PageRecord] | None = None  # the ledger, between two steps that both need it
        self._as_of = 0.0  # when the pages that this run reuses were read
        self._run = run
        self._ledger = run.ledger
        self._options = run.options
        self._folder = environment.data_dir
        self._history = HistoryKeeper(run, environment)
        self._interrupts = interrupts
        self._scope_at = scope_at
        self._content_hash = content_hash

    def lead(self, phase: str) -> None:
        if phase == "crawl" and self._queue_rechecks():
            self._run.begin_recheck()
        elif phase == "publish":
            self._publish(self._ledger.records(), unpack(Summary, self._run.get("summary")))
        else:
            self._publish(*self._reconcile())

    def reuse(self, max_age: float) -> bool:
        """Ends with the summary of a recent run, if there is one that makes this one needless."""
        if not (fresh := self._ledger.fresh(self._delivery, self._content_hash, max_age)):
            return False
        summary, as_of = fresh
        store = summary.vector_store if self._options.vector_store else None
        if any(Code(code).may_pass for code in summary.reasons) or (store and not _still_holds(store, summary.files)):
            # A run is needed, but only for what is missing.
            self._run.reuse_since, self._as_of = time.time() - max_age, as_of
            return False
        self.records = self._ledger.records()
        if store:
            Journal(self._ledger, store).confirm(self.records, summary.start_key, self._options.url)
        self.copy_here(summary)
        self._ledger.note(reused_at=now(self._ledger.redis))
        self._run.summary = summary
        return True

    def copy_here(self, summary: Summary) -> None:
        """Writes the dumps and the reports in this data folder, if it lacks those of that run."""
        if not has_report_of(self._folder, summary):
            self.records = self.records or self._ledger.records()
            Dumps(self._folder, self._ledger).write(SiteView(self._ledger, self.records))
            write_report(self._folder, self._ledger, summary, self.records)

    def is_here(self, summary: Summary) -> bool:
        """Whether that run wrote its files in this data folder."""
        return (summary.machine, summary.folder) == (socket.gethostname(), str(self._folder))

    @property
    def _delivery(self) -> str:
        return f"{self._options.upload} {self._options.vector_store}" if self._options.vector_store else ""

    def _scope(self) -> Scope:
        profile = self._run.profile()
        return self._scope_at(profile.root if profile else self._options.start_url)

    def _queue_rechecks(self) -> bool:
        run, options = self._run, self._options
        if not run.profile():
            return False
        seen, records = run.seen(), self._ledger.records()
        known = run.known(records, seen)
        for destination in self.destinations:
            self._recovered |= destination.recover(known)
        known |= self._recovered
        has_new_pipelines = self.pipelines and any(map(self.pipelines.is_behind, known.values()))
        moment = math.inf if options.force or has_new_pipelines else now(self._ledger.redis)
        tasks = rechecks(known, seen, self._scope(), options.depth, moment) if known else []
        run.offer(tasks)
        # A leader that died may have queued some already.
        has_work = bool(tasks or run.waiting("page") or run.waiting("file"))
        self._loaded = None if has_work else records
        return has_work

    def _reconcile(self) -> tuple[dict[str, PageRecord], Summary]:
        run, options, profile = self._run, self._options, self._run.profile()
        unfetched, cut = run.capped(), run.cut_by()
        for lane in get_args(Lane):
            unfetched |= dict.fromkeys(run.waiting(lane), cut or limit(_LANE_LIMITS[lane]))
        old, self._loaded = self._ledger.records() if self._loaded is None else self._loaded, None
        results = run.results(old)
        known, scope = run.known(old, results) | self._recovered, self._scope()
        graph = walk(results, scope, run.links, known)
        rehome_downloads(results, graph.met, known, urls.key(scope.start))
        data = RunData(known, results, graph.met, unfetched, scope, run.links, profile.missing if profile else None)
        data.store, data.depth_limit, data.force = run.store, options.depth, options.force
        data.now, data.texts = int(now(self._ledger.redis)), run.texts
        reconciled = self._with_pipelines_applied(data, reconcile(data))
        summary = Summary(
            options.site, options.start_url, run.heartbeat.run_id, int(run.started_at), dry_run=options.dry_run
        )
        summarise(summary, data, reconciled, options, graph.other_pdf_hosts)
        summary.model_calls, summary.model_tokens = int(run.get("model_calls") or 0), int(run.get("model_tokens") or 0)
        if options.dry_run:
            summary.diffs = self._history.preview(differences(known, reconciled.records))
        else:
            self._interrupts.checkpoint()
            shelves = shelved(old, reconciled.records, run.store)
            if (
                shelves
                or known.keys() != old.keys()
                or any(summary.counts[one] for one in ("added", "changed", "removed"))
            ):
                self._ledger.mark_stale()
            if not reconciled.failure:
                self._ledger.note(home=scope.site)
            run.heartbeat.check_lead()
            for store, records in shelves.items():
                self._ledger.shelve(store, records)
            changed = differences(ChainMap(self._recovered, old), reconciled.records)
            self._history.stage(changed, summary, data.now, has_older_pages=bool(old or self._recovered))
            run.commit(reconciled.records, summary)
        return reconciled.records, summary

    def _with_pipelines_applied(self, data: RunData, reconciled: Reconciled) -> Reconciled:
        """Passes the pages that were kept through any of the user's pipelines that they have not been through."""
        if not self.pipelines or reconciled.failure:
            return reconciled
        kept = (key for key, record in reconciled.records.items() if record.outcome == "kept")
        if not (behind := [key for key in kept if self.pipelines.is_behind(data.known[key])]):
            return reconciled
        # Copies, since the old records may be put on other stores' shelves, and are no longer true for those stores.
        own = (data.store,) if data.store else ()
        edited = {key: deepcopy(data.known[key]) for key in behind}
        dropped = {key: result for key, record in edited.items() if (result := self.pipelines.catch_up(record))}
        for record in edited.values():
            record.stores = own if data.store in record.stores else ()
        return reconcile(replace(data, known={**data.known, **edited}, results={**data.results, **dropped}))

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
            self._history.tidy(summary, self._scope())
            if self._run.store:
                ledger.note_ending(self._run.store, summary)
            write_report(self._folder, ledger, summary, records)
            if summary.problems or summary.uploaded or summary.deleted:
                ledger.mark_stale()
            if not (summary.problems or summary.model_misses):
                ledger.mark_fresh(self._delivery, self._content_hash, summary, self._as_of or summary.finished_at)
        self.records = records
        self._run.finish(summary)


def _still_holds(store: str, files: int) -> bool:
    from sitecrawler.destinations.openai.store import still_holds  # the OpenAI SDK takes most of a second to import

    return still_holds(store, files)
