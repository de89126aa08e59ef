"""SITE.report.json and SITE.report.html."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from sitecrawler.discovery.secrets import without_secrets
from sitecrawler.model.documents import timestamp
from sitecrawler.model.records import PageRecord, Summary
from sitecrawler.model.results import Files
from sitecrawler.system.atomic import replacing

_CHANGES = ("removed", "changed", "added")
_LISTED = 50


def heading(summary: Summary) -> dict[str, Any]:
    """The report without its rows."""
    head = asdict(summary)
    for name in ("start_key", "site_failed", "awaits_force", "upload_failures", "dry_run"):
        del head[name]
    if not summary.dry_run:
        del head["diffs"]
    head["problems"] = [problem.message for problem in summary.problems]
    return head | {name: timestamp(head[name]) for name in ("started_at", "finished_at")}


def shown_url(record: PageRecord) -> str:
    """A stored page is shown under its URL in the dumps. Any other URL may be a redirect's, with a signature."""
    return record.url if record.stored else without_secrets(record.url)


def rows(summary: Summary, records: Mapping[str, PageRecord]) -> Iterator[dict[str, Any]]:
    for key in sorted(records):
        record = records[key]
        row: dict[str, Any] = {
            "url": shown_url(record),
            "outcome": record.outcome,
            "detail": without_secrets(record.detail),
        }
        if record.code:
            row["reason"] = record.code.value
        if reason := summary.upload_failures.get(record.url):
            row["detail"] = f"not in the vector store: {reason}"
        if record.linked_from:
            row["linked_from"] = list(map(without_secrets, record.linked_from))
        yield row


def write_report(folder: Path, summary: Summary, records: Mapping[str, PageRecord]) -> None:
    files = Files.of(folder, summary.site)
    with replacing(files.report_html) as page:
        page.writelines(_page(summary, records))
    with replacing(files.report_json) as report:
        report.write(json.dumps(heading(summary), ensure_ascii=False, indent=1).removesuffix("\n}") + ',\n "urls": [')
        encode = json.JSONEncoder(ensure_ascii=False).encode
        report.writelines(f"{',' if n else ''}\n  {encode(row)}" for n, row in enumerate(rows(summary, records)))
        report.write("\n ]\n}\n")


def has_report_of(folder: Path, summary: Summary) -> bool:
    """Whether the folder has all of that run's files."""
    files = Files.of(folder, summary.site)
    if not all(path.exists() for path in vars(files).values()):
        return False
    with files.report_json.open(encoding="utf-8") as report:
        return f'"run": "{summary.run}"' in report.read(10_000)


def _page(summary: Summary, records: Mapping[str, PageRecord]) -> Iterator[str]:
    from jinja2 import Environment, StrictUndefined

    source = package_files(__package__).joinpath("report.html").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    table, broken = [], []
    for row in rows(summary, records):
        table.append((row["url"], row["outcome"], row["detail"]))
        broken += [row] * ("linked_from" in row)
    changes = [row for outcome in _CHANGES for row in table if row[1] == outcome]
    return template.generate(run=heading(summary), table=table, changes=changes, broken=broken, listed=_LISTED)
