"""A job's vector store: found and checked before the first request."""

from contextlib import ExitStack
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

    def _open(self, job: "Job") -> Mirror | None:
        """None where the store is missing, and a dry run may not create it."""
        api, name = self._api, self._name
        if not (
            store_id := find_store(api, name) if job.options.dry_run else find_or_create_store(api, job.redis, name)
        ):
            return None
        store = Store(api, job.redis, store_id)
        store.size()
        return Mirror(store, job.ledger, job.options, job.presence.check_lead, job.progress)
