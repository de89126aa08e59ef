"""Reading with PyPDF2, the last resort."""

from io import BytesIO

import PyPDF2
from PyPDF2.generic import ArrayObject, NameObject, StreamObject

from sitecrawler.extraction.pdf.sheet import Line, Sheet


class _Rationed(BytesIO):
    """Ends the loops in which PyPDF2 reads one spot for ever, as it does in an array that is never closed."""

    def __init__(self, body: bytes) -> None:
        super().__init__(body)
        self._reads_left = 100_000 + 10 * len(body)

    def read(self, size: int | None = -1) -> bytes:
        self._reads_left -= 1
        if self._reads_left < 0:
            raise OSError("PyPDF2 is reading in circles")
        return super().read(size)


class PyPDF2Reader:
    def __init__(self, body: bytes) -> None:
        self._pdf = PyPDF2.PdfReader(_Rationed(body))
        self._pages = list(self._pdf.pages)

    def __len__(self) -> int:
        return len(self._pages)

    def info(self) -> dict[str, object]:
        entries = {**(self._pdf.metadata or {}), "/Lang": self._pdf.trailer["/Root"].get("/Lang")}  # type: ignore[attr-defined]
        return {key.lstrip("/"): value.get_object() for key, value in entries.items() if value is not None}

    def read(self, index: int) -> Sheet:
        page = self._pages[index]
        if "/Contents" in page and isinstance(page["/Contents"], StreamObject):
            # It never returns from a stream that ends in a comment (CVE-2023-36464), but adds a newline to a list's.
            page[NameObject("/Contents")] = ArrayObject([page["/Contents"]])
        # It gives no positions. Evenly spaced lines have no margin, so none is taken for a header.
        texts = [text.strip() for text in page.extract_text().split("\n")]
        lines = [Line(text, 0, row, len(text), row + 1) for row, text in enumerate(texts) if text]
        return Sheet("PyPDF2", lines, len(texts))
