"""What every destination is: a copy of the ledger that is brought up to date when a run ends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from sitecrawler.items import Document
from sitecrawler.model.documents import document_of
from sitecrawler.model.records import PageRecord, Summary
from sitecrawler.model.results import Removal
from sitecrawler.state.ledger import Ledger


@dataclass(frozen=True)
class SiteView:
    """A site's records, with their texts streamed from Redis."""

    ledger: Ledger
    records: dict[str, PageRecord]

    def documents(self, store: str | None = None) -> Iterator[Document]:
        """Pages and then files, each in the order of their URLs. A page with infos alone has an empty text.

        With a `store`, only those that it may get.
        """
        chosen = sorted(
            (version.kind != "page", key, version)
            for key, record in self.records.items()
            if (version := record.version)
            and (store is None or store in record.stores)
            and (record.stored or (version.infos and not (version.sha256 or version.noindex)))
        )
        texts = self.ledger.stored_texts([version for *_, version in chosen])
        for (_, key, version), text in zip(chosen, texts, strict=True):
            if text or not version.sha256:
                yield document_of(self.records[key], text or "")


class Destination(Protocol):
    """Each method may be cut short by a kill and called again, by this worker or by another."""

    def check(self) -> None:
        """Raises if it cannot be written to. Called before the first request."""

    def recover(self, known: Mapping[str, PageRecord]) -> dict[str, PageRecord]:
        """Records for the pages that it holds and `known` does not account for, as after a lost Redis."""

    def sync(self, site: SiteView, summary: Summary) -> None:
        """Makes it equal to the site, and adds to the summary what was done."""

    def remove(self) -> Iterator[Removal]:
        """Takes all of the site out."""
