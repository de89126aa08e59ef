"""A site's history in Redis: each page's events, and what it said before each.

A run stages its events, and the write that replaces the ledger's records moves them in. So history and ledger agree
through any kill. An old text that no event names is swept away when a run ends.
"""

import json
import secrets
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import asdict

from sitecrawler.discovery.secrets import without_secrets
from sitecrawler.errors import NotKept
from sitecrawler.items import Document
from sitecrawler.model.documents import timestamp
from sitecrawler.model.history import MAX_EVENTS, ChangeKind, Event, PageHistory
from sitecrawler.model.records import PageRecord
from sitecrawler.model.results import Change
from sitecrawler.reconcile.changes import Cause, Difference
from sitecrawler.state.codec import pack, unpack
from sitecrawler.state.connection import text
from sitecrawler.state.ledger import Ledger, inflate, scan
from sitecrawler.system.batches import batches
from sitecrawler.text.diff import page_diff
from sitecrawler.text.words import Phrase, Words, has_lost_words, lost_phrases, phrases, words_in, words_of

_DAY = 86400
_HASH = 12  # characters of a text's hash that an event keeps
_MOST_PHRASES = 200_000  # of what the rules take out, which bounds the memory when they cut every page
_MOST_TELLING_FIRST = ("changed", "removed", "added")
_READ_DIFFERENTLY = (
    "it is not the site's change, but comes of `forget`, new options, pipelines, a dropped login or a new extractor"
)
_ALSO_READ_DIFFERENTLY = "it was also read with new options, pipelines or a new extractor, which may account for some"
_ERASED = "it was erased, by `forget` or since options, pipelines or a dropped login took something out"
_NOT_KEPT = "a text that the difference needs is not kept"

# How many of a page's events, from the oldest, are to lose their texts. It is given the page's key too.
Erasable = Callable[[str, PageHistory], int]
# Where an event is: its page's key, that page's history, and its number there.
_EventPlace = tuple[str, PageHistory, int]


class History:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._redis = ledger.redis
        self._keys = ledger.keys
        self.erased = 0  # how many old texts were erased

    def stage(self, staging: str, found: Iterable[Difference], run: str, at: int, *, keeps_texts: bool) -> bool:
        """Writes a run's events to `staging`. Gives whether any of them is to erase a text, and not just replace it."""
        took_out = False
        taken: set[Phrase] = set()
        self._redis.unlink(staging)
        # What the rules took from one page is looked for in the texts that others leave behind, so those come last.
        for batch in batches(sorted(found, key=lambda one: one.cause is not Cause.RULE), 500):
            held = self._redis.hmget(self._keys.history, [one.key for one in batch])
            pages = {}
            for one, data in zip(batch, held, strict=True):
                record = one.new or one.old
                assert record
                page = unpack(PageHistory, data) if data else PageHistory(record.url)
                event = self._event(one, at, run, taken, keeps_texts)
                if event.takes_out or event.is_erased or event.needs_login:
                    took_out = True
                page.events.append(event)
                page.drop(len(page.events) - MAX_EVENTS)
                pages[one.key] = pack(page)
            self._redis.hset(staging, mapping=dict(pages.items()))
            self._redis.expire(staging, _DAY)
        return took_out

    def stage_erasure(self, staging: str, keys: Iterable[str]) -> None:
        """Marks the old texts of these pages to be erased, even where the run has no event for one."""
        for batch in batches(keys, 500):
            staged = self._redis.hmget(staging, batch)
            held = self._redis.hmget(self._keys.history, batch)
            for key, as_staged, as_held in zip(batch, staged, held, strict=True):
                data = as_staged or as_held
                if not data:
                    continue
                page = unpack(PageHistory, data)
                if page.events and not page.events[-1].takes_out:
                    page.events[-1].takes_out = True
                    self._redis.hset(staging, key, pack(page))
                    self._redis.expire(staging, _DAY)

    def expire(self, before: int, erasable: Erasable | None, *, keeps_texts: bool) -> None:
        """Drops the events from before a time, though not those of the last run, and the texts that no event names."""
        last_run = self._ledger.noted("history_run")
        named: set[str] = set()
        for batch in batches(self._all(), 1000):
            pipeline = self._redis.pipeline(transaction=False)
            for key, page in batch:
                has_texts = any(event.before for event in page.events)
                is_erased = False
                if erasable and has_texts:
                    is_erased = self._erase(page.events[: erasable(key, page)])
                if is_erased:
                    self._ledger.note(needs_compaction=1)
                expired = 0
                for event in page.events:
                    is_due = event.at < before or not keeps_texts
                    if is_due and event.run != last_run:
                        expired += 1
                page.drop(expired)
                # Noted before the events are dropped, so that after a kill no query relies on missing events.
                if expired and page.known_from > self.known_since():
                    self._ledger.note(history_since=page.known_from)
                if not page.events:
                    pipeline.hdel(self._keys.history, key)
                elif expired or is_erased:
                    pipeline.hset(self._keys.history, key, pack(page))
                named |= {event.before for event in page.events}
            pipeline.execute()
        unnamed = (one for one in self._redis.hkeys(self._keys.past) if text(one) not in named)
        for ids in batches(unnamed, 1000):
            self._redis.hdel(self._keys.past, *ids)

    def count_texts(self) -> int:
        return int(self._redis.hlen(self._keys.past))

    def erase_all(self) -> None:
        """Erases every old text. When each page changed stays known."""
        self.expire(0, lambda key, page: len(page.events), keeps_texts=True)

    def changes(
        self, since: float | None = None, with_diff: Iterable[ChangeKind] = ("added", "changed", "removed")
    ) -> Iterator[Change]:
        """The last run's changes, or all `since` a time, the oldest first. Only the kinds in `with_diff` get a diff."""
        last_run = self._ledger.noted("history_run")
        kinds = set(with_diff)

        def is_wanted(event: Event) -> bool:
            if since is None:
                return event.run == last_run
            return event.at >= since

        for key, page, number in self._events(is_wanted):
            yield self._change(key, page, number, with_diff=page.events[number].kind in kinds)

    def news(self, runs: Container[str], most: int) -> tuple[Counter[ChangeKind], list[Change]]:
        """How many changes of each kind those runs found, and the `most` telling of them."""
        found = self._events(lambda event: event.run in runs)
        counts = Counter(page.events[number].kind for _, page, number in found)

        def rank(place: _EventPlace) -> tuple[bool, int]:
            _, page, number = place
            event = page.events[number]
            return event.is_ours, _MOST_TELLING_FIRST.index(event.kind)

        changes = [
            self._change(key, page, number, with_diff=page.events[number].kind == "changed")
            for key, page, number in sorted(found, key=rank)[:most]
        ]
        return counts, changes

    def _events(self, is_wanted: Callable[[Event], bool]) -> list[_EventPlace]:
        """The oldest comes first."""
        found = [
            (event.at, key, number, page)
            for key, page in self._all()
            for number, event in enumerate(page.events)
            if is_wanted(event)
        ]
        return [(key, page, number) for _, key, number, page in sorted(found, key=lambda one: one[:3])]

    def _change(self, key: str, page: PageHistory, number: int, *, with_diff: bool) -> Change:
        event = page.events[number]
        diff = detail = ""
        if event.is_ours:
            detail = _READ_DIFFERENTLY
        elif with_diff:
            before = self._past(event)
            after = self._after(key, page, number)
            lacks_before = not before and event.kind != "added"
            lacks_after = not after and event.kind != "removed"
            if lacks_before or lacks_after:
                detail = _NOT_KEPT
            else:
                diff = page_diff(before, after)
                if event.is_mixed:
                    detail = _ALSO_READ_DIFFERENTLY
        return Change(without_secrets(page.url), event.kind, timestamp(event.at), diff, detail, self._ledger.site)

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
        data = self._redis.hget(self._keys.history, key)
        page = unpack(PageHistory, data) if data else PageHistory("")
        known_from = max(page.known_from, self.known_since())
        if at < known_from:
            raise NotKept(f"That page's history is kept only from {timestamp(known_from)}.")
        # The first change after that time has the text that it replaced.
        event = next((event for event in page.events if event.at > at), None)
        if not event:
            return self._current(key)
        if event.kind != "added" and not event.before:
            why = _ERASED if event.is_erased or event.is_ours else "see the history option"
            raise NotKept(f"What that page said before {timestamp(event.at)} is not kept: {why}.")
        return self._past(event)

    def _all(self) -> Iterator[tuple[str, PageHistory]]:
        # A scan may give a field twice.
        given = set()
        for key, page in scan(self._redis, self._keys.history, PageHistory):
            if key not in given:
                given.add(key)
                yield key, page

    def _current(self, key: str) -> Document | None:
        record = self._ledger.record(key)
        if not record or not record.stored:
            return None
        return self._ledger.document(record)

    def _past(self, event: Event) -> Document | None:
        """What the page said before the event, if that is kept."""
        if not event.before:
            return None
        data = inflate(self._redis.hget(self._keys.past, event.before))
        return Document(**json.loads(data)) if data else None

    def _after(self, key: str, page: PageHistory, number: int) -> Document | None:
        """What the page said after an event, if that is kept."""
        event = page.events[number]
        if event.kind == "removed":
            return None
        if number + 1 < len(page.events):
            found = self._past(page.events[number + 1])
        else:
            found = self._current(key)
        if found and (found.sha256 or "").startswith(event.after):
            return found
        return None

    def _event(self, one: Difference, at: int, run: str, taken: set[Phrase], keeps_texts: bool) -> Event:
        """Also keeps the text that the page had. `taken` gathers what the user's rules take out in this run."""
        event = Event(one.kind, at, run, is_mixed=one.cause is Cause.MIXED)
        event.is_ours = one.cause not in (Cause.SITE, Cause.MIXED)
        if one.new and one.new.version:
            event.after = one.new.version.sha256[:_HASH]
        event.takes_out = one.cause is Cause.RULE
        before = self._ledger.document(one.old) if one.old else None
        if not before:
            return event
        if event.takes_out:
            if one.new and len(taken) < _MOST_PHRASES:
                taken |= lost_phrases(words_of(before), self._words_not_taken(one))
        elif taken:
            # A text is not kept if it has a phrase that the rules took out of another page.
            event.is_erased = not taken.isdisjoint(phrases(words_of(before)))
        if keeps_texts and not event.is_erased:
            event.before = secrets.token_hex(8)
            packed = zlib.compress(json.dumps(asdict(before), ensure_ascii=False).encode(), 9)
            self._redis.hset(self._keys.past, event.before, packed)
        if one.cause is Cause.LOGIN:
            event.needs_login = has_lost_words(words_of(before), self._words_of(one.new))
        return event

    def _words_not_taken(self, one: Difference) -> Words:
        """Those that a page still has, if only in its boilerplate, and those that the site itself took out."""
        assert one.new and one.new.version
        whole = next(self._ledger.texts([one.new.version.text_key])) or ""
        return [*self._words_of(one.new), *words_in(whole), *one.edited_out]

    def _words_of(self, record: PageRecord | None) -> Words:
        document = self._ledger.document(record) if record else None
        return words_of(document) if document else []

    def _erase(self, events: list[Event]) -> bool:
        """Erases the texts of all these events, since any may hold what must go. Gives whether they had any."""
        with_texts = [event for event in events if event.before]
        for event in with_texts:
            event.before = ""
            event.is_erased = True
        self.erased += len(with_texts)
        return bool(with_texts)
