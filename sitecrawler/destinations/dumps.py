"""SITE.json, SITE.jsonl and SITE.txt, streamed from the ledger."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sitecrawler.items import Document
from sitecrawler.model.records import PageRecord, Summary
from sitecrawler.state.ledger import Ledger
from sitecrawler.system.atomic import replacing


@dataclass(frozen=True)
class Files:
    """A site's files in the data folder."""

    json: Path
    jsonl: Path
    txt: Path
    report_json: Path
    report_html: Path

    @classmethod
    def of(cls, folder: Path, site: str) -> Self:
        return cls(*(folder / f"{site}.{end}" for end in ("json", "jsonl", "txt", "report.json", "report.html")))


def documents(ledger: Ledger, entries: Mapping[str, PageRecord]) -> Iterator[Document]:
    """Pages and then PDFs, each in the order of their URLs. A page with infos alone has an empty text."""
    chosen = [
        (entry.snapshot.kind, key, entry.snapshot.sha256)
        for key, entry in entries.items()
        if entry.snapshot
        and (entry.stored or (entry.snapshot.infos and not (entry.snapshot.sha256 or entry.snapshot.noindex)))
    ]
    chosen.sort()
    for (_, key, sha256), text in zip(chosen, ledger.texts(sha256 for *_, sha256 in chosen), strict=True):
        if text or not sha256:
            yield Document.of(entries[key], text or "")


def as_text(document: Document) -> str:
    return f"{document.url}\n{'=' * min(len(document.url), 100)}\n\n{document.text}\n\n\n"


def write_dumps(folder: Path, ledger: Ledger, entries: Mapping[str, PageRecord], check: Callable[[], None]) -> None:
    """`check` raises if the files must not be replaced after all."""
    files, opening = Files.of(folder, ledger.site), "[\n"
    with replacing(files.json) as pairs, replacing(files.jsonl) as lines, replacing(files.txt) as plain:
        for document in documents(ledger, entries):
            lines.write(_json(document.record()) + "\n")
            if document.text:
                pairs.write(opening + _json([document.text, document.url]))
                plain.write(as_text(document))
                opening = ",\n"
        pairs.write("[]\n" if opening == "[\n" else "\n]\n")
        check()


def ensure_dumps(folder: Path, ledger: Ledger, entries: Mapping[str, PageRecord], summary: Summary) -> bool:
    """Writes the dumps unless the folder has those of that run. True if it wrote them."""
    files = Files.of(folder, ledger.site)
    if all(path.exists() for path in vars(files).values()):
        with files.report_json.open(encoding="utf-8") as report:
            if f'"run": "{summary.run}"' in report.read(10_000):
                return False
    write_dumps(folder, ledger, entries, lambda: None)
    return True


def _json(value: object) -> str:
    # These three end a line for str.splitlines(), with which people read JSON Lines.
    encoded = json.dumps(value, ensure_ascii=False)
    return encoded.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
