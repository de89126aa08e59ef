"""The order in which a page is taken apart."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from turbohtml import Element

from sitecrawler.discovery import urls
from sitecrawler.extraction.decoding import encoding_and_text
from sitecrawler.extraction.document import Extracted, Page
from sitecrawler.extraction.html import links
from sitecrawler.extraction.html.boilerplate import clear_boilerplate
from sitecrawler.extraction.html.content import trim_busy
from sitecrawler.extraction.html.footer import close_footer, without_link_lists
from sitecrawler.extraction.html.markdown import to_markdown
from sitecrawler.extraction.html.measures import is_longer
from sitecrawler.extraction.html.menus import restore_listings
from sitecrawler.extraction.html.metadata import Statements
from sitecrawler.extraction.html.outline import find_outline
from sitecrawler.extraction.html.parsing import parse
from sitecrawler.extraction.html.plain import is_plain, trim_plain
from sitecrawler.extraction.html.queries import encode_queries
from sitecrawler.extraction.html.scripts import Scripts, find_script_forward
from sitecrawler.extraction.html.selection import convert, remove_matches, selected_html
from sitecrawler.extraction.html.served import served_text
from sitecrawler.extraction.html.structure import restore_structure
from sitecrawler.extraction.html.surroundings import Surroundings
from sitecrawler.extraction.html.values import spell_values
from sitecrawler.extraction.language import guess_language

_LONGEST_STUB = 250  # letters
_DOWNLOAD = re.compile(r"\.(?!s?html?$|php$|aspx?$|jsp$|cfm$)[a-z]\w{1,4}$", re.IGNORECASE)


def extract_page(
    body: bytes,
    content_type: str,
    url: str,
    *,
    keep_links: bool = False,
    footer: bool = False,
    anchors: bool = False,
    surroundings: bool = False,
    rendered: bool = False,
    served: tuple[bytes, str] | None = None,
    select: str | None = None,
    remove: str | None = None,
) -> Page:
    """The main content of a page as Markdown, with its metadata and links.

    `rendered` says that its scripts have run, or never will, so a nearly empty page is not waiting for them.
    `served` is the body and content type that it had before they ran.
    `select` and `remove` are CSS selectors, which are matched against the page as it came.
    """
    encoding, markup = encoding_and_text(body, content_type)
    tree = parse(markup, content_type.partition(";")[0].strip().lower())
    encode_queries(tree, encoding_and_text(*served)[0] if served else encoding)
    page = Page(
        Extracted("", "html"),
        links=links.find_links(tree),
        nofollow_links=links.find_nofollow(tree),
        anchors=links.find_anchors(tree) if anchors else {},
        base=links.find_base(tree),
        canonical=links.find_canonical(tree),
        robots=links.find_robots(tree),
        served=served_text(tree),
        has_password_field=tree.select_one("input[type=password i]") is not None,
    )
    statements, forward = Statements(tree), links.find_forward(tree)
    base = _base(url, page) if keep_links else None
    if remove:
        page.removed = remove_matches(tree, remove)
    chosen = convert(selected_html(tree, select), base) if select else ""
    page.selected = bool(chosen) if select else None
    outline = find_outline(tree.select_one("body") or Element("body")) if chosen and surroundings else None
    root = tree.select_one("body") or Element("body")
    scripts = Scripts(tree, root, rendered=rendered)
    page.links = scripts.sort_routes(page.links, url, served)
    descriptions = links.find_api_descriptions(tree, scripts.code) if scripts.elements else []
    page.links += [link for link in descriptions if link not in page.links]
    page.partial = scripts.more_to_come(markup, select if chosen else None)
    close_footer(tree, markup)
    restore_structure(tree)
    spell_values(tree)
    footers, menus = clear_boilerplate(root, scripted=bool(scripts.elements))
    page.document = statements.describe()
    is_short = bool(forward or scripts.code) and not is_longer(root, _LONGEST_STUB)
    if is_short and (forward := forward or find_script_forward(scripts.code)) and _is_elsewhere(forward, url, page):
        page.leads_to, page.selected = forward, None
        page.links += [] if forward in page.links else [forward]
        return page
    if descriptions and not is_longer(root, _LONGEST_STUB):
        page.leads_to, page.selected = descriptions[0], None
        return page
    if scripts.hide_the_page(is_short=is_short):
        page.needs_javascript, page.selected = True, None
        return page
    if is_short:
        page.partial = page.partial or scripts.possible_forward()
    if chosen:
        page.document.text, page.outline = chosen, outline
        page.document.language = page.document.language or guess_language(chosen)
        return page
    page.needs_javascript = scripts.fill_a_shell(had_menus=bool(menus))
    if not page.needs_javascript:
        page.partial = page.partial or scripts.body_in_json()
        restore_listings(root, menus)
        if is_plain(root):
            trim_plain(root, menus)
        else:
            trim_busy(root)
        marks = Surroundings(root, page.document.title, url) if surroundings else None
        text = to_markdown(root, base)
        page.document.text, page.surroundings = marks.locate(text) if marks else (text, [])
        page.outline = find_outline(root) if surroundings else None
        page.document.language = page.document.language or guess_language(page.document.text)
        page.needs_javascript = not text and bool(page.partial and page.partial.code.needs_browser)
    if footer:
        page.footer = to_markdown(without_link_lists(footers), base)
    return page


def _is_elsewhere(target: str, url: str, page: Page) -> bool:
    """A page may refresh itself, or start the download that it describes."""
    if not (end := urls.resolve(_base(url, page), target)):
        return False
    return urls.key(end.partition("#")[0]) != urls.key(url.partition("#")[0]) and not _DOWNLOAD.search(
        urls.split(end)[2]
    )


def _base(url: str, page: Page) -> str:
    with suppress(ValueError):  # browsers ignore a base that is no URL
        return urljoin(url, page.base or "")
    return url
