"""Web pages: bytes in, Markdown, metadata and links out."""

from sitecrawler.extraction.html.page import extract_page
from sitecrawler.extraction.html.parsing import decode

__all__ = ["decode", "extract_page"]
