"""Keeps one vector store equal to one site's ledger."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from sitecrawler.config.options import Options
from sitecrawler.destinations.base import SiteView
from sitecrawler.destinations.dumps import as_text
from sitecrawler.destinations.openai.api import Api, CallFailed
from sitecrawler.destinations.openai.naming import DesiredFile, owner_of, sha256_of
from sitecrawler.destinations.openai.plan import Goal, plan
from sitecrawler.destinations.openai.recovery import Recovery
from sitecrawler.destinations.openai.store import Store, StoreGone, find_or_create_store, find_store
from sitecrawler.destinations.openai.survey import stray_uploads, survey
from sitecrawler.destinations.openai.sync import MAX_FILE_BYTES, Sync
from sitecrawler.discovery import urls
from sitecrawler.discovery.company import company_name
from sitecrawler.errors import StoreError
from sitecrawler.model.progress import Progress
from sitecrawler.model.records import PageRecord, StoreFile
from sitecrawler.model.results import Removal
from sitecrawler.model.summary import Problem, Summary
from sitecrawler.state.journal import WHOLE_SITE, Journal
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.run import Run

_SHOWN = 10  # failed URLs in a message
_HUGE_SITE = 50_000  # files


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
        self._unchecked: set[str] = set()  # keys of pages that the store holds and this run did not check
        self._surveyed: list[StoreFile] | None = None  # the survey's corrections, which a dry run does not journal
        self._survey_error: StoreError | None = None

    @classmethod
    def for_run(cls, api: Api, run: Run, progress: Progress) -> Self:
        options = run.options
        name = options.vector_store or ""
        return cls(api, name, run.ledger, run.heartbeat.check_lead, options.dry_run, options.force, options, progress)

    def close(self) -> None:
        self.api.close()

    def check(self) -> None:
        try:
            if self.dry_run:
                store_id = find_store(self.api, self.name)
            else:
                store_id = find_or_create_store(self.api, self.ledger.redis, self.name)
            if store_id:
                self._sync = self._open(store_id)
                self._sync.store.size()  # raises if the store cannot be used
                self._sync.store.check_files()
        except CallFailed as error:
            remedy = "Check the network and OPENAI_BASE_URL."
            raise StoreError(f"Cannot open the vector store {self.name}: {error}. {remedy}") from None

    def recover(self, known: Mapping[str, PageRecord]) -> dict[str, PageRecord]:
        """Also corrects the journal by what the store really holds."""
        sync = self._sync
        if not sync:
            return {}
        self._retry_through_outages()
        try:
            found = survey(sync.store, self.ledger, sync.journal, dry_run=self.dry_run)
            records = Recovery(sync.store, self.ledger, found, self.dry_run).records(known)
            if not self.dry_run:
                self.check_lead()
                self.ledger.shelve(sync.store.id, records)
                sync.journal.put(found.corrected)
        except StoreError as error:
            # The dumps must still be written, so `sync` reports this error later.
            self._survey_error = error
            return {}
        self._surveyed = found.corrected
        # Reconciling comes next, and is the peak of a run's memory. Only for a huge site is that worth a second read.
        if len(found.files) > _HUGE_SITE:
            sync.journal.unload()
        return records

    def sync(self, site: SiteView, summary: Summary) -> None:
        sync = self._sync
        if not sync:
            summary.vector_store = f"{self.name} (to be created)"
            summary.uploaded = summary.pages + summary.pdfs + sum(summary.other_files.values())
            return
        summary.vector_store = sync.store.id
        if self._surveyed is None and not self._survey_error:
            # This worker took over from another leader, so it has not surveyed the store. Pages that the survey finds
            # now were not checked by this run, and their files are kept until the next.
            removed = {
                key: replace(record, stores=(sync.store.id,))
                for key, record in site.records.items()
                if record.outcome == "removed"
            }
            self._unchecked = set(self.recover(site.records | removed))
        try:
            if self._survey_error:
                raise self._survey_error
            self._apply(sync, site, summary)
        except CallFailed as error:
            summary.problems.append(Problem(StoreError.__name__, f"The sync stopped: {error}. Run again to finish it."))
        except StoreError as error:
            summary.problems.append(Problem(StoreError.__name__, str(error), error.cause))
        summary.files = sum(1 for file in sync.journal.all().values() if file.state == "completed")
        summary.uploaded = sync.uploaded
        summary.deleted = sync.deleted
        summary.upload_failures = sync.failures
        if failures := sorted(sync.failures.items()):
            lines = [f"  {url}: {reason}" for url, reason in failures[:_SHOWN]]
            head = f"The vector store is not up to date for {len(failures)} of the URLs. The next run tries again."
            summary.problems.append(Problem(StoreError.__name__, "\n".join([head, *lines])))

    def remove(self) -> Iterator[Removal]:
        """Removes all of the site's files. With `force`, a store that the API key cannot see counts as deleted."""
        sync = self._existing()
        try:
            found = survey(sync.store, self.ledger, sync.journal, dry_run=self.dry_run)
            files = found.files
            corrected = found.corrected
        except StoreGone:
            files = sync.journal.all()
            corrected = []
            sync.store.check_key([] if self.force else list(files))
        if not self.dry_run:
            sync.journal.put(corrected)
            stray_uploads(sync.store, self.ledger, sync.journal)
            files = sync.journal.all()
            _remove_all(sync, list(files.values()))
            sync.journal.drop_listing(owner_of(sync.store.id, self.ledger.site))
        for file in sorted(files.values(), key=lambda file: file.url):
            yield Removal(file.id, self.name, file.url)

    def expire(self, files: list[StoreFile]) -> None:
        """Removes only these files, for `cleanup`."""
        sync = self._existing()
        sync.store.check_key([file.id for file in files])
        self.ledger.mark_stale()
        _remove_all(sync, files)

    @property
    def store_id(self) -> str:
        """The store's id, or its name if it does not exist and this is a dry run."""
        return self._sync.store.id if self._sync else self.name

    def _retry_through_outages(self) -> None:
        """Before the crawl, an outage fails the run at once. After it, calls are retried, to save the crawl's work."""
        self.api.patience = self.options.sync_timeout if self.options else 0

    def _open(self, store_id: str) -> Sync:
        store = Store(self.api, self.ledger.redis, store_id)
        return Sync(store, self.ledger, Journal(self.ledger, store_id), self.check_lead, self.progress)

    def _existing(self) -> Sync:
        store_id = find_store(self.api, self.name)
        if not store_id:
            raise StoreError(f"There is no vector store named {self.name!r}.")
        return self._open(store_id)

    def _apply(self, sync: Sync, site: SiteView, summary: Summary) -> None:
        options = self.options
        assert options
        records = site.records
        journal = sync.journal
        store = sync.store.id
        whole = None  # the text of the site's one file, with upload=site
        if options.upload == "site":
            whole = _site_text(site, store)
            wanted = {WHOLE_SITE: _site_file(whole, summary, records)}
            if not self.force:
                _check_not_shrunk(whole, self._unchecked, journal)
        else:
            wanted = _page_files(site, store, summary)
        stored = {key for key, record in records.items() if store in record.stores} | self._unchecked
        goal = Goal({key: file.sent_hash for key, file in wanted.items()}, stored)
        if self.dry_run:
            self._count_only(sync, goal)
            return

        def text_of(file: DesiredFile) -> str:
            if whole:
                return whole
            version = records[file.key].version
            text = next(self.ledger.stored_texts([version])) if version else None
            assert text, "only pages whose text is in the ledger are wanted"
            return text

        def confirm() -> None:
            current = plan(goal, journal.all().values()).current
            if summary.is_spot_check:
                asked = {key for key, record in records.items() if record.checked_at >= summary.started_at}
                current = [file for file in current if file.key in asked]
            journal.confirm(records, summary.start_key, options.url, {file.id for file in current})

        # The file notes its page's successor, since the ledger forgets a removed page, and the successor's own file
        # may take several runs to be indexed.
        removed = [file for file in journal.all().values() if file.key in records and file.key not in stored]
        journal.put(replace(file, successor=records[file.key].successor or "") for file in removed)
        self.ledger.note(store=sync.store.id)
        try:
            sync.add(goal, wanted, text_of, company_name(options.start_url), options.sync_timeout)
            sync.prune(goal)
        except StoreError:
            # The unchanged pages were still seen, and `cleanup` must not take them for stale.
            confirm()
            raise
        confirm()

    def _count_only(self, sync: Sync, goal: Goal) -> None:
        """Counts what a real run would upload, and what it would remove once that was indexed."""
        corrected = {file.id: file for file in self._surveyed or ()}
        files = list((sync.journal.all() | corrected).values())
        indexed = [StoreFile(key, key, "", goal.sent_hashes[key], "completed") for key in plan(goal, files).upload]
        sync.uploaded = len(indexed)
        sync.deleted = len(plan(goal, files + indexed).remove)


def _page_files(site: SiteView, store: str, summary: Summary) -> dict[str, DesiredFile]:
    """The files that the store should hold with upload=page, by their pages' keys."""
    lost = site.ledger.lost_texts(site.records)
    files = {}
    for key, record in site.records.items():
        page = record.version
        if not page or store not in record.stores:
            continue
        # A page that is held back keeps what the store has, unless the user's pipelines have edited it.
        if record.held_back and not page.edited_by:
            continue
        # A dry run does not store the texts that it fetched.
        is_read_by_dry_run = summary.dry_run and record.outcome != "kept"
        if page.text_key in lost and not is_read_by_dry_run:
            continue
        is_elsewhere = urls.site_of(record.url) != urls.site_of(summary.url)
        redirected_to = summary.redirected_to if is_elsewhere else None
        had_login = bool(page.provenance.login)
        files[key] = DesiredFile(key, record.url, page.kind, page.title or "", page.sha256, redirected_to, had_login)
    return files


def _site_file(text: str, summary: Summary, records: Mapping[str, PageRecord]) -> DesiredFile:
    had_login = any(record.version.provenance.login for record in records.values() if record.version)
    return DesiredFile(WHOLE_SITE, summary.url, "site", summary.site, sha256_of(text), summary.redirected_to, had_login)


def _site_text(site: SiteView, store: str) -> str:
    """Returns the text dump. It stops just past the largest size of a file, since more is refused anyway."""
    parts = []
    size = 0
    for document in site.documents(store):
        if size > MAX_FILE_BYTES:
            break
        if document.text:
            parts.append(as_text(document))
            size += len(parts[-1])
    return "".join(parts)


def _check_not_shrunk(text: str, unchecked: set[str], journal: Journal) -> None:
    """With upload=site, raises if the new file would lose much of the old one.

    This covers pages that the ledger does not have, which the reconcile step's limit on mass removal cannot protect.
    """
    before = max((file.unread_bytes for file in journal.all().values()), default=0)
    if unchecked or len(text.encode()) < 0.7 * before:
        cause = "The site's file in the store holds much that this run did not find, so it stays as it is."
        raise StoreError(f"{cause} If the site means it, run again with force.", cause=cause)


def _remove_all(sync: Sync, files: list[StoreFile]) -> None:
    sync.remove(files)
    if sync.failures:
        raise StoreError("\n".join(f"{url}: {reason}" for url, reason in sync.failures.items()))
