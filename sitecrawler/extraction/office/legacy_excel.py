"""Edits an .xls file so that anydoc reads its filtered rows. The records are named as in Microsoft's [MS-XLS]."""

import io
from collections.abc import Iterator
from struct import unpack_from

from sitecrawler.extraction.office import ole
from sitecrawler.model.reasons import Code, Reason

_STREAM = "Workbook"
_EOF, _FONT, _FILE_PASS, _FILTER_MODE, _ROW, _BOF = 0x0A, 0x31, 0x2F, 0x9B, 0x208, 0x809
_ROW_FLAGS, _IS_HIDDEN = 12, 0x20  # an offset in a Row, and its fDyZero
_IS_STRUCK, _SUPERSCRIPT = 0x08, 1

_UNMARKED = Reason(Code.FORMATTING, "partial: it has struck or raised text, which is not marked in an .xls file")


def prepare(body: bytes) -> tuple[bytes, Reason | None]:
    """Also returns what will not be read."""
    if not ole.has_stream(body, _STREAM):
        return body, None
    file, unread = io.BytesIO(body), None
    with ole.edit(file, _STREAM) as (_, stream):
        rows: list[int] = []
        depth, is_filtered = 0, False
        for kind, start in _records(stream):
            if kind == _FILE_PASS:
                break
            if kind == _FONT and _changes_meaning(stream, start):
                unread = _UNMARKED
            elif kind == _FILTER_MODE:
                is_filtered = True
            elif kind == _ROW:
                rows.append(start)
            depth += (kind == _BOF) - (kind == _EOF)  # a chart is nested in its sheet
            if kind == _EOF and not depth:
                for row in rows if is_filtered else ():
                    stream[row + _ROW_FLAGS] &= ~_IS_HIDDEN
                rows, is_filtered = [], False
    return file.getvalue(), unread


def _changes_meaning(stream: bytearray, font: int) -> bool:
    flags, position = unpack_from("<2xH4xH", stream, font)
    return bool(flags & _IS_STRUCK or position == _SUPERSCRIPT)


def _records(stream: bytearray) -> Iterator[tuple[int, int]]:
    """Yields each record's type, and the offset of its content."""
    start = 4
    while start <= len(stream):
        kind, size = unpack_from("<HH", stream, start - 4)
        if start + size > len(stream):
            return
        yield kind, start
        start += size + 4
