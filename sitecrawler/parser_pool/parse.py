"""Turns a body into what the ledger stores. This runs in a parser process."""

import hashlib
import zlib

from sitecrawler.custom_scrapers.contract import run_scraper
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.discovery import urls
from sitecrawler.discovery.actions import may_be_view
from sitecrawler.discovery.directives import directives
from sitecrawler.discovery.fingerprints import fingerprint, masked, opening, series_fingerprint
from sitecrawler.discovery.folders import version_folders
from sitecrawler.discovery.notices import notice_in
from sitecrawler.discovery.scope import looks_like_file
from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.document import Extracted, Page
from sitecrawler.extraction.formats import Format
from sitecrawler.items import Kind
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import Fingerprints, PageVersion, Provenance, Signs
from sitecrawler.parser_pool.messages import ParseRequest, ParseResult
from sitecrawler.system.sources import short_hash

_MOST_QUOTED = 30  # posts that a digest, such as a member's profile, links to; a manual's index has more


def parse(request: ParseRequest) -> ParseResult:
    body_format = request.format
    page = body_format.extract(request)
    if not body_format.is_file:
        page.links += request.more_links
    may_be_scraped = not body_format.is_file and not request.is_error_page
    scraped = _scraped(request) if may_be_scraped else None
    parsed = scraped or _general(request, body_format, page)
    asked = set() if request.robots is None else directives([*request.robots, *page.robots])
    if "noindex" in asked and not request.noindex:
        asked = set()  # with the nofollow that goes with it, or the pages behind this one would be lost
    parsed.version.noindex = "noindex" in asked
    if "nofollow" in asked:
        parsed.version.nofollow = True
        parsed.candidates = {}
    if not request.text_only:
        _add_provenance(parsed, page, request)
        parsed.version.fingerprints = _fingerprints(parsed, page, request)
        parsed.packed_text = zlib.compress(parsed.text.encode(), 1) if parsed.text else b""
        parsed.set_links(parsed.links, parsed.views)
    return parsed


def _add_provenance(parsed: ParseResult, page: Page, request: ParseRequest) -> None:
    """Measures what the site served, and notes which of the user's rules matched and what they had before them."""
    served = parsed.text if page.served is None else page.served
    spaced = served.encode()
    unspaced = spaced.translate(None, b" \t\r\n")
    rules = []
    scraper = load_registry(request.scrapers).find(request.url) if parsed.version.scraped else None
    if scraper:
        rules.append(f"scraper {scraper.source_hash}")
    else:
        rules += [f"remove {selector}" for selector in page.removed]
        parsed.removed = dict(zip(rules, page.removed.values(), strict=True))
        if page.selected:
            rules.append(f"select {request.select}")
    if parsed.version.is_chosen:
        parsed.served = served
    parsed.version.provenance = Provenance(
        served=hashlib.sha256(unspaced).hexdigest()[:12],
        served_length=len(served) - (len(spaced) - len(unspaced)),
        extracted_length=len(parsed.text),
        rules=tuple(rules),
    )


def _fingerprints(parsed: ParseResult, page: Page, request: ParseRequest) -> Fingerprints:
    title = parsed.version.title
    body = parsed.text.removesuffix(parsed.footer)
    titles = title, request.known_title
    return Fingerprints(
        plain=fingerprint(body),
        series=series_fingerprint(parsed.text, request.url),
        masked=masked(body, titles),
        opening=opening(body, titles),
        notice=notice_in(title, body),
        has_password_field=page.has_password_field,
        is_unclosed=page.is_unclosed,
    )


def _general(request: ParseRequest, body_format: Format, page: Page) -> ParseResult:
    """The result for a page or a file that no custom scraper has read."""
    base = (page.base and urls.resolve(request.url, page.base)) or request.url
    target = urls.resolve(base, page.leads_to) if page.leads_to else None
    if target:
        if_empty = Reason(Code.REDIRECT_STUB, f"it only forwards to {target}")
        parsed = _result_of(page.document, body_format.kind, if_empty)
        parsed.version.leads_to = urls.key(target)
    elif page.needs_javascript:
        parsed = _result_of(page.document, body_format.kind, Reason(Code.NEEDS_JAVASCRIPT, "the page needs JavaScript"))
    else:
        parsed = _result_of(page.document, body_format.kind, Reason(Code.NO_TEXT, body_format.if_empty), page.footer)
    parsed.version.surroundings = tuple(page.surroundings)
    parsed.version.selected = page.selected
    parsed.version.feeds = tuple(urls.resolve_all(base, page.feeds))
    parsed.version.partial = page.partial if parsed.text else None
    parsed.dropped = page.dropped
    parsed.scans = page.scans
    parsed.links = [] if request.text_only else urls.resolve_all(base, page.links)
    if page.scans and page.partial and not parsed.text:
        why = page.partial.message.removeprefix("partial: ")
        is_blank = page.partial.code is Code.PICTURES
        parsed.version.no_text = Reason(Code.NO_TEXT if is_blank else page.partial.code, f"no text layer, and {why}")
    if page.outline is not None and parsed.text:
        parsed.set_outline(page.outline)
    marked = urls.resolve_all(base, page.nofollow_links)
    parsed.views = {link for link in marked if may_be_view(link, request.url) and not looks_like_file(link)}
    if request.focus_tags is not None:
        offered = _candidates(base, {link: page.anchors.get(link, "") for link in page.links})
        parsed.candidates = {link: label for link, label in offered.items() if link not in parsed.views}
    canonical = urls.resolve(base, page.canonical) if page.canonical else None
    if canonical:
        parsed.version.canonical = urls.key(canonical)
    parsed.version.signs = _signs(page, base, request.url, parsed.version.canonical)
    return parsed


def _signs(page: Page, base: str, url: str, canonical: str | None) -> Signs:
    """What may show that the page is needless: only a form, a digest of other pages, or an old version of one."""
    key = urls.key(url)
    named = [urls.key(link) for link in urls.resolve_all(base, page.banner_links)]
    if canonical:
        named.append(canonical)
    newer = next((one for one in named if version_folders(key, one)), None)
    steady = ""
    if page.steady_text is not None:
        steady = short_hash([page.steady_text, page.footer, page.document.title or ""])
    labels = None
    if page.beside_form is not None:
        labels = tuple(short_hash([label])[:8] for label in page.beside_form)
    posts = dict.fromkeys(urls.key(link) for link in urls.resolve_all(base, page.post_links))
    quoted = tuple(one for one in posts if one.partition("?")[0] != key.partition("?")[0])
    is_digest = 1 < len(quoted) <= _MOST_QUOTED
    cards = tuple((short_hash([href])[:8], short_hash([words])[:4]) for href, words in page.cards.items())
    return Signs(page.has_form, labels, page.lists_pages, quoted if is_digest else (), newer, steady, cards)


def _scraped(request: ParseRequest) -> ParseResult | None:
    url = request.url
    scraper = load_registry(request.scrapers).find(url)
    if not scraper:
        return None
    found = run_scraper(scraper, decode(request.body, request.content_type), url, request.focus_tags)
    if not found:
        return None
    if found.html:
        from sitecrawler.extraction.html.selection import convert  # the crawl's own process imports this module too

        found.document.text = convert(found.html, url if request.keep_links else None)
    parsed = _result_of(found.document, "page", Reason(Code.NO_TEXT, "a listing: its scraper gave no content"))
    parsed.version.scraped = True
    parsed.version.infos = found.infos or None
    parsed.version.screenshot = found.screenshot
    parsed.links = urls.resolve_all(url, found.links)
    parsed.candidates = _candidates(url, found.links) if found.links_are_candidates else {}
    parsed.error = "; ".join(found.errors)
    return parsed


def _candidates(base: str, anchors: dict[str, str]) -> dict[str, str]:
    """Each link's URL, with the first text that it has."""
    found: dict[str, str] = {}
    for link, label in anchors.items():
        url = urls.resolve(base, link)
        if url and not found.get(url):
            found[url] = label
    return found


def _result_of(document: Extracted, kind: Kind, if_empty: Reason, footer: str = "") -> ParseResult:
    version = PageVersion(
        kind,
        document.parser,
        title=document.title,
        author=document.author,
        publish_date=document.publish_date,
        language=document.language,
    )
    if footer and document.text:
        footer = f"\n\n{footer}"
        # Only the start page is stored with the site's footer, which must not set it apart from its duplicates.
        version.extracted_sha256 = hashlib.sha256(document.text.encode()).hexdigest()
    text = document.text + footer
    if not text:
        version.no_text = if_empty
        return ParseResult(version)
    version.sha256 = hashlib.sha256(text.encode()).hexdigest()
    version.length = len(text)
    return ParseResult(version, text, footer)
