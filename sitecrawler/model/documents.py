"""From the ledger's record of a page to its `Document`."""

from datetime import UTC, datetime
from functools import lru_cache
from urllib.parse import urlsplit

from sitecrawler.items import Document
from sitecrawler.model.records import PageRecord


def document_of(record: PageRecord, text: str) -> Document:
    version = record.version
    assert version
    author, day = version.author, version.publish_date
    if version.scraped:
        author = author or (urlsplit(record.url).hostname or "").removeprefix("www.")
        day = day or timestamp(record.first_seen)[:10]
    return Document(
        record.url,
        version.kind,
        text,
        version.title,
        author,
        day,
        version.language,
        version.sha256 or None,
        record.depth,
        timestamp(version.fetched_at) if version.fetched_at else None,
        version.parser,
        [dict(info) for info in version.infos or ()],
        version.screenshot,
    )


@lru_cache(maxsize=256)  # many pages are fetched in the same second
def timestamp(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def info_lines(document: Document) -> list[str]:
    return [f"{info['tag']}: {info['content']}" for info in document.infos]
