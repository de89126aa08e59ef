"""What is stored of a site, read from the ledger."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from sitecrawler.config.environment import Environment
from sitecrawler.destinations.base import SiteView
from sitecrawler.errors import StateError
from sitecrawler.model.results import Chunk
from sitecrawler.state.connection import connect
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.sites import known_site

T = TypeVar("T")


class Snapshot:
    """A site as its last run left it. A run that ends later may delete texts before they are read."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._revision = ledger, ledger.revision()
        self.view = SiteView(ledger, ledger.records())
        if not any(record.is_document for record in self.view.records.values()):
            raise StateError(f"No page of {ledger.site} is stored. `sitecrawler status` shows how its last run went.")

    def whole(self, items: Iterable[T]) -> Iterator[T]:
        """A caller may delete whatever it was not given, so items with gaps raise in place of ending."""
        yield from items
        if self._ledger.revision() != self._revision:
            raise StateError(f"A crawl changed {self._ledger.site} while it was being read. Try again.")

    def chunks(self) -> Iterator[Chunk]:
        return self.whole(chunk for _, found in self.view.chunks() for chunk in found)


@contextmanager
def snapshot(site: str) -> Iterator[Snapshot]:
    with connect(Environment.read()) as redis:
        yield Snapshot(Ledger(redis, known_site(redis, site)))


def chunks(site: str) -> Iterator[Chunk]:
    """All of a site's chunks, page by page."""
    with snapshot(site) as stored:
        yield from stored.chunks()
