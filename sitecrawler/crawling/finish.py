"""The leader's duties: end the crawl phase, reconcile the run with the ledger, and sync every destination.

Each step can be done again, so a worker that takes the lead from a dead one starts at the run's recorded phase.
"""

import socket
from collections import ChainMap, Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import get_args

from sitecrawler.config.environment import Environment
from sitecrawler.crawling.catching_up import UserPipelines, catch_up
from sitecrawler.crawling.freshness import Freshness
from sitecrawler.crawling.history import HistoryKeeper
from sitecrawler.destinations.base import Destination, SiteView
from sitecrawler.discovery import urls
from sitecrawler.discovery.robots_txt import CONTENT_SIGNAL_WARNING
from sitecrawler.discovery.scope import Scope
from sitecrawler.errors import StoreError
from sitecrawler.model.reasons import Code, Reason, limit
from sitecrawler.model.records import FetchResult, Lane, PageRecord
from sitecrawler.model.routine import SpotCheck
from sitecrawler.model.summary import Summary
from sitecrawler.reconcile.changes import differences, in_a_failed_run, pages_taken_from
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.decide import reconcile
from sitecrawler.reconcile.declared import UNDATED, Declarations, named_pages, note_declared, suspects, undeclared_edits
from sitecrawler.reconcile.downloads import rehome_downloads
from sitecrawler.reconcile.graph import SITEMAP, landing, walk
from sitecrawler.reconcile.rechecks import rechecks
from sitecrawler.reconcile.spot_check import as_met_before, restore_the_rest
from sitecrawler.reconcile.summarise import summarise
from sitecrawler.reconcile.views import Records, shelved
from sitecrawler.reports.report import write_report
from sitecrawler.state.codec import unpack
from sitecrawler.state.connection import now
from sitecrawler.state.run import Run
from sitecrawler.system.interrupts import Interrupts

_MOST_UNDECLARED = 20
_LANE_LIMITS = {"sitemap": Code.MAX_SITEMAPS, "page": Code.MAX_PAGES, "file": Code.MAX_PDFS}


class Finisher:
    def __init__(
        self,
        run: Run,
        environment: Environment,
        interrupts: Interrupts,
        scope_at: Callable[[str], Scope],
        freshness: Freshness,
        reading_hash: str,
    ) -> None:
        """`reading_hash` stands for the options and settings with which this run reads a page."""
        self.destinations: list[Destination] = []
        self.pipelines: UserPipelines | None = None
        self.records: Records | None = None  # the run's outcomes, if this worker has them
        self._recovered: Records = {}  # pages that a store has and the ledger lacks
        self._loaded: Records | None = None  # the ledger, between two steps that both need it
        self._leaves_all_as_it_is = False  # a spot check that failed, or found nothing, writes nothing
        self._news: set[str] | None = None  # after a spot check, the only keys that a destination need look at
        self._run = run
        self._ledger = run.ledger
        self._options = run.options
        self._folder = environment.data_dir
        self._history = HistoryKeeper(run, environment)
        self._interrupts = interrupts
        self._scope_at = scope_at
        self._freshness = freshness
        self._reading_hash = reading_hash

    def lead(self, phase: str) -> None:
        if phase == "crawl" and self._queue_more():
            self._run.begin_recheck()
        elif phase == "publish":
            self._publish(self._ledger.records(), unpack(Summary, self._run.get("summary")))
        else:
            self._publish(*self._reconcile())

    def is_here(self, summary: Summary) -> bool:
        """Whether that run wrote its files in this data folder."""
        return (summary.machine, summary.folder) == (socket.gethostname(), str(self._folder))

    def _scope(self) -> Scope:
        profile = self._run.profile()
        return self._scope_at(profile.root if profile else self._options.start_url)

    def _queue_more(self) -> bool:
        """Queues what is to be fetched once the links are exhausted. Gives whether there is anything left to fetch."""
        if not self._run.profile():
            return False  # the start page failed
        if self._run.spot_check:
            self._queue_suspects(self._run.spot_check)
            return self._has_queued_pages()
        records = self._queue_rechecks()
        # Not by what was offered here: a leader that died may have queued some already.
        has_work = self._has_queued_pages()
        self._loaded = None if has_work else records
        return has_work

    def _has_queued_pages(self) -> bool:
        return bool(self._run.waiting("page") or self._run.waiting("file"))

    def _queue_rechecks(self) -> Records:
        """Queues the stored pages that no link has led to. Gives the ledger's records, which it had to load."""
        run = self._run
        seen = run.seen()
        records = self._ledger.records()
        known = run.known(records, seen)
        for destination in self.destinations:
            self._recovered |= destination.recover(known)
        self._assume_login(self._recovered)
        known |= self._recovered
        moment = now(self._ledger.redis)
        run.offer(rechecks(known, seen, self._scope(), self._options.depth, moment, self._is_urgent))
        return records

    def _queue_suspects(self, spot_check: SpotCheck) -> None:
        """Queues the pages that the site's lists say have changed, or else those that the user named."""
        run, options = self._run, self._options
        scope = self._scope()
        # Nobody else can have written to the ledger by the time that this run ends.
        self._loaded = self._ledger.records()
        known = run.known(self._loaded)
        if spot_check.is_quick:
            results = run.results(self._loaded)
            takes_new = options.uses_sitemaps or any(result.is_list for result in results.values())
            run.offer(suspects(self._declarations(results), known, scope, options.depth, takes_new))
        else:
            run.offer(named_pages(spot_check.pages, known, scope, options.depth))

    def _declarations(self, results: Mapping[str, FetchResult]) -> Declarations:
        return Declarations(results, self._run.links, has_unread_sitemap=bool(self._run.waiting("sitemap")))

    def _assume_login(self, recovered: Records) -> None:
        """Not every store says that a login was sent for a page. If one is now, its text may be for members."""
        for record in recovered.values():
            version = record.version
            if version and version.parser is None:  # otherwise another store's run has read the same text
                login = self._run.login_for(record.url) or version.provenance.login
                version.provenance = replace(version.provenance, login=login)

    def _is_urgent(self, record: PageRecord) -> bool:
        """Whether an unlinked page is fetched now, and not at its turn, so that the user's rules reach it."""
        # What a pipeline does can change with nothing to show it, as by a list of words in a file.
        if self._options.force or self.pipelines:
            return True
        assert record.version
        provenance = record.version.provenance
        has_lost_its_login = provenance.login and not self._run.login_for(record.url)
        return bool(has_lost_its_login) or provenance.options != self._reading_hash

    def _reconcile(self) -> tuple[Records, Summary]:
        old = self._ledger.records() if self._loaded is None else self._loaded
        self._loaded = None
        data, pdf_hosts = self._gather(old)
        reconciled = reconcile(data)
        taken_from: set[str] = set()  # the pages from which the user's rules took words
        if self.pipelines:
            reconciled, taken_from = catch_up(self.pipelines, data, reconciled)
        taken_from |= pages_taken_from(data, reconciled.records)
        summary = self._new_summary()
        declarations = self._declarations(data.results)
        if spot_check := self._run.spot_check:
            restore_the_rest(data, reconciled.records)
            has_all_lists = spot_check.is_quick and not declarations.has_gaps
            summary.gives_no_dates = has_all_lists and all(entry.date == UNDATED for entry in declarations)
        note_declared(declarations, data, reconciled.records)
        summary.undeclared = undeclared_edits(data, reconciled.records)[:_MOST_UNDECLARED]
        summarise(summary, data, reconciled, self._options, pdf_hosts)
        if self._run.get("content_signal"):
            summary.warnings.append(CONTENT_SIGNAL_WARNING)
        if self._options.dry_run:
            summary.diffs = self._history.preview(differences(data.known, reconciled.records))
        elif spot_check and (summary.site_failed or self._has_no_news(data, summary)):
            self._leaves_all_as_it_is = True
        else:
            self._commit(old, reconciled.records, data, summary, taken_from)
        return reconciled.records, summary

    def _has_no_news(self, data: RunData, summary: Summary) -> bool:
        """Whether a spot check had no suspect, and no earlier run has left a destination behind the ledger."""
        requested = {key for key in data.results if not key.startswith(SITEMAP)}
        steps_to_start = {key for key in requested if landing(data.results, key) == data.start_key}
        is_behind = self._ledger.noted(self._behind_mark) != ""
        return requested == steps_to_start and not _has_changes(summary) and not is_behind

    @property
    def _behind_mark(self) -> str:
        """The note that stands from a run's commit until its store, or the dumps alone, have caught up."""
        return f"behind:{self._run.store or ''}"

    def _marks_for_a_commit(self) -> list[str]:
        """The stores that are updated after this one fall behind too, since the last one's view decides the dumps."""
        stores = list(self._ledger.routines())
        own = self._run.store or ""
        later = stores[stores.index(own) + 1 :] if own in stores else []
        return [self._behind_mark, *(f"behind:{store}" for store in later)]

    def _gather(self, old: Records) -> tuple[RunData, Counter[str]]:
        """All that the workers recorded, and how often the site links to documents on each other host."""
        run = self._run
        scope = self._scope()
        profile = run.profile()
        results = run.results(old)
        known = run.known(old, results) | self._recovered
        graph = walk(results, scope, run.links, known)
        rehome_downloads(results, graph.met, known, urls.key(scope.start))
        met = as_met_before(graph.met, results, known) if run.spot_check else graph.met
        data = RunData(
            known,
            results,
            met,
            self._unfetched(),
            scope,
            run.links,
            missing=profile.missing if profile else None,
            store=run.store,
            depth_limit=self._options.depth,
            force=self._options.force,
            is_spot_check=run.spot_check is not None,
            now=int(now(self._ledger.redis)),
            texts=run.texts,
            login_for=run.login_for,
        )
        return data, graph.other_pdf_hosts

    def _unfetched(self) -> dict[str, Reason]:
        """Why each URL that is still queued, or that a trap rule refused, was not requested."""
        unfetched = self._run.capped()
        cut = self._run.cut_by()
        for lane in get_args(Lane):
            unfetched |= dict.fromkeys(self._run.waiting(lane), cut or limit(_LANE_LIMITS[lane]))
        return unfetched

    def _new_summary(self) -> Summary:
        run, options = self._run, self._options
        summary = Summary(options.site, options.start_url, run.heartbeat.run_id, int(run.started_at))
        summary.model_calls = int(run.get("model_calls") or 0)
        summary.model_tokens = int(run.get("model_tokens") or 0)
        summary.dry_run = options.dry_run
        summary.is_spot_check = run.spot_check is not None
        return summary

    def _commit(self, old: Records, new: Records, data: RunData, summary: Summary, taken_from: set[str]) -> None:
        """Replaces the ledger's `old` records with the `new`, together with their history."""
        self._interrupts.checkpoint()
        if data.is_spot_check and not self._ledger.noted(self._behind_mark):
            edited = {key for key, version in data.stored.items() if new[key].version != version}
            self._news = edited | data.results.keys()
        shelves = shelved(old, new, self._run.store)
        has_other_pages = data.known.keys() != old.keys() or any(record.needs_login for record in new.values())
        has_new_content = _has_changes(summary) or bool(taken_from)
        if shelves or has_other_pages or has_new_content:
            self._ledger.mark_stale()
        if not summary.site_failed:
            self._ledger.note(home=data.scope.site, **dict.fromkeys(self._marks_for_a_commit(), "1"))
        self._run.heartbeat.check_lead()
        for store, records in shelves.items():
            self._ledger.shelve(store, records)
        changes = differences(ChainMap(self._recovered, old), new, taken_from, data.login_for, data.results)
        if summary.awaits_force:
            changes = (in_a_failed_run(one, data.scope) for one in changes)
        has_older_pages = bool(old or self._recovered)
        self._history.stage(changes, summary, data.now, has_older_pages=has_older_pages, taken_from=taken_from)
        self._run.commit(new, summary)

    def _publish(self, records: Records, summary: Summary) -> None:
        """Brings each destination up to the ledger, and ends the run."""
        summary.machine = socket.gethostname()
        summary.folder = str(self._folder)
        if not summary.site_failed and not self._leaves_all_as_it_is:
            for destination in self.destinations:
                self._interrupts.checkpoint()
                destination.sync(SiteView(self._run.whole_ledger, records, self._news), summary)
        summary.finished_at = int(now(self._ledger.redis))
        if not self._options.dry_run and not self._leaves_all_as_it_is:
            self._close_books(records, summary)
        self.records = records
        self._run.finish(summary)
        if not self._options.dry_run:
            # Only now has the last summary, which may quote what was taken out, been written over.
            self._history.scrub()

    def _close_books(self, records: Records, summary: Summary) -> None:
        """Frees what no record needs any more, writes the reports, and notes how the run ended."""
        self._run.heartbeat.check_lead()
        self._ledger.sweep(records)
        self._history.tidy(summary, self._scope(), records)
        if self._run.store and not summary.is_spot_check:
            self._ledger.note_ending(self._run.store, summary)
        write_report(self._folder, self._ledger, summary, records)
        self._freshness.note(summary)
        store_failed = any(problem.kind == StoreError.__name__ for problem in summary.problems)
        if not summary.site_failed and not store_failed:
            self._ledger.note(**{self._behind_mark: ""})


def _has_changes(summary: Summary) -> bool:
    return any(summary.counts[outcome] for outcome in ("added", "changed", "removed"))
