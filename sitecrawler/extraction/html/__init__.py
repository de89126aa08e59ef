"""Web pages: bytes in, Markdown, metadata and links out."""

from sitecrawler.extraction.html.page import extract_page

__all__ = ["extract_page"]
