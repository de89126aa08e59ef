"""Write a chosen part of a page as Markdown."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from turbohtml import Element, Markdown, Text

from sitecrawler.extraction.html.code import normalise_code
from sitecrawler.extraction.html.tables import repeat_spanned_cells

# The text is read by models and searched as it stands, so nothing is escaped.
_WITH_LINKS = Markdown(
    inline=Markdown.Inline(sup="^"),
    tables=Markdown.Tables(cell_blocks="text"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)
_WITHOUT_LINKS = replace(_WITH_LINKS, links=Markdown.Links(ignore=True), images=Markdown.Images(mode="ignore"))
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def to_markdown(root: Element, base: str | None) -> str:
    """Link and image targets are kept, and made absolute, where a `base` URL is given. Changes the tree."""
    normalise_code(root)
    repeat_spanned_cells(root)
    _mark_definitions(root)
    _part_neighbours(root)
    for element in list(root.iter_elements((*_HEADINGS, "li"))):
        if not element.text.strip() and not (base is not None and element.select_one("img")):
            element.extract()
    if base is not None:
        _resolve(root, base)
    return root.to_markdown(_WITHOUT_LINKS if base is None else _WITH_LINKS).replace("\xad", "").strip()


def _mark_definitions(root: Element) -> None:
    """A colon ties a definition to the term above it, as in Pandoc and Markdown Extra."""
    for definition in list(root.iter_elements("dd")):
        for node in definition:
            if isinstance(node, Element):
                if node.tag == "p" and node.text.strip():
                    node.insert(0, Text(": "))
                elif node.tag in ("a", "b", "code", "em", "i", "span", "strong"):
                    definition.insert(0, Text(": "))
                break
            if isinstance(node, Text) and node.data.strip():
                node.data = ": " + node.data
                break


def _part_neighbours(root: Element) -> None:
    """Style sheets set these apart, and without one their words would run together."""
    for element in list(root.iter_elements(("button", "label", "option", "time", "center", "address"))):
        if element.tag in ("center", "address"):
            element.tag = "div"
        elif isinstance(element.next_sibling, Element):
            element.insert_after(Text(" "))


def _resolve(root: Element, base: str) -> None:
    for element in list(root.iter_elements(("a", "img"))):
        name = "href" if element.tag == "a" else "src"
        target = (element.attr(name) or "").strip()
        element.attrs.pop(name, None)
        if target and not target.lower().startswith(("javascript:", "data:")):
            with suppress(ValueError):  # a target that is no URL leaves its text
                element.attrs[name] = urljoin(base, target)
        if name == "src" and name not in element.attrs:
            element.extract()
