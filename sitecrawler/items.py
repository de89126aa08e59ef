"""What flows through the pipelines."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self

from sitecrawler.discovery import urls
from sitecrawler.model.records import PageRecord


@dataclass
class Document:
    """A page or a PDF: a line of SITE.jsonl, and an item of a feed export."""

    url: str
    kind: Literal["page", "pdf"]
    text: str
    title: str | None
    author: str | None
    publish_date: str | None
    language: str | None
    sha256: str | None
    depth: int | None
    fetched_at: str | None
    parser: str | None
    infos: list[dict[str, str]]
    screenshot: str | None = None

    @classmethod
    def of(cls, entry: PageRecord, text: str) -> Self:
        snapshot = entry.snapshot
        assert snapshot
        author, day = snapshot.author, snapshot.publish_date
        if snapshot.scraped:
            author = author or urls.hostname(entry.url).removeprefix("www.")
            day = day or timestamp(entry.first_seen)[:10]
        return cls(
            entry.url,
            snapshot.kind,
            text,
            snapshot.title,
            author,
            day,
            snapshot.language,
            snapshot.sha256 or None,
            entry.depth,
            timestamp(snapshot.fetched_at) if snapshot.fetched_at else None,
            snapshot.parser,
            snapshot.infos or [],
            snapshot.screenshot,
        )

    def record(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "screenshot" or value}


def timestamp(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
