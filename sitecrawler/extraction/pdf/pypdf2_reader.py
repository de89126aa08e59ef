"""Reading with PyPDF2, the last resort."""

from io import BytesIO

import PyPDF2

from sitecrawler.extraction.pdf.sheet import Line, Sheet


class PyPDF2Reader:
    def __init__(self, body: bytes) -> None:
        self._pdf = PyPDF2.PdfReader(BytesIO(body))
        self._pages = list(self._pdf.pages)

    def __len__(self) -> int:
        return len(self._pages)

    def info(self) -> dict[str, object]:
        entries = {**(self._pdf.metadata or {}), "/Lang": self._pdf.trailer["/Root"].get("/Lang")}  # type: ignore[attr-defined]
        return {key.lstrip("/"): value.get_object() for key, value in entries.items() if value is not None}

    def read(self, index: int) -> Sheet:
        # It gives no positions. Evenly spaced lines have no margin, so none is taken for a header.
        texts = [text.strip() for text in self._pages[index].extract_text().split("\n")]
        lines = [Line(text, 0, row, len(text), row + 1) for row, text in enumerate(texts) if text]
        return Sheet("PyPDF2", lines, len(texts))
