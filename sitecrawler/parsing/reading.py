"""Turns a body into what the ledger stores. This runs in a worker process."""

import hashlib
import zlib
from dataclasses import dataclass, field

from sitecrawler.custom_scrapers.contract import run_scraper
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.discovery import urls
from sitecrawler.discovery.directives import directives
from sitecrawler.discovery.traps import skeleton
from sitecrawler.extraction.document import Document, Page
from sitecrawler.extraction.html import decode, extract_page
from sitecrawler.extraction.pdf import extract_pdf, is_pdf
from sitecrawler.state.records import Kind, Snapshot

NEEDS_JAVASCRIPT = "the page needs JavaScript"


@dataclass(slots=True)
class Order:
    body: bytes
    content_type: str
    url: str
    keep_links: bool = False
    footer: bool = False
    robots: list[str] | None = None  # the X-Robots-Tag headers; None ignores robots directives altogether
    scrapers: str | None = None
    focus_tags: list[str] | None = None  # None without focus, and empty where any tag will do
    more_links: list[str] = field(default_factory=list)  # where the page's scripts tried to go


@dataclass(slots=True)
class Reading:
    snapshot: Snapshot
    text: str = ""
    footer: str = ""  # the end of the text
    links: list[str] = field(default_factory=list)
    candidates: dict[str, str] = field(default_factory=dict)  # the links that a model may pick among, with their text
    error: str = ""  # a custom scraper's
    rendered: bool = False
    packed_text: bytes = b""
    packed_links: bytes = b""

    def set_links(self, links: list[str]) -> None:
        joined = "\n".join(links).encode()
        self.links = links
        self.snapshot.links = hashlib.sha256(joined).hexdigest()[:20] if links else ""
        self.packed_links = zlib.compress(joined, 3) if links else b""


def read(order: Order) -> Reading:
    asked = directives(order.robots or ())
    if is_pdf(order.body):
        reading = _of(extract_pdf(order.body), "pdf", "no text layer: a scan needs OCR")
    else:
        focused = order.focus_tags is not None
        page = extract_page(
            order.body, order.content_type, order.url, keep_links=order.keep_links, footer=order.footer, anchors=focused
        )
        page.links += order.more_links
        if order.robots is not None:
            asked |= directives(page.robots)
        reading = _scraped(order) or _general(order, page)
    reading.snapshot.noindex = "noindex" in asked
    if "nofollow" in asked:
        reading.links, reading.candidates = [], {}
    reading.set_links(reading.links)
    return reading


def _general(order: Order, page: Page) -> Reading:
    if page.needs_javascript:
        reading = _of(page.document, "page", NEEDS_JAVASCRIPT)
    else:
        reading = _of(page.document, "page", "the page has no text", page.footer)
    base = (page.base and urls.resolve(order.url, page.base)) or order.url
    reading.links = urls.resolve_all(base, page.links)
    if order.focus_tags is not None:
        reading.candidates = _candidates(base, {link: page.anchors.get(link, "") for link in page.links})
    if page.canonical and (canonical := urls.resolve(base, page.canonical)):
        reading.snapshot.canonical = urls.key(canonical)
    return reading


def _scraped(order: Order) -> Reading | None:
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


def _of(document: Document, kind: Kind, if_empty: str, footer: str = "") -> Reading:
    snapshot = Snapshot(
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
    snapshot.skeleton = skeleton(document.text)
    if not text:
        snapshot.note = if_empty
        return Reading(snapshot)
    data = text.encode()
    snapshot.sha256, snapshot.length = hashlib.sha256(data).hexdigest(), len(text)
    return Reading(snapshot, text, footer, packed_text=zlib.compress(data, 1))
