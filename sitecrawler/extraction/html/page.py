"""The order in which a page is taken apart."""

from urllib.parse import urljoin

from sitecrawler.extraction.document import Document, Page
from sitecrawler.extraction.html import links
from sitecrawler.extraction.html.markdown import to_markdown
from sitecrawler.extraction.html.parsing import decode, parse
from sitecrawler.extraction.html.tables import flatten_layout_tables


def extract_page(
    body: bytes, content_type: str, url: str, *, keep_links: bool = False, footer: bool = False, anchors: bool = False
) -> Page:
    """The main content of a page as Markdown, with its metadata and links."""
    markup = decode(body, content_type)
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type in ("text/plain", "text/markdown"):
        return Page(Document(markup.replace("\r\n", "\n").strip(), "text"))
    tree = parse(markup, media_type)
    title = tree.select_one("h1") or tree.select_one("title")
    page = Page(
        Document("", "html", title=title.text.strip() if title else None),
        links=links.find_links(tree),
        anchors=links.find_anchors(tree) if anchors else {},
        base=links.find_base(tree),
        canonical=links.find_canonical(tree),
        robots=links.find_robots(tree),
    )
    if root := tree.select_one("body"):
        scripted = bool(tree.select_one("script"))
        root.remove("script, style, svg, nav, [id*=cookie]")
        flatten_layout_tables(root)
        if site_footer := root.select_one("body > footer"):
            site_footer.extract()
            page.footer = to_markdown(site_footer, None) if footer else ""
        base = urljoin(url, page.base or "") if keep_links else None
        page.document.text = to_markdown(root.select_one("main, [role=main]") or root, base)
        page.needs_javascript = scripted and not page.document.text
    return page
