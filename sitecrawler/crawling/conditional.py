"""Conditional GET: sends the validators of the ledger's copy of a page, and gives that copy when the answer is 304.

The validators are the ETag and Last-Modified that the copy came with. A page is fetched *whole* if none are sent.
"""

import hashlib
import json
import time
import zlib
from dataclasses import replace
from typing import Any

from scrapy.http import Response

from sitecrawler.config.tesseract import installed_languages
from sitecrawler.custom_scrapers.registry import Registry
from sitecrawler.download.requests import header
from sitecrawler.extraction import formats
from sitecrawler.items import Kind
from sitecrawler.model.records import PageRecord, PageVersion, Validators
from sitecrawler.parser_pool.messages import ParseResult
from sitecrawler.state.run import Run
from sitecrawler.system.batcher import Batcher
from sitecrawler.system.sources import short_hash

# The options that affect how one response is read. If one changes, a 304 no longer proves the stored text right.
_READING = (
    "keep_links",
    "select",
    "remove",
    "render",
    "robots",
    "noindex",
    "follow_only",
    "store_only",
    "ocr",
    "ocr_languages",
    "components",
    "spider_arguments",
    "request_settings",
)
_GATHERING = 0.002  # seconds for which requests for copies are gathered, to ask Redis for them in one call


def reading_hash(content: dict[str, Any]) -> str:
    """A hash of the options, components and settings among a job's `content` that affect how one page is read."""
    # With focus, the stored links are the model's picks, and any of the content options can change those.
    names = content.keys() - {"login", "spot_check", "require"} if content["focus"] else _READING
    return short_hash([json.dumps({name: content[name] for name in names}, sort_keys=True)])[:8]


class ConditionalGet:
    def __init__(self, run: Run, registry: Registry, content: dict[str, Any], enabled: bool) -> None:
        self._run = run
        self._registry = registry
        self._copies = Batcher(run.recall, _GATHERING)
        self._enabled = enabled and not run.options.force
        self._reading = reading_hash(content)

    def held(self, known: PageRecord | None, is_start: bool) -> PageVersion | None:
        """The copy in the ledger, if a 304 would prove it right."""
        if not self._enabled or not known or not known.version:
            return None
        copy = known.version
        if copy.provenance.login != self._run.login_for(known.url):
            return None
        can_be_validated = copy.validators and not _is_due_whole(known.url, copy)
        if not can_be_validated and not self.is_recent(known, copy):
            return None
        return copy if self._is_read_alike(known.url, copy, is_start) else None

    async def same_file(self, records: list[PageRecord], source: str, is_start: bool) -> ParseResult | None:
        """The ledger's copy of a file whose bytes are as they were. Reading it again could take minutes of OCR."""
        if self._run.options.force:
            return None
        for record in records:
            copy = record.version
            if not copy or copy.provenance.served != source or copy.edited_by:
                continue
            if self._is_read_alike(record.url, copy, is_start):
                now = int(time.time())
                return await self._recalled(replace(copy, fetched_at=now, whole_at=now, validators=None))
        return None

    async def same_but_for_clocks(self, known: PageRecord | None, parsed: ParseResult) -> ParseResult | None:
        """The ledger's copy of a page in which only ages, counters and the like have moved, with today's links."""
        if self._run.options.force or not known or not known.version:
            return None
        copy, new = known.version, parsed.version
        if not _differs_only_in_clocks(copy, new):
            return None
        copy = replace(copy, validators=new.validators, fetched_at=new.fetched_at, whole_at=new.whole_at)
        if recalled := await self._recalled(copy):
            recalled.set_links(parsed.links, parsed.views)
            recalled.footer, recalled.candidates = parsed.footer, parsed.candidates
        return recalled

    def is_recent(self, known: PageRecord | None, copy: PageVersion) -> bool:
        """Whether `max_age` lets the copy stand without a request, in a run that only mends the last one's failures."""
        if known is None or known.version is not copy:
            return False
        if known.outcome == "kept" or copy.edited_by:
            return False
        return copy.fetched_at >= self._run.reuse_since

    async def recall(self, response: Response) -> ParseResult | None:
        """The copy that a 304 stands for. None if it cannot be used, and the page must be fetched whole."""
        if "X-Robots-Tag" in response.headers:
            return None
        held: PageVersion = response.meta["held"]
        fetched_at = held.fetched_at if response.meta.get("is_recent") else int(time.time())
        return await self._recalled(replace(held, fetched_at=fetched_at))

    def note_reading(self, parsed: ParseResult, response: Response, source: str, is_start: bool) -> None:
        """Adds to a fresh version how it was read, and its validators. `source` is a file's `source_hash`."""
        version = parsed.version
        languages = version.provenance.ocr_languages
        has_unread_scans = parsed.scans and (version.partial or version.no_text)
        if has_unread_scans:
            languages = "+".join(installed_languages())
        version.provenance = replace(
            version.provenance,
            served=source or version.provenance.served,
            recipe=self._recipe_for(response.url, version.kind, is_start),
            login=self._run.login_for(response.url),
            ocr_languages=languages,
        )
        # A JavaScript shell stays the same while its content changes.
        if not (version.rendered or version.needs_browser):
            version.validators = _validators_of(response)

    async def _recalled(self, copy: PageVersion) -> ParseResult | None:
        copy = copy.with_boilerplate()
        text, links = await self._copies.ask(copy)
        has_lost_its_text = copy.sha256 and text is None and not copy.noindex
        has_lost_its_links = copy.links and not links
        if has_lost_its_text or has_lost_its_links:
            return None
        return ParseResult(copy, text or "", links=links)

    def _is_read_alike(self, url: str, copy: PageVersion, is_start: bool) -> bool:
        """Whether the code and options are those that gave `copy`, and no OCR language has been added since."""
        languages = copy.provenance.ocr_languages
        if languages is not None and set(installed_languages()) - set(languages.split("+")):
            return False
        return copy.provenance.recipe == self._recipe_for(url, copy.kind, is_start)

    def _recipe_for(self, url: str, kind: Kind, is_start: bool) -> str:
        """Stands for the code, options and settings that read this URL."""
        recipe = self._reading + formats.versions(kind)
        if scraper := self._registry.find(url):
            recipe += scraper.source_hash
        if is_start:
            recipe += "+footer"  # only the start page is stored with the site's footer
        return recipe


def _differs_only_in_clocks(copy: PageVersion, new: PageVersion) -> bool:
    """`signs.steady` is the hash of a text without its ages and counters. It is empty if the text has none."""
    if not new.signs.steady or replace(copy.signs, cards=new.signs.cards) != new.signs:
        return False
    said_before = dict(copy.signs.cards)
    if any(said_before.get(target, words) != words for target, words in new.signs.cards):
        return False
    if copy.edited_by or not copy.sha256:
        return False
    return copy.text_key != new.text_key and _how_read(copy) == _how_read(new)


def _how_read(page: PageVersion) -> tuple[object, ...]:
    made = page.provenance
    return made.recipe, made.login, made.rules, page.noindex, page.nofollow, page.partial, page.canonical, page.infos


def source_hash(response: Response) -> str:
    """A hash of a file's bytes, and of the headers that affect how it is read."""
    digest = hashlib.sha256(response.body)
    digest.update(repr([response.headers.getlist(name) for name in ("Content-Type", "X-Robots-Tag")]).encode())
    return digest.hexdigest()[:32]


def _validators_of(response: Response) -> Validators | None:
    # A 304 need not repeat X-Robots-Tag, so it could not show that one was lifted.
    if "X-Robots-Tag" in response.headers:
        return None
    etag = _sendable(header(response, "ETag"))
    modified = _sendable(header(response, "Last-Modified"))
    # A date counts whole seconds, so one from this very second would hide a further edit within it.
    if modified == header(response, "Date"):
        modified = None
    return Validators(etag, modified) if etag or modified else None


def _is_due_whole(url: str, copy: PageVersion) -> bool:
    """A server may answer 304 for a page that has changed. Each URL has its own interval, which spreads the cost."""
    days = 15 + zlib.crc32(url.encode()) % 14
    return time.time() - copy.whole_at > days * 86400


def _sendable(value: str) -> str | None:
    is_plain = value.isascii() and value.isprintable()
    return value if is_plain and 0 < len(value) <= 300 else None
