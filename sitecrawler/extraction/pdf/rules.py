"""A quick look at a page's drawings, so that only pages that may hold a table pay for pdfplumber."""

import ctypes
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

_MIN_LENGTH = 8  # points; anything shorter is a tick on an axis or the end of a thick rule
_MIN_RULES = 3  # each way, which makes two rows of two cells
_MAX_SEGMENTS = 20_000  # more is a map or a plot, on which finding cells takes minutes


def page_objects(page: pypdfium2.PdfPage) -> Iterator[tuple[int, object]]:
    """Each object's type and handle, those in forms too. `PdfPage.get_objects` would build a wrapper for each."""
    handle = page.raw
    pending = [raw.FPDFPage_GetObject(handle, index) for index in range(raw.FPDFPage_CountObjects(handle))]
    while pending:
        item = pending.pop()
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            pending += (raw.FPDFFormObj_GetObject(item, index) for index in range(raw.FPDFFormObj_CountObjects(item)))
        else:
            yield kind, item


def has_grid(page: pypdfium2.PdfPage) -> bool:
    paths = [item for kind, item in page_objects(page) if kind == raw.FPDF_PAGEOBJ_PATH]
    if sum(raw.FPDFPath_CountSegments(path) for path in paths) > _MAX_SEGMENTS:
        return False
    rows, columns = set(), set()
    for path in paths:
        for x0, y0, x1, y1 in _straight_segments(path):
            if abs(y1 - y0) < 1 and abs(x1 - x0) >= _MIN_LENGTH:
                rows.add(y0)
            elif abs(x1 - x0) < 1 and abs(y1 - y0) >= _MIN_LENGTH:
                columns.add(x0)
    return _count_apart(rows) >= _MIN_RULES and _count_apart(columns) >= _MIN_RULES


def _count_apart(positions: set[float]) -> int:
    """A rule drawn as a thin rectangle has two long sides, which count once."""
    count, last = 0, float("-inf")
    for position in sorted(positions):
        if position - last > 3:
            count, last = count + 1, position
    return count


def _straight_segments(path: object) -> Iterator[tuple[float, float, float, float]]:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetMatrix(path, matrix)
    previous = (0.0, 0.0)
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = (matrix.a * x.value + matrix.c * y.value + matrix.e, matrix.b * x.value + matrix.d * y.value + matrix.f)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            yield *previous, *point
        previous = point
