"""The sites that can be searched, and the revision that each one's index must have.

Redis has this list, but starting the embedded server takes far longer than a search. So the list is cached in a file,
which is valid for as long as that server's files have not changed.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from sitecrawler.config.environment import Environment
from sitecrawler.errors import OptionError
from sitecrawler.state.connection import connect
from sitecrawler.state.ledger import Ledger, site_names
from sitecrawler.state.sites import match_site, names_for
from sitecrawler.system.atomic import replacing

_NOTES = ("url", "store", "revision", "embedding_model")


@dataclass(frozen=True)
class Site:
    name: str
    url: str
    store: str  # the vector store that it was last synced to
    revision: str
    embedding_model: str  # empty unless its last run had `embed`


def catalog_path(environment: Environment) -> Path:
    return environment.index_dir / "sites"


def sites(environment: Environment) -> list[Site]:
    if environment.redis_url:
        return _from_redis(environment)
    if not (logs := sorted((environment.private_dir / "redis").glob("appendonlydir/*"))):
        return []
    state, path = None, catalog_path(environment)
    with suppress(OSError, ValueError, KeyError, TypeError):  # a missing or broken cache is rebuilt below
        state = [f"{log.name} {log.stat().st_size} {log.stat().st_mtime_ns}" for log in logs]
        if (saved := json.loads(path.read_bytes()))["state"] == state:
            return [Site(**site) for site in saved["sites"]]
    found = _from_redis(environment)
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True, mode=0o700)
        with replacing(path) as file:
            json.dump({"state": state or [], "sites": list(map(asdict, found))}, file)
    return found


def find(known: list[Site], typed: str) -> Site | None:
    """Finds a site by its name or by any of its URLs, as a search of a vector store does."""
    by_name = {site.name: site for site in known}
    names = match_site({site.name: site.url for site in known}, typed), *names_for(typed)
    return next((by_name[name] for name in names if name in by_name), None)


def chosen(known: list[Site], typed: str | None) -> list[Site]:
    if typed is None and not known:
        raise OptionError("No site has been crawled here. Crawl one, set SITECRAWLER_DATA_DIR, or name a vector_store.")
    if typed is None:
        return known
    if not (site := find(known, typed)):
        raise OptionError(f"No site {typed!r} is known here. `sitecrawler status` lists their names.")
    return [site]


def _from_redis(environment: Environment) -> list[Site]:
    with connect(environment) as redis:
        return [Site(name, *Ledger(redis, name).noted_all(_NOTES)) for name in site_names(redis)]
