"""Turns a body into what the ledger stores. This runs in a worker process."""

import hashlib
import zlib

from sitecrawler.custom_scrapers.contract import run_scraper
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.discovery import urls
from sitecrawler.discovery.directives import directives
from sitecrawler.discovery.fingerprints import shape, skeleton
from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.document import Extracted, Page
from sitecrawler.extraction.html import extract_page
from sitecrawler.extraction.pdf import extract_pdf, is_pdf
from sitecrawler.model.records import Kind, PageVersion
from sitecrawler.parser_pool.messages import NEEDS_JAVASCRIPT, ParseRequest, ParseResult


def read(order: ParseRequest) -> ParseResult:
    asked = directives(order.robots or ())
    if is_pdf(order.body):
        reading = _of(extract_pdf(order.body), "pdf", "no text layer: a scan needs OCR")
    else:
        focused = order.focus_tags is not None
        page = extract_page(
            order.body,
            order.content_type,
            order.url,
            keep_links=order.keep_links,
            footer=order.footer,
            anchors=focused,
            rendered=order.rendered,
        )
        page.links += order.more_links
        if order.robots is not None:
            asked |= directives(page.robots)
        reading = _scraped(order) or _general(order, page)
    reading.snapshot.noindex = "noindex" in asked
    if "nofollow" in asked:
        reading.snapshot.nofollow, reading.candidates = True, {}
    if not order.text_only:
        reading.snapshot.skeleton = skeleton(reading.text.removesuffix(reading.footer))
        reading.snapshot.shape = shape(reading.text, order.url)
        reading.packed_text = zlib.compress(reading.text.encode(), 1) if reading.text else b""
        reading.set_links(reading.links)
    return reading


def _general(order: ParseRequest, page: Page) -> ParseResult:
    if page.needs_javascript:
        reading = _of(page.document, "page", NEEDS_JAVASCRIPT)
    else:
        reading = _of(page.document, "page", "the page has no text", page.footer)
    base = (page.base and urls.resolve(order.url, page.base)) or order.url
    reading.links = [] if order.text_only else urls.resolve_all(base, page.links)
    reading.snapshot.has_routes = any(
        link.startswith(("#/", "#!", "/#/", "/#!")) and link.strip("#!/") for link in page.links
    )
    if order.focus_tags is not None:
        reading.candidates = _candidates(base, {link: page.anchors.get(link, "") for link in page.links})
    if page.canonical and (canonical := urls.resolve(base, page.canonical)):
        reading.snapshot.canonical = urls.key(canonical)
    return reading


def _scraped(order: ParseRequest) -> ParseResult | None:
    scraper = load_registry(order.scrapers).find(order.url)
    found = scraper and run_scraper(scraper, decode(order.body, order.content_type), order.url, order.focus_tags)
    if not found:
        return None
    reading = _of(found.document, "page", "a listing: its scraper gave no content")
    reading.snapshot.scraped = True
    reading.snapshot.infos = found.infos or None
    reading.snapshot.screenshot = found.screenshot
    reading.links = urls.resolve_all(order.url, found.links)
    reading.candidates = _candidates(order.url, found.links) if found.links_are_candidates else {}
    reading.error = "; ".join(found.errors)
    return reading


def _candidates(base: str, anchors: dict[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for link, label in anchors.items():
        if (url := urls.resolve(base, link)) and not found.get(url):
            found[url] = label
    return found


def _of(document: Extracted, kind: Kind, if_empty: str, footer: str = "") -> ParseResult:
    snapshot = PageVersion(
        kind,
        document.parser,
        title=document.title,
        author=document.author,
        publish_date=document.publish_date,
        language=document.language,
    )
    if footer and document.text:
        footer = f"\n\n{footer}"
        snapshot.body_sha256 = hashlib.sha256(document.text.encode()).hexdigest()
    text = document.text + footer
    if not text:
        snapshot.note = if_empty
        return ParseResult(snapshot)
    snapshot.sha256, snapshot.length = hashlib.sha256(text.encode()).hexdigest(), len(text)
    return ParseResult(snapshot, text, footer)
