"""The Scrapy settings that may shape what a crawl stores. Under other values, a 304 and `max_age` prove nothing."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from sitecrawler.config.environment import NAMES
from sitecrawler.system.sources import secret_hash, short_hash

# A site may answer these with other pages.
_OF_REQUESTS = ("USER_AGENT", "DEFAULT_REQUEST_HEADERS", "COOKIES_ENABLED")
# Neither Scrapy's nor a user's, and of no effect on a page. Workers of one run may differ in them.
_INERT = re.compile(r"REDIS_.*|LOG_.*|SITECRAWLER_(?:BACKOFF|\w+_TIMEOUT)|" + "|".join(NAMES))


def request_settings(given: Mapping[str, Any]) -> str:
    """A hash of those that shape each request."""
    return short_hash([_as_text(given, _OF_REQUESTS)])


def own_settings(given: Mapping[str, Any]) -> str:
    """A hash of those that only the user's components can be reading, such as a list of words to redact."""
    from scrapy.settings import default_settings  # a crawl that `max_age` makes needless does not import Scrapy

    names = [name for name in given if not hasattr(default_settings, name) and not _INERT.fullmatch(name)]
    return secret_hash(_as_text(given, names)) if names else ""


def _as_text(given: Mapping[str, Any], names: Iterable[str]) -> str:
    return json.dumps({name: _plain(given[name]) for name in names if name in given}, sort_keys=True)


def _plain(value: Any) -> Any:
    """The value in a form that is the same in every process, whether it came from Python or from a command line."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(str(_plain(item)) for item in value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, re.Pattern):
        return str(value.pattern)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    # The text of a function or of a plain object has its address in memory.
    return re.sub(r" at 0x[0-9a-fA-F]+", "", str(value))
