"""The cells that a page's rules enclose."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
from pypdfium2 import PdfMatrix, raw

from sitecrawler.extraction.pdf.sheet import Box

_MIN_LENGTH = 3  # points; anything shorter is the end of a thick rule
_SLACK = 3  # points by which rules may miss each other
_MIN_RULES = 3  # each way, which makes two rows of two cells
# More is a map or a plot, on which finding cells takes minutes.
_MAX_SEGMENTS = 20_000
_MAX_CROSSINGS = 4_000


def page_objects(page: pypdfium2.PdfPage) -> Iterator[tuple[int, object, PdfMatrix]]:
    """Each object's type, handle and form's matrix. `PdfPage.get_objects` would build a wrapper for each."""
    handle, identity = page.raw, PdfMatrix()
    pending = [(raw.FPDFPage_GetObject(handle, index), identity) for index in range(raw.FPDFPage_CountObjects(handle))]
    while pending:
        item, outer = pending.pop()
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = _matrix(item).multiply(outer)
            pending += ((raw.FPDFFormObj_GetObject(item, n), inner) for n in range(raw.FPDFFormObj_CountObjects(item)))
        else:
            yield kind, item, outer


def ruled_grids(page: pypdfium2.PdfPage, as_shown: Callable[..., Box]) -> list[list[Box]]:
    paths = [(item, outer) for kind, item, outer in page_objects(page) if kind == raw.FPDF_PAGEOBJ_PATH]
    if sum(raw.FPDFPath_CountSegments(path) for path, _ in paths) > _MAX_SEGMENTS:
        return []
    boxes = {as_shown(*segment) for path, outer in paths for segment in _rules(path, outer)}
    edges = [_edge(*box) for box in sorted(boxes)]
    rows = {round(edge["top"]) for edge in edges if edge["orientation"] == "h"}
    columns = {round(edge["x0"]) for edge in edges if edge["orientation"] == "v"}
    if min(len(rows), len(columns)) < _MIN_RULES:
        return []

    from pdfplumber import table  # slow to load, and most files have no grid

    edges = table.merge_edges(edges, _SLACK, _SLACK, _SLACK, _SLACK)
    across = sum(edge["orientation"] == "h" for edge in edges)
    if across * (len(edges) - across) > 50 * _MAX_CROSSINGS:
        return []
    crossings = table.edges_to_intersections(edges, _SLACK, _SLACK)
    return table.cells_to_tables(table.intersections_to_cells(crossings)) if len(crossings) <= _MAX_CROSSINGS else []


def _edge(left: float, top: float, right: float, bottom: float) -> dict[str, Any]:
    """As pdfplumber describes a rule."""
    width, height = right - left, bottom - top
    place = {"x0": left, "x1": right, "top": top, "doctop": top, "bottom": bottom, "width": width, "height": height}
    return place | {"object_type": "line", "orientation": "h" if width > height else "v"}


def _matrix(item: object) -> PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)


def _rules(path: object, outer: PdfMatrix) -> list[Box]:
    """A path's level and plumb lines. A path with many curves is a letter or a picture."""
    matrix, x, y = _matrix(path).multiply(outer), ctypes.c_float(), ctypes.c_float()
    rules, curves = [], 0
    x0 = y0 = 0.0
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        curves += kind == raw.FPDF_SEGMENT_BEZIERTO
        if curves > 12:  # three points for each of four round corners
            return []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        x1, y1 = matrix.on_point(x.value, y.value)
        short, long = sorted((abs(x1 - x0), abs(y1 - y0)))
        if kind == raw.FPDF_SEGMENT_LINETO and short < 1 and _MIN_LENGTH <= long < 1e5:
            rules.append((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
        x0, y0 = x1, y1
    return rules
