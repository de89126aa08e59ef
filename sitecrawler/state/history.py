"""A site's history in Redis: each page's events, and what it said before each.

A run stages its events, and the write that replaces the ledger's records moves them in. So history and ledger agree
through any kill. An old text that no event names is swept away when a run ends.
"""

import json
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict

from sitecrawler.discovery.secrets import without_secrets
from sitecrawler.errors import NotKept
from sitecrawler.items import Document
from sitecrawler.model.documents import timestamp
from sitecrawler.model.history import MAX_EVENTS, ChangeKind, Event, PageHistory
from sitecrawler.model.results import Change
from sitecrawler.reconcile.changes import Difference, has_lost_words
from sitecrawler.state.codec import pack, unpack
from sitecrawler.state.connection import text
from sitecrawler.state.ledger import Ledger, inflate, scan
from sitecrawler.system.batches import batches
from sitecrawler.text.diff import page_diff

_DAY = 86400
_HASH = 12  # characters of a text's hash that an event keeps
_READ_DIFFERENTLY = "it was read with new options, pipelines or a new extractor, so the text before is not kept"
_NOT_KEPT = "a text that the difference needs is not kept"


class History:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._redis, self._keys = ledger, ledger.redis, ledger.keys
        self.erased = 0  # how many old texts were deleted because of the user's rules

    def stage(self, staging: str, found: Iterable[Difference], run: str, at: int, *, keeps_texts: bool) -> bool:
        """Writes a run's events to `staging`. Gives whether the user's rules have taken anything out."""
        took_out = False
        self._redis.unlink(staging)
        for batch in batches(found, 500):
            held = self._redis.hmget(self._keys.history, [one.key for one in batch])
            pages = {}
            for one, data in zip(batch, held, strict=True):
                record = one.new or one.old
                assert record
                page = unpack(PageHistory, data) if data else PageHistory(record.url)
                after = one.new.version.sha256[:_HASH] if one.new and one.new.version else ""
                event = Event(one.kind, at, run, after=after, is_ours=one.cause != "site")
                if one.cause == "user" and self._takes_out(one):
                    self._erase(page)
                    took_out = True
                elif one.cause == "site" and keeps_texts and one.old and (before := self._ledger.document(one.old)):
                    event.before = secrets.token_hex(8)
                    self._redis.hset(
                        self._keys.past,
                        event.before,
                        zlib.compress(json.dumps(asdict(before), ensure_ascii=False).encode(), 9),
                    )
                page.events.append(event)
                page.drop(len(page.events) - MAX_EVENTS)
                pages[one.key] = pack(page)
            self._redis.hset(staging, mapping=dict(pages.items()))
            self._redis.expire(staging, _DAY)
        return took_out

    def expire(self, before: int, is_excluded: Callable[[str], object], *, keeps_texts: bool) -> None:
        """Drops the events from before a time, though not those of the last run, and the texts that no event names."""
        last, named = self._ledger.noted("history_run"), set()
        for batch in batches(self._all(), 1000):
            pipeline = self._redis.pipeline(transaction=False)
            for key, page in batch:
                if any(event.before for event in page.events) and is_excluded(page.url):
                    self._erase(page)
                    pipeline.hset(self._keys.history, key, pack(page))
                if old := sum((event.at < before or not keeps_texts) and event.run != last for event in page.events):
                    page.drop(old)
                    if page.events:
                        pipeline.hset(self._keys.history, key, pack(page))
                    else:
                        pipeline.hdel(self._keys.history, key)
                    # Noted before the events are dropped, so that after a kill no query relies on missing events.
                    if page.known_from > self.known_since():
                        self._ledger.note(history_since=page.known_from)
                named |= {event.before for event in page.events}
            pipeline.execute()
        for ids in batches((one for one in self._redis.hkeys(self._keys.past) if text(one) not in named), 1000):
            self._redis.hdel(self._keys.past, *ids)

    def changes(
        self, since: float | None = None, with_diff: Iterable[ChangeKind] = ("added", "changed", "removed")
    ) -> Iterator[Change]:
        """The last run's changes, or all `since` a time, the oldest first. Only the kinds in `with_diff` get a diff."""
        last, kinds = self._ledger.noted("history_run"), set(with_diff)
        found = [
            (event.at, key, number, page)
            for key, page in self._all()
            for number, event in enumerate(page.events)
            if (event.run == last if since is None else event.at >= since)
        ]
        for _, key, number, page in sorted(found, key=lambda one: one[:3]):
            event, diff, detail = page.events[number], "", ""
            if event.is_ours:
                detail = _READ_DIFFERENTLY
            elif event.kind in kinds:
                before, after = self._past(event), self._after(key, page, number)
                if (before or event.kind == "added") and (after or event.kind == "removed"):
                    diff = page_diff(before, after)
                else:
                    detail = _NOT_KEPT
            yield Change(without_secrets(page.url), event.kind, timestamp(event.at), diff, detail)

    def cut_short(self, since: float) -> list[str]:
        """The URLs of the pages that have had more changes since then than are kept."""
        full = (page for _, page in self._all() if len(page.events) == MAX_EVENTS)
        return sorted(without_secrets(page.url) for page in full if page.known_from >= since)

    def has(self, key: str) -> bool:
        return bool(self._redis.hexists(self._keys.history, key))

    def known_since(self) -> int:
        """The time from which no change has expired. 0 if the site's first run is still in its history."""
        return int(self._ledger.noted("history_since") or 0)

    def document(self, key: str, at: float) -> Document | None:
        """What was stored at a time. Raises NotKept if that is no longer known."""
        page = unpack(PageHistory, data) if (data := self._redis.hget(self._keys.history, key)) else PageHistory("")
        if at < (known_from := max(page.known_from, self.known_since())):
            raise NotKept(f"That page's history is kept only from {timestamp(known_from)}.")
        if not (event := next((event for event in page.events if event.at > at), None)):
            return self._current(key)
        if event.kind != "added" and not event.before:
            raise NotKept(
                f"What that page said before {timestamp(event.at)} is not kept: "
                + (
                    "the options, pipelines or extractor have changed."
                    if event.is_ours or event.is_erased
                    else "see the history option."
                )
            )
        return self._past(event)

    def _all(self) -> Iterator[tuple[str, PageHistory]]:
        # A scan may give a field twice.
        given = set()
        for key, page in scan(self._redis, self._keys.history, PageHistory):
            if key not in given:
                given.add(key)
                yield key, page

    def _current(self, key: str) -> Document | None:
        return self._ledger.document(record) if (record := self._ledger.record(key)) and record.stored else None

    def _past(self, event: Event) -> Document | None:
        data = inflate(self._redis.hget(self._keys.past, event.before)) if event.before else None
        return Document(**json.loads(data)) if data else None

    def _after(self, key: str, page: PageHistory, number: int) -> Document | None:
        event, later = page.events[number], page.events[number + 1 :]
        found = None if event.kind == "removed" else self._past(later[0]) if later else self._current(key)
        return found if found and (found.sha256 or "").startswith(event.after) else None

    def _takes_out(self, one: Difference) -> bool:
        before, after = (record and self._ledger.document(record) for record in (one.old, one.new))
        return not (before and after) or has_lost_words(before, after)

    def _erase(self, page: PageHistory) -> None:
        """Lets go of all of a page's old texts, since any of them may hold what the user's rules now take out."""
        for event in page.events:
            self.erased += bool(event.before)
            event.before, event.is_erased = "", event.is_erased or bool(event.before)
