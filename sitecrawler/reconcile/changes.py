"""Which pages differ between the old ledger and the new, and whether the site or the user made them differ."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

from sitecrawler.items import Document
from sitecrawler.model.files import sent_hash
from sitecrawler.model.history import ChangeKind
from sitecrawler.model.records import PageRecord, PageVersion

# Why a page differs. `site`: the site changed it. `user`: a new rule, which may be meant to take text out.
# `reading`: any other new option, or a new extractor.
Cause = Literal["site", "reading", "user"]


@dataclass(frozen=True, slots=True)
class Difference:
    key: str
    kind: ChangeKind
    cause: Cause
    old: PageRecord | None
    new: PageRecord | None


def differences(old: Mapping[str, PageRecord], new: Mapping[str, PageRecord]) -> Iterator[Difference]:
    # If the user has new rules, removals count as the user's too. Otherwise the history would keep, from a removed
    # page, the very text that those rules take out of the others.
    removed, has_new_rules = [], False
    for one in _compared(old, new):
        has_new_rules |= one.kind == "changed" and one.cause == "user"
        if one.kind == "removed":
            removed.append(one)
        else:
            yield one
    yield from (replace(one, cause="user") if has_new_rules else one for one in removed)


def _compared(old: Mapping[str, PageRecord], new: Mapping[str, PageRecord]) -> Iterator[Difference]:
    for key in chain(old, (key for key in new if key not in old)):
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


def differs(url: str, before: PageVersion, after: PageVersion) -> bool:
    """Whether a page's outcome is `changed`: its stored text, its infos or its title differ."""
    # A version that was recovered from a store has no parser, and does not know its infos.
    if before.sha256 != after.sha256 or (before.parser and before.infos != after.infos):
        return True
    if not before.parser and before.title is None:  # the file of a whole site has no titles
        return False
    # A title that was recovered from a store is clipped, so titles are compared as they are sent.
    return before.title != after.title and sent_hash(url, "", before.title, None) != sent_hash(
        url, "", after.title, None
    )


def _cause(was: PageVersion, now: PageVersion) -> Cause:
    is_read_alike = was.recipe == now.recipe or (was.kind != now.kind and was.options == now.options)
    has_new_edits = was.pipelines != now.pipelines and now.edited_by
    has_new_choice = now.selectors not in ("", was.selectors) or now.scraped
    if was.login != now.login or has_new_edits or (has_new_choice and not is_read_alike):
        return "user"
    has_lost_edits = was.pipelines != now.pipelines and was.edited_by
    return "site" if is_read_alike and not has_lost_edits else "reading"


def has_lost_words(before: Document, after: Document) -> bool:
    return bool(_words(before) - _words(after))


def _words(document: Document) -> set[str]:
    return set(re.findall(r"\w+", f"{document.title} {document.author} {document.infos} {document.text}"))
