"""Which pages differ between the old ledger and the new, and whether the site or the user made them differ."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from sitecrawler.items import Document
from sitecrawler.model.history import ChangeKind
from sitecrawler.model.records import PageRecord, PageVersion
from sitecrawler.reconcile.outcomes import differs

Cause = Literal["site", "extractor", "user"]
_OPTIONS = 8  # characters at the beginning of a recipe, which stand for the user's options


@dataclass(frozen=True, slots=True)
class Difference:
    key: str
    kind: ChangeKind
    cause: Cause
    old: PageRecord | None
    new: PageRecord | None


def differences(old: Mapping[str, PageRecord], new: Mapping[str, PageRecord]) -> Iterator[Difference]:
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        was, now = (record.version if record and record.stored else None for record in (before, after))
        if was and now and after and differs(after.url, was, now):
            yield Difference(key, "changed", _cause(was, now), before, after)
        elif now and not was:
            yield Difference(key, "added", "site", None, after)
        elif was and not now:
            # A page that is not reported as removed was another store's, or was read with another login.
            is_the_sites = after and after.outcome == "removed" and not (after.code and after.code.is_users_rule)
            yield Difference(key, "removed", "site" if is_the_sites else "user", before, None)


def _cause(was: PageVersion, now: PageVersion) -> Cause:
    if (was.pipelines, was.login) != (now.pipelines, now.login):
        return "user"
    if was.recipe == now.recipe or (was.kind != now.kind and was.recipe[:_OPTIONS] == now.recipe[:_OPTIONS]):
        return "site"
    return "user" if (was.recipe and was.recipe[:_OPTIONS] != now.recipe[:_OPTIONS]) or now.scraped else "extractor"


def taken_out(before: Document, after: Document) -> set[str]:
    """The words that a page has lost, by which its older versions are known to hold what the user took out."""
    return words_of(before) - words_of(after)


def words_of(document: Document) -> set[str]:
    return set(re.findall(r"\w+", f"{document.title} {document.author} {document.infos} {document.text}"))
