"""Rebuilds the ledger's records from a site's own files in a store."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, get_args

from sitecrawler.destinations.dumps import from_text
from sitecrawler.destinations.openai import naming
from sitecrawler.destinations.openai.api import Refused
from sitecrawler.destinations.openai.store import Store, threads
from sitecrawler.destinations.openai.survey import Survey
from sitecrawler.discovery import urls
from sitecrawler.discovery.fingerprints import masked
from sitecrawler.items import Kind
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import Fingerprints, PageRecord, PageVersion, Provenance, StoreFile
from sitecrawler.state.journal import WHOLE_SITE
from sitecrawler.state.ledger import Ledger

_RECOVERED = Reason(Code.RECOVERED, "known from its file in the store")


class Recovery:
    def __init__(self, store: Store, ledger: Ledger, found: Survey, dry_run: bool) -> None:
        self._store = store
        self._ledger = ledger
        self._found = found
        self._dry_run = dry_run

    def records(self, known: Mapping[str, PageRecord]) -> dict[str, PageRecord]:
        """Returns a record for each page that the store holds, but that `known` does not list for this store.

        This way a file is removed only because a run found its page gone, and never because the ledger lost the page.
        """
        ours = {key for key, record in known.items() if self._store.id in record.stores}
        # A file with a `successor`, even an empty one, is already due for removal.
        live = (
            file
            for file in self._found.files.values()
            if file.state in ("completed", "attached") and file.successor is None
        )
        # Of two files of one page, the indexed one comes last, and so is the one that is kept.
        indexed_last = sorted(live, key=lambda file: file.state == "completed")
        orphans = {file.key: file for file in indexed_last if file.key not in ours}
        whole = orphans.pop(WHOLE_SITE, None)
        records = {}
        if whole and (not ours or whole.id in self._found.attributes):
            records = {key: record for key, record in self._of_whole_site(whole) if key not in ours}
        if orphans:
            with threads() as pool:
                pages = pool.map(lambda file: self._of_page(file, known.get(file.key)), orphans.values())
                records |= {key: record for key, record in zip(orphans, pages, strict=True) if record}
        return records

    def _of_page(self, file: StoreFile, other: PageRecord | None) -> PageRecord | None:
        """`other` is the page's record from runs that were not for this store, if the ledger has one."""
        attributes = self._attributes(file)
        if naming.key_in(attributes) != file.key:
            return None
        sha256 = attributes["sha256"]
        if other and other.stored and other.version and other.version.sha256 == sha256:
            return replace(other, stores=(*other.stores, self._store.id))
        kind: Kind = attributes["kind"] if attributes.get("kind") in get_args(Kind) else "page"
        version = PageVersion(kind, sha256=sha256, provenance=_provenance(attributes))
        version.title = str(attributes.get("title", ""))
        text = next(self._ledger.texts([version.sha256])) or self._text_of(file)
        return self._record(file.url, version, text or "")

    def _of_whole_site(self, file: StoreFile) -> Iterable[tuple[str, PageRecord]]:
        dump = self._text_of(file)
        if naming.sha256_of(dump) != self._attributes(file).get("sha256"):
            # The server did not return the text as uploaded, so it cannot be split into pages. Note the file's size,
            # against which the sync checks the new file.
            self._found.correct(replace(file, unread_bytes=self._store.bytes_of(file.id)))
            return
        provenance = _provenance(self._attributes(file))
        for url, text in from_text(dump):
            version = PageVersion("pdf" if text.startswith("[Page ") else "page", sha256=naming.sha256_of(text))
            version.provenance = provenance
            yield urls.key(url), self._record(url, version, text)

    def _record(self, url: str, version: PageVersion, text: str) -> PageRecord:
        """Some servers return a file's text altered by their parser. Then only its length is kept, and not the text."""
        version.length = len(text)
        if naming.sha256_of(text) == version.sha256:
            version.fingerprints = Fingerprints(masked=masked(text, [version.title]))
            if not self._dry_run:
                self._ledger.put_text(version.sha256, text)
        return PageRecord(url, "kept", _RECOVERED, stored=True, stores=(self._store.id,), version=version)

    def _attributes(self, file: StoreFile) -> Mapping[str, Any]:
        if file.id in self._found.attributes:
            return self._found.attributes[file.id]
        return getattr(self._store.entry(file.id), "attributes", None) or {}

    def _text_of(self, file: StoreFile) -> str:
        try:
            return naming.text_in(self._store.content(file.id), str(self._attributes(file).get("sha256")))
        except Refused:
            return ""


def _provenance(attributes: Mapping[str, Any]) -> Provenance:
    """A file says that a login was sent for its page, and not which."""
    return Provenance(login="unknown" if attributes.get("login") else "")
