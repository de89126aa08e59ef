"""A job's vector store: found and checked before the first request."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from sitecrawler.destinations.openai.api import Api, CallFailed
from sitecrawler.destinations.openai.mirror import Mirror
from sitecrawler.destinations.openai.store import Store, find_or_create_store, find_store
from sitecrawler.errors import StoreError
from sitecrawler.model.records import PageRecord, Summary

if TYPE_CHECKING:
    from sitecrawler.crawling.job import Job


class Destination:
    def __init__(self, job: "Job", backoff: float) -> None:
        self._name = job.options.vector_store or ""
        self._api = Api(job.check, backoff)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            try:
                self._mirror = self._open(job)
            except CallFailed as error:
                remedy = "Check the network and OPENAI_BASE_URL."
                raise StoreError(f"Cannot open the vector store {self._name}: {error}. {remedy}") from None
            on_failure.pop_all()

    def adopt(self, known: dict[str, PageRecord]) -> None:
        if self._mirror:
            self._mirror.adopt(known)

    def publish(self, entries: dict[str, PageRecord], summary: Summary) -> None:
        if self._mirror:
            self._mirror.publish(entries, summary)
        else:
            summary.vector_store, summary.uploaded = f"{self._name} (to be created)", summary.pages + summary.pdfs

    def close(self) -> None:
        self._api.close()

    def _open(self, job: "Job") -> Mirror | None:
        """None where the store is missing, and a dry run may not create it."""
        api, name = self._api, self._name
        if not (
            store_id := find_store(api, name) if job.options.dry_run else find_or_create_store(api, job.redis, name)
        ):
            return None
        store = Store(api, job.redis, store_id)
        store.size()
        return Mirror(store, job.ledger, job.options, job.heartbeat.check_lead, job.progress)
