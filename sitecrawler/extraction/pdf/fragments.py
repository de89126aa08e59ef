"""Making whole lines of the fragments that PDFium gives."""

from dataclasses import replace

from sitecrawler.extraction.pdf.sheet import Line, joined

OUTSIZE = 2.5  # type this many times larger than other type is never on the same line with it


def without_doubles(lines: list[Line]) -> list[Line]:
    """Drops text that is drawn twice for boldness or a shadow. PDFium does so only if the copy comes directly after."""
    kept = []
    places: dict[str, list[Line]] = {}
    for line in lines:
        same, near = places.setdefault(line.text, []), 0.2 * line.size
        if not any(abs(line.left - other.left) < near and abs(line.top - other.top) < near for other in same[-50:]):
            same.append(line)
            kept.append(line)
    return kept


def mended(fragments: list[Line]) -> list[Line]:
    """Rejoins lines that PDFium split, as it often does around a superscript or subscript, or within a table row."""
    lines = fragments[:1]
    for fragment in fragments[1:]:
        if len(fragment.text) < 3 and fragment.text.isdigit() and _attach_mark(fragment, lines):
            continue
        last = lines[-1]
        size = min(last.height, fragment.height)
        overlap = min(last.bottom, fragment.bottom) - max(last.top, fragment.top)
        is_near = overlap > 0.3 * size and -0.5 * size < fragment.left - last.right < size
        small, large = sorted((last, fragment), key=lambda line: line.size)
        if not (last.upright and fragment.upright) or (large.size > OUTSIZE * small.size and len(large.text) > 3):
            lines.append(fragment)
        elif is_near:
            (*before, end), (start, *after) = last.pieces, fragment.pieces
            lines[-1] = _glued(last, fragment)
            lines[-1].parts = [*before, _glued(end, start), *after] if before or after else ()
        elif fragment.left > last.right and abs(fragment.bottom - last.bottom) < 0.1 * size and not last.monospaced:
            lines[-1] = joined([*last.pieces, *fragment.pieces])
        else:
            lines.append(fragment)
    return lines


def _attach_mark(mark: Line, lines: list[Line]) -> bool:
    """Joins a footnote's mark to the piece before it, which may have been drawn much earlier. False if none fits."""
    for index, line in enumerate(lines):
        if mark.size < 0.85 * line.size and line.upright and line.is_level_with(mark):
            for place, piece in enumerate(line.pieces):
                if abs(mark.left - piece.right) < 0.15 * piece.size:
                    lines[index] = joined([*line.pieces[:place], _glued(piece, mark), *line.pieces[place + 1 :]])
                    return True
    return False


def _glued(first: Line, second: Line) -> Line:
    glue = "" if second.text[0] in ".,;:)]" else " "
    if first.text[-1].isdigit() and second.text[0].isdigit() and second.left - first.right < 0.15 * first.size:
        glue = "^" if second.top < first.top + 0.1 * first.size and second.height < 0.85 * first.height else glue
    tall = max(first, second, key=lambda line: line.height)
    return replace(
        joined([first, second]), text=first.text + glue + second.text, top=tall.top, bottom=tall.bottom, parts=()
    )
