"""`sitecrawler.changes`."""

import warnings
from collections.abc import Callable, Iterator

from sitecrawler.config.environment import Environment
from sitecrawler.config.times import Time, moment
from sitecrawler.errors import OptionError, SiteError
from sitecrawler.model.documents import timestamp
from sitecrawler.model.history import MAX_EVENTS
from sitecrawler.model.results import Change
from sitecrawler.state.connection import connect, now
from sitecrawler.state.history import History
from sitecrawler.state.ledger import Ledger, site_names
from sitecrawler.state.sites import known_site


def changes(site: str | None = None, *, since: Time | None = None) -> list[Change]:
    """What the last run found changed, or all runs since a time, the oldest first. Without a site, of each in turn."""
    return list(find_changes(Environment.read(), site, since, lambda gap: warnings.warn(gap, stacklevel=5)))


def find_changes(
    environment: Environment, site: str | None, since: Time | None, say: Callable[[str], None]
) -> Iterator[Change]:
    """Calls `say` with a warning for each reason why changes may be missing."""
    with connect(environment) as redis:
        start = None if since is None else moment("since", since, now(redis))
        if site:
            yield from _changes_of(Ledger(redis, known_site(redis, site)), start, say)
            return
        names = site_names(redis)
        if not names:
            raise OptionError("No site has been crawled here. Crawl one, or set SITECRAWLER_DATA_DIR.")
        for name in names:
            try:
                yield from _changes_of(Ledger(redis, name), start, say)
            except SiteError as error:
                say(str(error))


def _changes_of(ledger: Ledger, start: float | None, say: Callable[[str], None]) -> Iterator[Change]:
    history = History(ledger)
    last = ledger.last_run()
    if start is not None:
        known_since = history.known_since()
        if start <= known_since:
            say(f"Changes up to {timestamp(known_since)} are not kept for {ledger.site}, and may be missing here.")
        if busy_pages := history.cut_short(start):
            more = f" and {len(busy_pages) - 1:,} more" if len(busy_pages) > 1 else ""
            say(f"Only a page's last {MAX_EVENTS} changes are kept, so some are missing for {busy_pages[0]}{more}.")
    spot_check = ledger.last_spot_check()
    if spot_check and spot_check.run == ledger.noted("history_run"):
        last = spot_check
    if not last or last.site_failed:
        failure = f"The last run of {ledger.site} checked no page. See `sitecrawler status`"
        if start is None:
            raise SiteError(f"{failure}, or ask for the changes since a time.")
        say(f"{failure}.")
    elif not last.complete:
        say(f"The last run of {ledger.site} was not complete, so it may have missed changes. See its report.")
    yield from history.changes(start)
