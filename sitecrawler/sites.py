"""The site that a person means."""

import re

from redis import Redis

from sitecrawler.discovery import urls
from sitecrawler.errors import OptionError
from sitecrawler.state.ledger import site_names


def names_for(typed: str) -> list[str]:
    """The names that `typed` may stand for: itself, and as a domain or a URL, its site's."""
    typed = typed.strip()
    names = [typed] if re.fullmatch(r"\w[\w.-]*", typed) else []
    if re.search(r"[.:]", typed) and (url := urls.from_typed(typed)):
        names.append(urls.site_name(url))
    if not names:
        raise OptionError(f"Bad site {typed!r}: expected a site's name, a domain or a URL.")
    return list(dict.fromkeys(names))


def find_site(redis: Redis, typed: str) -> str | None:
    known = site_names(redis)
    return next((name for name in names_for(typed) if name in known), None)


def known_site(redis: Redis, typed: str) -> str:
    if not (site := find_site(redis, typed)):
        raise OptionError(f"No site {typed!r} is known here. `sitecrawler status` lists those that are.")
    return site
