"""The order in which a page is taken apart."""

from contextlib import suppress
from urllib.parse import urljoin

from turbohtml import Element

from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.document import Extracted, Page
from sitecrawler.extraction.html import links
from sitecrawler.extraction.html.boilerplate import clear_boilerplate
from sitecrawler.extraction.html.content import trim_busy
from sitecrawler.extraction.html.footer import close_footer, without_link_lists
from sitecrawler.extraction.html.markdown import to_markdown
from sitecrawler.extraction.html.menus import restore_listings
from sitecrawler.extraction.html.metadata import Statements
from sitecrawler.extraction.html.parsing import parse
from sitecrawler.extraction.html.plain import is_plain, trim_plain
from sitecrawler.extraction.html.shell import is_likely_shell, is_shell
from sitecrawler.extraction.html.structure import restore_structure
from sitecrawler.extraction.html.values import spell_values


def extract_page(
    body: bytes,
    content_type: str,
    url: str,
    *,
    keep_links: bool = False,
    footer: bool = False,
    anchors: bool = False,
    rendered: bool = False,
) -> Page:
    """The main content of a page as Markdown, with its metadata and links.

    `rendered` says that its scripts have run, or never will, so that a line of text is all there is to have.
    """
    markup = decode(body, content_type)
    tree = parse(markup, content_type.partition(";")[0].strip().lower())
    page = Page(
        Extracted("", "html"),
        links=links.find_links(tree),
        anchors=links.find_anchors(tree) if anchors else {},
        base=links.find_base(tree),
        canonical=links.find_canonical(tree),
        robots=links.find_robots(tree),
    )
    statements = Statements(tree)
    scripts = [] if tree.select_one("frameset") else tree.select("script:not([type*=json], [type^='math/'])")
    root = tree.select_one("body") or Element("body")
    close_footer(tree, markup)
    restore_structure(tree)
    spell_values(tree)
    footers, menus = clear_boilerplate(root, scripted=bool(scripts))
    page.document = statements.describe()
    page.needs_javascript = bool(scripts) and (
        is_shell(root, had_menus=bool(menus)) or (not rendered and is_likely_shell(root, scripts))
    )
    base = _base(url, page) if keep_links else None
    if not page.needs_javascript:
        restore_listings(root, menus)
        if is_plain(root):
            trim_plain(root, menus)
        else:
            trim_busy(root)
        page.document.text = to_markdown(root, base)
    if footer:
        page.footer = to_markdown(without_link_lists(footers), base)
    return page


def _base(url: str, page: Page) -> str:
    with suppress(ValueError):  # browsers ignore a base that is no URL
        return urljoin(url, page.base or "")
    return url
