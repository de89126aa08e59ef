"""What is stored of a site, read from the ledger."""

from collections.abc import Iterator

from sitecrawler.config.environment import Environment
from sitecrawler.destinations.base import SiteView
from sitecrawler.errors import StateError
from sitecrawler.model.results import Chunk
from sitecrawler.state.connection import connect
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.sites import known_site


def chunks(site: str) -> Iterator[Chunk]:
    """All of a site's chunks, page by page."""
    with connect(Environment.read()) as redis:
        ledger = Ledger(redis, known_site(redis, site))
        revision = ledger.revision()
        for _, found in SiteView(ledger, ledger.records()).chunks():
            yield from found
        # A caller may delete whatever it was not given, so a list with gaps must not pass for the whole.
        if ledger.revision() != revision:
            raise StateError(f"A crawl changed {ledger.site} while its chunks were being read. Read them again.")
