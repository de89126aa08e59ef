"""Keeps one vector store equal to one site's ledger."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from sitecrawler.config.options import Options
from sitecrawler.destinations.base import SiteView
from sitecrawler.destinations.openai import desired, naming
from sitecrawler.destinations.openai.api import Api, CallFailed
from sitecrawler.destinations.openai.plan import Goal, plan
from sitecrawler.destinations.openai.recovery import page_of, restore_texts
from sitecrawler.destinations.openai.store import Store, StoreGone, find_or_create_store, find_store
from sitecrawler.destinations.openai.survey import stray_uploads, survey
from sitecrawler.destinations.openai.sync import MAX_FILE_BYTES, Sync
from sitecrawler.discovery.company import company_name
from sitecrawler.errors import StoreError
from sitecrawler.model.progress import Progress
from sitecrawler.model.records import PageRecord, Problem, StoreFile, Summary
from sitecrawler.model.results import Removal
from sitecrawler.state.journal import WHOLE_SITE, Journal
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.run import Run

_SHOWN = 10


@dataclass
class OpenAIDestination:
    api: Api
    name: str  # the store's id or name
    ledger: Ledger
    check_lead: Callable[[], None]
    dry_run: bool = False
    force: bool = False
    options: Options | None = None  # the crawl's, which `sync` needs
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        self._sync: Sync | None = None  # None where the store is missing, and a dry run may not create it
        self._surveyed: dict[str, StoreFile] | None = None
        self._survey_error: StoreError | None = None

    @classmethod
    def for_run(cls, api: Api, run: Run, progress: Progress) -> Self:
        options = run.options
        name, check_lead = options.vector_store or "", run.heartbeat.check_lead
        return cls(api, name, run.ledger, check_lead, options.dry_run, options.force, options, progress)

    def check(self) -> None:
        api, name = self.api, self.name
        try:
            if (
                store_id := find_store(api, name)
                if self.dry_run
                else find_or_create_store(api, self.ledger.redis, name)
            ):
                self._sync = self._open(store_id)
                self._sync.store.size()
        except CallFailed as error:
            remedy = "Check the network and OPENAI_BASE_URL."
            raise StoreError(f"Cannot open the vector store {name}: {error}. {remedy}") from None

    def recover(self, known: dict[str, PageRecord]) -> None:
        """Also corrects the journal by what the store really holds."""
        if not (sync := self._sync):
            return
        try:
            found = survey(sync.store, self.ledger, sync.journal, dry_run=self.dry_run)
            orphans = {
                file.key: (file, attributes)
                for file, attributes in reversed(found.adopted)
                if file.key != WHOLE_SITE and not (file.key in known and known[file.key].stored)
            }
            pages = {key: page_of(file, attributes) for key, (file, attributes) in orphans.items()}
            if not self.dry_run:
                restore_texts(sync.store, self.ledger, {said["sha256"]: file.id for file, said in orphans.values()})
                self.check_lead()
                # Pages first: a file in the journal whose page the ledger lacks would be removed.
                self.ledger.put(pages)
                sync.journal.put(found.corrected)
        except StoreError as error:
            # The dumps are still due, so this is reported by `sync`.
            self._survey_error = error
            return
        known.update(pages)
        self._surveyed = found.files

    def sync(self, site: SiteView, summary: Summary) -> None:
        if not (sync := self._sync):
            summary.vector_store, summary.uploaded = f"{self.name} (to be created)", summary.pages + summary.pdfs
            return
        summary.vector_store = sync.store.id
        if self._surveyed is None and not self._survey_error:
            # This worker took over from a leader that died after the crawl.
            self.recover(site.records)
        try:
            if self._survey_error:
                raise self._survey_error
            self._apply(sync, site, summary)
        except CallFailed as error:
            summary.problems.append(Problem(StoreError.__name__, f"The sync stopped: {error}. Run again to finish it."))
        except StoreError as error:
            summary.problems.append(Problem(StoreError.__name__, str(error)))
        summary.files = sum(file.state == "completed" for file in sync.journal.all().values())
        summary.uploaded, summary.deleted, summary.upload_failures = sync.uploaded, sync.deleted, sync.failures
        if failures := sorted(sync.failures.items()):
            lines = [f"  {url}: {reason}" for url, reason in failures[:_SHOWN]]
            head = f"The vector store is not up to date for {len(failures)} of the URLs. The next run tries again."
            summary.problems.append(Problem(StoreError.__name__, "\n".join([head, *lines])))

    def remove(self) -> Iterator[Removal]:
        """`force` passes over a store that the key cannot see."""
        sync = self._existing()
        try:
            found = survey(sync.store, self.ledger, sync.journal, dry_run=self.dry_run)
            files, corrected = found.files, found.corrected
        except StoreGone:
            files, corrected = sync.journal.all(), []
            sync.store.check_key([] if self.force else list(files))
        if not self.dry_run:
            sync.journal.put(corrected)
            stray_uploads(sync.store, self.ledger, sync.journal)
            files = sync.journal.all()
            _remove_all(sync, list(files.values()))
            sync.journal.drop_listing(naming.owner_of(sync.store.id, self.ledger.site))
        for file in sorted(files.values(), key=lambda file: file.url):
            yield Removal(file.id, self.name, file.url)

    def expire(self, files: list[StoreFile]) -> None:
        """Removes these files alone."""
        sync = self._existing()
        sync.store.check_key([file.id for file in files])
        self.ledger.mark_stale()
        _remove_all(sync, files)

    def _open(self, store_id: str) -> Sync:
        store = Store(self.api, self.ledger.redis, store_id)
        return Sync(store, self.ledger, Journal(self.ledger, store_id), self.check_lead, self.progress)

    def _existing(self) -> Sync:
        if not (store_id := find_store(self.api, self.name)):
            raise StoreError(f"There is no vector store named {self.name!r}.")
        return self._open(store_id)

    def _apply(self, sync: Sync, site: SiteView, summary: Summary) -> None:
        options, records, journal = self.options, site.records, sync.journal
        assert options
        whole = desired.site_text(site, MAX_FILE_BYTES) if options.upload == "site" else None
        wanted = desired.page_files(site, summary) if whole is None else desired.site_file(whole, summary)
        stored = {key for key, record in records.items() if record.stored}
        goal = Goal({key: file.sent_hash for key, file in wanted.items()}, stored)
        if self.dry_run:
            files = list((self._surveyed or {}).values())
            indexed = [StoreFile(key, key, "", goal.sent_hashes[key], "completed") for key in plan(goal, files).upload]
            sync.uploaded, sync.deleted = len(indexed), len(plan(goal, files + indexed).remove)
            return

        def text_of(file: naming.DesiredFile) -> str:
            text = whole or next(self.ledger.texts([file.sha256]))
            assert text, "only pages whose text is in the ledger are wanted"
            return text

        def confirm() -> None:
            current = {file.id for file in plan(goal, journal.all().values()).current}
            journal.confirm(records, summary.start_key, options.url, current)

        # The file notes its page's successor, since the ledger forgets a removed page, and the successor's own file
        # may take several runs to be indexed.
        removed = [file for file in journal.all().values() if file.key in records and file.key not in stored]
        journal.put(replace(file, successor=records[file.key].successor) for file in removed)
        self.ledger.note(store=sync.store.id)
        try:
            sync.add(goal, wanted, text_of, company_name(options.start_url), options.sync_timeout)
            sync.prune(goal)
        except StoreError:
            # The unchanged pages were still seen, and `cleanup` must not take them for stale.
            confirm()
            raise
        confirm()


def _remove_all(sync: Sync, files: list[StoreFile]) -> None:
    sync.remove(files)
    if sync.failures:
        raise StoreError("\n".join(f"{url}: {reason}" for url, reason in sync.failures.items()))
