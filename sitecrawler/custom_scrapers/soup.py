"""The BeautifulSoup steps that the built-in scrapers share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_BLOCKS = ("p", "div", "section", "li", "tr", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
_BREAK = "\0"


def parse(html: str) -> "BeautifulSoup":
    # Imported here because every crawl loads the registry, and few meet one of its sites.
    from bs4 import BeautifulSoup

    return BeautifulSoup(html, "lxml")


def label(tag: "Tag | None") -> str:
    """A tag's text on one line."""
    return " ".join(tag.get_text().split()) if tag else ""


def paragraphs(tag: "Tag | None") -> str:
    """A tag's text, with a blank line between blocks and code kept as it is."""
    return "\n\n".join(filter(None, _blocks(tag))) if tag else ""


def _blocks(tag: "Tag") -> Iterator[str]:
    for code in tag.select("pre"):
        for line_end in code.select("br, code:not(:last-child)"):
            line_end.insert_after("\n")
        code.string = "```\n" + code.get_text().strip("\n") + "\n```"
    for cell in tag.select("td, th"):
        cell.insert_after(" ")
    for block in tag.find_all([*_BLOCKS, "br"]):
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    for piece in tag.get_text().split(_BREAK):
        yield piece if piece.startswith("```") else " ".join(piece.split())
