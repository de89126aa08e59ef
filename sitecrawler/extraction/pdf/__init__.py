"""PDFs: bytes in, Markdown out. The PDF libraries are imported only when a file needs them."""
