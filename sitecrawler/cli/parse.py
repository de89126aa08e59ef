"""`sitecrawler parse`."""

import asyncio
import json
import re
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.discovery.scope import NOT_A_PAGE
from sitecrawler.errors import OptionError
from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.pdf import is_pdf
from sitecrawler.extraction.sniffing import SNIFF, is_page
from sitecrawler.items import Document
from sitecrawler.model.records import PageRecord, PageVersion
from sitecrawler.parser_pool.messages import ParseRequest, ParseResult
from sitecrawler.parser_pool.pool import ParserBroke, Pool
from sitecrawler.system.terminal import escape_controls, say

_NO_URL = "https://file.invalid/"
_TYPES = {".xhtml": "application/xhtml+xml", ".txt": "text/plain", ".md": "text/markdown", ".markdown": "text/markdown"}
_AT_ONCE = 4


def parse_all(sources: Sequence[str], url: str | None, given: dict[str, bool], as_json: bool) -> bool:
    """Prints each source's record, in order. True if all could be read."""
    options, environment = Options.parse({"url": url or _NO_URL, **given}), Environment.read()
    load_registry(environment.scrapers)

    async def run() -> bool:
        pool, waiting, all_read = Pool(), deque[asyncio.Task[dict[str, Any]]](), True
        try:
            for number, source in enumerate(sources, 1):
                waiting.append(asyncio.create_task(_record(source, options, environment, pool, as_json)))
                while len(waiting) >= (_AT_ONCE if number < len(sources) else 1):
                    record = await waiting.popleft()
                    all_read &= not record["error"]
                    _print(record, as_json, titled=len(sources) > 1)
        finally:
            # As when the output is closed early. Cancelling a worker's start would hang.
            await asyncio.gather(*waiting, return_exceptions=True)
            await pool.close()
        return all_read

    return asyncio.run(run())


async def _record(source: str, options: Options, environment: Environment, pool: Pool, as_json: bool) -> dict[str, Any]:
    url = source if options.url == _NO_URL else options.start_url
    try:
        if re.match(r"https?://", source, re.IGNORECASE):
            from sitecrawler.crawling.single import read_url

            url, reading = await read_url(Options.parse({**options.model_dump(), "url": source}), environment)
        else:
            reading = await pool.read(replace(_order(Path(source), options, environment), text_only=as_json))
    except (Unreadable, ParserBroke, OptionError) as error:
        reading = ParseResult(PageVersion(), error=str(error).rstrip("."))
    snapshot = reading.snapshot
    record = Document.of(
        PageRecord(url, "added", snapshot=snapshot, first_seen=int(time.time())), reading.text
    ).record()
    # As JSON it is the dump's record, to which a scraper adds its third part.
    if snapshot.scraped or not as_json:
        record["links"] = [link.replace(_NO_URL, "/") for link in reading.links]
    return record | {"detail": reading.error or snapshot.note or None, "error": bool(reading.error)}


def _order(path: Path, options: Options, environment: Environment) -> ParseRequest:
    try:
        with path.open("rb") as file:
            body = file.read(SNIFF)
            limit = options.max_size if is_pdf(body) else options.max_page_size
            body += file.read(limit + 1 - len(body))
    except OSError as error:
        raise Unreadable(f"cannot read it: {error.strerror}. A URL begins with http:// or https://") from None
    content_type = _TYPES.get(path.suffix.lower(), "text/html" if path.suffix.lower().endswith(("htm", "html")) else "")
    if len(body) > limit:
        raise Unreadable(f"max_size: larger than {limit:,} bytes")
    if not is_pdf(body) and not is_page(content_type or "text/plain", body[:SNIFF]):
        raise Unreadable(NOT_A_PAGE)
    return ParseRequest(body, content_type, options.start_url, options.keep_links, scrapers=environment.scrapers)


def _print(record: dict[str, Any], as_json: bool, titled: bool) -> None:
    if record["error"]:
        say(f"Error: {record['url']}: {record['detail']}.")
    if as_json:
        print(json.dumps(record), flush=True)
    elif record["parser"]:
        names = ["url"] * titled + ["parser", "title", "author", "publish_date", "language", "screenshot", "detail"]
        lines = [f"{name + ':':14}{record[name]}" for name in names if record.get(name)]
        lines += [
            "",
            record["text"],
            "",
            f"links ({len(record['links'])}):",
            *(f"  {link}" for link in record["links"]),
        ]
        lines += [
            f"infos ({len(record['infos'])}):",
            *(f"  {info['tag']}: {info['content']}" for info in record["infos"]),
        ]
        print(escape_controls("\n".join(lines)) + "\n" * titled, flush=True)
