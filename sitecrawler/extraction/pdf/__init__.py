"""PDFs: bytes in, Markdown out. The PDF libraries are imported only when a file needs them."""

from sitecrawler.extraction.pdf.extract import extract_pdf
from sitecrawler.extraction.pdf.signature import is_pdf

__all__ = ["extract_pdf", "is_pdf"]
