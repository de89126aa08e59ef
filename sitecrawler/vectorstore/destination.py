"""A job's vector store: found and checked before the first request."""

from typing import TYPE_CHECKING

from sitecrawler.errors import StoreError
from sitecrawler.state.records import Entry, Summary
from sitecrawler.vectorstore.api import Api, CallFailed
from sitecrawler.vectorstore.mirror import Mirror
from sitecrawler.vectorstore.store import Store, find_or_create_store, find_store

if TYPE_CHECKING:
    from sitecrawler.job import Job


class Destination:
    def __init__(self, job: "Job", backoff: float) -> None:
        self._name = name = job.options.vector_store or ""
        self._api = api = Api(job.check, backoff)
        self._mirror: Mirror | None = None  # a dry run does not create a store that is missing
        try:
            if store_id := find_store(api, name) if job.options.dry_run else find_or_create_store(api, job.redis, name):
                store = Store(api, job.redis, store_id)
                store.size()
                self._mirror = Mirror(store, job.ledger, job.options, job.presence.check_lead, job.progress)
        except CallFailed as error:
            raise StoreError(
                f"Cannot open the vector store {name}: {error}. Check the network and OPENAI_BASE_URL."
            ) from None

    def adopt(self, known: dict[str, Entry]) -> None:
        if self._mirror:
            self._mirror.adopt(known)

    def publish(self, entries: dict[str, Entry], summary: Summary) -> None:
        if self._mirror:
            self._mirror.publish(entries, summary)
        else:
            summary.vector_store, summary.uploaded = f"{self._name} (to be created)", summary.pages + summary.pdfs

    def close(self) -> None:
        self._api.close()
