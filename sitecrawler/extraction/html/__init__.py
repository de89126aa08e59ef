"""Web pages: bytes in, Markdown, metadata and links out. pipeline.py lists the steps."""

from typing import Any

from sitecrawler.extraction.document import Page, PageInput
from sitecrawler.extraction.html.pipeline import read_html

__all__ = ["extract_page", "read_html"]


def extract_page(body: bytes, content_type: str, url: str, **wishes: Any) -> Page:
    """`wishes` are the further fields of `PageInput`."""
    return read_html(PageInput(body, content_type, url, **wishes))
