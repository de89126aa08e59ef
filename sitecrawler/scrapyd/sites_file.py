"""Reads sites.toml. Every mistake is named, with its site and key."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sitecrawler.config.options import Options
from sitecrawler.config.times import duration
from sitecrawler.errors import OptionError
from sitecrawler.extraction.decoding import decode

_KEYS = ("scrapyd", "project", "cleanup", "defaults", "sites")
_MOST_WORKERS = 64


@dataclass(frozen=True)
class ScheduledSite:
    options: Options
    every: float
    workers: int

    @property
    def arguments(self) -> dict[str, str]:
        """The options as scrapyd takes them, as text."""
        values = self.options.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        return {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}


@dataclass(frozen=True)
class SitesFile:
    scrapyd: list[str]
    project: str
    cleanup: float | None
    sites: list[ScheduledSite]

    def describe(self) -> Iterator[str]:
        yield f"Project {self.project} on {', '.join(self.scrapyd)}"
        for site in self.sites:
            arguments = " ".join(f"{name}={value}" for name, value in site.arguments.items())
            yield f"{site.options.site}: every {site.every:.0f} s, workers {site.workers}, {arguments}"
        if self.cleanup:
            yield f"Clean up files older than {self.cleanup:.0f} s"


def read_sites(path: Path) -> SitesFile:
    try:
        table = tomllib.loads(decode(path.read_bytes(), "text/plain"))
        return _checked(table)
    except OSError as error:
        raise OptionError(f"Cannot read {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise OptionError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in every = "6h".'
        ) from None
    except OptionError as error:
        raise OptionError(f"{path}: {error}") from None


def _checked(table: dict[str, Any]) -> SitesFile:
    for key in table.keys() - _KEYS:
        close = difflib.get_close_matches(key.lower(), _KEYS, 1)
        hint = f"Did you mean {close[0]}?" if close else "A site's options go under [[sites]] or [defaults]."
        raise OptionError(f"There is no key {key!r}. {hint}")
    defaults, entries, project = table.get("defaults", {}), table.get("sites"), table.get("project", "sitecrawler")
    if not (isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)):
        raise OptionError("It lists no sites. Begin each with the line [[sites]].")
    if not isinstance(defaults, dict) or not isinstance(project, str):
        raise OptionError("defaults must be a table, begun with the line [defaults], and project must be text.")
    sites: dict[str, ScheduledSite] = {}
    mistakes = []
    for number, entry in enumerate(entries, 1):
        try:
            site = _site(defaults | entry)
            if sites.setdefault(site.options.site, site) is not site:
                raise OptionError(f"Another site is named {site.options.site} too. Give one of them a name.")
        except OptionError as error:
            label = re.sub(r"[^/]*@", "", str(entry.get("name") or entry.get("url") or "no url"))
            mistakes += [f"site {number} ({label}): {line}" for line in str(error).splitlines()]
    if mistakes:
        raise OptionError("\n".join(mistakes))
    cleanup = duration("cleanup", table["cleanup"]) if "cleanup" in table else None
    if cleanup and (slow := [name for name, site in sites.items() if site.every >= cleanup]):
        raise OptionError(f"site {slow[0]}: its every is not shorter than cleanup, which would remove it between runs.")
    # The variable overrides the file, since scrapyd's address in a container differs from its address on the host.
    scrapyd = os.environ.get("SITECRAWLER_SCRAPYD") or table.get("scrapyd", "http://127.0.0.1:6800")
    return SitesFile(_addresses(scrapyd), project, cleanup, list(sites.values()))


def _site(values: dict[str, Any]) -> ScheduledSite:
    every, workers = values.pop("every", None), values.pop("workers", 1)
    options = Options.parse(values, also=("every", "workers"))
    if every is None:
        raise OptionError('The key every is required, as in every = "6h".')
    if not str(workers).isdecimal() or not 1 <= int(workers) <= _MOST_WORKERS:
        raise OptionError(f"Bad workers {workers!r}: expected a whole number from 1 to {_MOST_WORKERS}.")
    return ScheduledSite(options, duration("every", every), int(workers))


def _addresses(value: Any) -> list[str]:
    addresses = [str(one).strip().rstrip("/") for one in (value if isinstance(value, list) else [value])]
    if any("@" in address for address in addresses):
        raise OptionError("A scrapyd address cannot hold a login: set SCRAPYD_USERNAME and SCRAPYD_PASSWORD.")
    if not addresses or not all(re.fullmatch(r"https?://[\w.\[\]:-]+(/[!-~]*)?", one, re.ASCII) for one in addresses):
        raise OptionError(
            f"Bad scrapyd {value!r}: expected an address such as http://127.0.0.1:6800, or a list of them."
        )
    return list(dict.fromkeys(addresses))
