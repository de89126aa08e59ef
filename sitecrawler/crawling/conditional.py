"""Reads a response in a crawl: from the ledger after a 304, and otherwise afresh, with validators for the next run."""

import hashlib
import json
import time
from dataclasses import replace

from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler import extraction
from sitecrawler.crawling.extractor import Extractor
from sitecrawler.crawling.job import job_of
from sitecrawler.discovery.scope import Scope
from sitecrawler.download.requests import header
from sitecrawler.model.records import PageRecord, PageVersion
from sitecrawler.parser_pool.messages import NEEDS_JAVASCRIPT, ParseResult


class CopyUnusable(Exception):
    """A 304 came, but the ledger's copy cannot stand for the page."""


class ConditionalGet:
    def __init__(self, crawler: Crawler) -> None:
        self._job = job = job_of(crawler)
        options = job.options
        self.extractor = Extractor(
            options, job.environment, crawler.settings, crawler.engine.download_async, job.interrupts
        )
        # Under focus the stored links are the model's picks, which all the content options bear on.
        shaping = (
            job.content if options.focus else [extraction.VERSION, options.keep_links, options.render, options.robots]
        )
        self._recipe = hashlib.sha256(json.dumps(shaping, sort_keys=True).encode()).hexdigest()[:8]

    def reusable(self, known: PageRecord | None, is_start: bool) -> PageVersion | None:
        """The copy in the ledger, if a 304 would prove it right."""
        held = known.snapshot if known else None
        if known and held and (held.etag or held.modified) and held.recipe == self._recipe_for(known.url, is_start):
            return held
        return None

    async def read(self, response: Response, scope: Scope, is_start: bool) -> ParseResult:
        # A 304 need not repeat this header, so it could not show that one was lifted.
        has_directives = "X-Robots-Tag" in response.headers
        if response.status == 304:
            held: PageVersion = response.meta["held"]
            text, links = self._job.run.recall(held.sha256, held.links)
            if has_directives or (held.sha256 and text is None and not held.noindex) or (held.links and not links):
                raise CopyUnusable
            return ParseResult(replace(held, fetched_at=int(time.time())), text or "", links=links)
        reading = await self.extractor.extract(response, scope, footer=is_start)
        # A JavaScript shell stays the same while its content changes.
        if not (has_directives or reading.rendered or reading.snapshot.note == NEEDS_JAVASCRIPT):
            self._keep_validators(reading.snapshot, response, is_start)
        return reading

    def _recipe_for(self, url: str, is_start: bool) -> str:
        scraper = self._job.registry.find(url)
        return self._recipe + (scraper.source_hash if scraper else "") + ("+footer" if is_start else "")

    def _keep_validators(self, snapshot: PageVersion, response: Response, is_start: bool) -> None:
        etag, modified = header(response, "ETag"), header(response, "Last-Modified")
        snapshot.etag = etag if _is_sendable(etag) else None
        # A date counts whole seconds, so one from this very second would hide a further edit within it.
        snapshot.modified = modified if _is_sendable(modified) and modified != header(response, "Date") else None
        snapshot.recipe = self._recipe_for(response.url, is_start)


def _is_sendable(value: str) -> bool:
    return 0 < len(value) <= 300 and value.isascii() and value.isprintable()
