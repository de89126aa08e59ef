"""What can be seen before a run and after it."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from redis import Redis

from sitecrawler.model.history import MAX_EVENTS, PageHistory
from sitecrawler.model.summary import Summary
from sitecrawler.state.ledger import Ledger, inflate, scan
from tests.stage.histories.shop import LEAD, page_at
from tests.stage.histories.user import Command
from tests.stage.quick_runs import ROOT

Texts = dict[str, str]  # by path


@dataclass(frozen=True)
class OldText:
    id: str
    path: str
    text: str


@dataclass
class Snapshot:
    store: Texts  # the files of the run's own store
    ledger: Texts
    shelf: Texts  # the store's own records, where they differ from the ledger's
    dump: Texts
    history: set[OldText]
    full_histories: set[str]  # the paths whose oldest event goes with the next change

    @property
    def good_paths(self) -> set[str]:
        """Where the store has a page, and not a notice."""
        return {path for path, text in self.store.items() if LEAD in text}

    @property
    def good_pages(self) -> set[str]:
        return set(map(page_at, self.good_paths))

    @property
    def paths(self) -> set[str]:
        return {*self.store, *self.ledger, *self.shelf}

    def texts_at(self, path: str) -> list[str]:
        return [texts[path] for texts in (self.store, self.ledger, self.shelf) if path in texts]


@dataclass
class Night:
    """One run."""

    command: Command
    before: Snapshot
    is_resumed: bool  # a killed run was waiting, so its pages may be as they were then
    requested: set[str] = field(default_factory=set)  # paths
    summary: Summary | None = None  # None if it was killed, or the store refused it
    is_synced: bool = False  # it ended, and no fault of the API was in its way
    after: Snapshot = field(init=False)

    def __str__(self) -> str:
        if not self.summary:
            return "  # the run did not end"
        causes = [problem.cause or problem.message for problem in self.summary.problems]
        return f"  # {dict(+Counter(self.summary.counts))} {' '.join(causes)}"

    @property
    def is_plain(self) -> bool:
        """Whether it ran from its start to its end, and so its result is of the site as it is now."""
        return self.summary is not None and not self.is_resumed

    @property
    def is_trusted(self) -> bool:
        return self.is_plain and not self.summary.site_failed

    @property
    def has_failed(self) -> bool:
        """By the site's fault, or since it was held back."""
        return self.summary is not None and (self.summary.site_failed or self.summary.awaits_force)

    @property
    def is_held_back(self) -> bool:
        return self.summary is not None and any("over 30%" in problem.message for problem in self.summary.problems)


def look(redis: Redis, folder: Path, openai, store: str | None) -> Snapshot:
    """`redis` gives bytes."""
    ledger = Ledger(redis, "shop.test")
    files = openai.searchable(store) if store else {}
    dump = folder / "shop.test.json"
    dumped = json.loads(dump.read_bytes()) if dump.exists() else []
    histories = [page for _, page in scan(redis, ledger.keys.history, PageHistory)]
    return Snapshot(
        store={_path(url): "\n".join(texts) for url, texts in files.items()},
        ledger=_texts(ledger, ledger.records()),
        shelf=_texts(ledger, ledger.shelf(store)) if store else {},
        dump={_path(url): text for text, url in dumped},
        history=_old_texts(ledger, histories),
        full_histories={_path(page.url) for page in histories if len(page.events) == MAX_EVENTS},
    )


def _path(url: str) -> str:
    return url.removeprefix(ROOT)


def _texts(ledger: Ledger, records) -> Texts:
    stored = [record for record in records.values() if record.stored]
    texts = ledger.stored_texts([record.version for record in stored])
    return {_path(record.url): text for record, text in zip(stored, texts, strict=True) if text}


def _old_texts(ledger: Ledger, histories: list[PageHistory]) -> set[OldText]:
    packed, found = ledger.redis.hgetall(ledger.keys.past), set()
    for page in histories:
        for event in page.events:
            if event.before:
                document = json.loads(inflate(packed[event.before.encode()]))
                found.add(OldText(event.before, _path(page.url), document["text"]))
    return found
