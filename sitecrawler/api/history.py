"""`sitecrawler.changes`."""

import warnings
from collections.abc import Callable, Iterator

from sitecrawler.config.environment import Environment
from sitecrawler.config.times import Time, moment
from sitecrawler.model.documents import timestamp
from sitecrawler.model.results import Change
from sitecrawler.state.connection import connect, now
from sitecrawler.state.history import History
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.sites import known_site


def changes(site: str, *, since: Time | None = None) -> list[Change]:
    """What the last run found changed, or all runs since a time, the oldest first."""
    return list(find_changes(Environment.read(), site, since, lambda gap: warnings.warn(gap, stacklevel=4)))


def find_changes(
    environment: Environment, site: str, since: Time | None, say: Callable[[str], None]
) -> Iterator[Change]:
    """`say` is told if history does not go back as far as was asked."""
    with connect(environment) as redis:
        history = History(Ledger(redis, known_site(redis, site)))
        start = None if since is None else moment("since", since, now(redis))
        if start is not None and start <= (known := history.known_since()):
            say(f"Changes up to {timestamp(known)} are not kept, and may be missing here.")
        yield from history.changes(start)
