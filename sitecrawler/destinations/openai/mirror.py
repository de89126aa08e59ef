"""Keeps one store equal to one site's ledger."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sitecrawler.config.options import Options
from sitecrawler.destinations.dumps import as_text, documents
from sitecrawler.destinations.openai import naming
from sitecrawler.destinations.openai.api import CallFailed
from sitecrawler.destinations.openai.naming import DesiredFile
from sitecrawler.destinations.openai.plan import Goal, plan
from sitecrawler.destinations.openai.store import Store
from sitecrawler.destinations.openai.survey import survey
from sitecrawler.destinations.openai.sync import MAX_FILE_BYTES, Sync, threads
from sitecrawler.discovery import urls
from sitecrawler.discovery.company import company_name
from sitecrawler.errors import StoreError
from sitecrawler.model.progress import Progress
from sitecrawler.model.records import PageRecord, PageVersion, Problem, StoreFile, Summary
from sitecrawler.state.journal import WHOLE_SITE, Journal
from sitecrawler.state.ledger import Ledger

_SHOWN = 10


class Mirror:
    def __init__(
        self, store: Store, ledger: Ledger, options: Options, check_lead: Callable[[], None], progress: Progress
    ) -> None:
        self._store = store
        self._ledger = ledger
        self._options = options
        self._journal = Journal(ledger, store.id)
        self._sync = Sync(store, ledger, self._journal, check_lead, progress)
        self._surveyed: dict[str, StoreFile] | None = None
        self._survey_error: StoreError | None = None

    def adopt(self, known: dict[str, PageRecord]) -> None:
        """Corrects the journal, and adds to `known` the pages of our own files that the ledger lacks."""
        try:
            found = survey(self._store, self._ledger, self._journal, dry_run=self._options.dry_run)
            orphans = {
                file.key: (file, attributes)
                for file, attributes in reversed(found.adopted)
                if file.key != WHOLE_SITE and not (file.key in known and known[file.key].stored)
            }
            pages = {key: _page_of(file, attributes) for key, (file, attributes) in orphans.items()}
            if not self._options.dry_run:
                self._restore_texts({attributes["sha256"]: file.id for file, attributes in orphans.values()})
                self._sync.check_lead()
                # Pages first: a file in the journal whose page the ledger lacks would be removed.
                self._ledger.put(pages)
                self._journal.put(found.corrected)
        except StoreError as error:
            # The dumps are still due. `publish` reports this.
            self._survey_error = error
            return
        known.update(pages)
        self._surveyed = found.files

    def publish(self, entries: dict[str, PageRecord], summary: Summary) -> None:
        summary.vector_store, sync = self._store.id, self._sync
        if self._surveyed is None and not self._survey_error:
            self.adopt(entries)
        try:
            if self._survey_error:
                raise self._survey_error
            self._apply(entries, summary)
        except StoreError as error:
            message = (
                f"The sync stopped: {error}. Run again to finish it." if isinstance(error, CallFailed) else str(error)
            )
            summary.problems.append(Problem(StoreError.__name__, message))
        summary.files = sum(file.state == "completed" for file in self._journal.all().values())
        summary.uploaded, summary.deleted, summary.upload_failures = sync.uploaded, sync.deleted, sync.failures
        if failures := sorted(sync.failures.items()):
            lines = [f"  {url}: {reason}" for url, reason in failures[:_SHOWN]]
            head = f"The vector store is not up to date for {len(failures)} of the URLs. The next run tries again."
            summary.problems.append(Problem(StoreError.__name__, "\n".join([head, *lines])))

    def _apply(self, entries: dict[str, PageRecord], summary: Summary) -> None:
        options, whole = self._options, self._whole_text(entries) if self._options.upload == "site" else None
        wanted = self._wanted(entries, summary, whole)
        stored = {key for key, entry in entries.items() if entry.stored}
        goal = Goal({key: file.version for key, file in wanted.items()}, stored)
        if options.dry_run:
            self._foresee(goal)
            return

        def text_of(file: DesiredFile) -> str:
            text = whole or next(self._ledger.texts([file.sha256]))
            assert text, "only pages whose text is in the ledger are wanted"
            return text

        def confirm() -> None:
            current = {file.id for file in plan(goal, self._journal.all().values()).current}
            self._journal.confirm(entries, summary.start_key, options.url, current)

        # On the file, since the ledger forgets a removed page, and its successor may take several runs to arrive.
        removed = [file for file in self._journal.all().values() if file.key in entries and file.key not in stored]
        self._journal.put(replace(file, successor=entries[file.key].successor) for file in removed)
        self._ledger.note(store=self._store.id)
        try:
            self._sync.add(goal, wanted, text_of, company_name(options.start_url), options.sync_timeout)
            self._sync.prune(goal)
        except StoreError:
            # The unchanged pages were still seen, and `cleanup` must not take them for stale.
            confirm()
            raise
        confirm()

    def _wanted(self, entries: Mapping[str, PageRecord], summary: Summary, whole: str | None) -> dict[str, DesiredFile]:
        moved = summary.redirected_to
        if whole is not None:
            sha256 = hashlib.sha256(whole.encode()).hexdigest()
            return {WHOLE_SITE: DesiredFile(WHOLE_SITE, summary.url, "site", summary.site, sha256, moved)}
        held = self._ledger.text_hashes()
        wanted = {}
        for key, entry in entries.items():
            page = entry.snapshot
            is_at_hand = page and (page.sha256 in held or (self._options.dry_run and entry.outcome != "kept"))
            if page and is_at_hand and entry.stored and not entry.held_back:
                away = moved if urls.site_of(entry.url) != urls.site_of(summary.url) else None
                wanted[key] = DesiredFile(key, entry.url, page.kind, page.title or "", page.sha256, away)
        return wanted

    def _whole_text(self, entries: Mapping[str, PageRecord]) -> str:
        """The text dump, or enough of it to be refused."""
        parts, size = [], 0
        for document in documents(self._ledger, entries):
            if size > MAX_FILE_BYTES:
                break
            if document.text:
                parts.append(as_text(document))
                size += len(parts[-1])
        return "".join(parts)

    def _foresee(self, goal: Goal) -> None:
        files = list((self._surveyed or {}).values())
        uploads = plan(goal, files).upload
        indexed = [StoreFile(f"new {key}", key, "", goal.versions[key], "completed") for key in uploads]
        self._sync.uploaded, self._sync.deleted = len(uploads), len(plan(goal, files + indexed).remove)

    def _restore_texts(self, files: Mapping[str, str]) -> None:
        """Reads back the texts that the crawl did not bring, so that the dumps keep a page that is down today."""

        def restore(sha256: str) -> None:
            # A server may not give a file back, or only as it parsed it. The file then stays as it is.
            with suppress(CallFailed):
                text = naming.text_in(self._store.content(files[sha256]))
                if hashlib.sha256(text.encode()).hexdigest() == sha256:
                    self._ledger.put_text(sha256, text)

        if files:
            with threads() as pool:
                list(pool.map(restore, files.keys() - self._ledger.text_hashes()))


def _page_of(file: StoreFile, attributes: Mapping[str, Any]) -> PageRecord:
    title = str(attributes.get("title", ""))
    snapshot = PageVersion(
        "pdf" if attributes.get("kind") == "pdf" else "page", sha256=attributes["sha256"], title=title
    )
    return PageRecord(file.url, "kept", "known from its file in the store", stored=True, snapshot=snapshot)
