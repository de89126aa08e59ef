"""Words such as DRAFT, stamped across a page."""

from statistics import median_low

from sitecrawler.extraction.pdf.sheet import Line


def without_watermark(lines: list[Line]) -> tuple[list[Line], str]:
    """A watermark is far larger than the text, and lies aslant or over it."""
    if len(lines) < 2:
        return lines, ""
    large = 2.5 * median_low(line.size for line in lines)
    stamps = [line for line in lines if line.size > large > 0 and _is_stamped(line, lines)]
    return [line for line in lines if line not in stamps], " ".join(line.text for line in stamps)


def _is_stamped(line: Line, lines: list[Line]) -> bool:
    if not line.upright:
        return min(line.height, line.right - line.left) > 1.8 * line.size
    # The box of large type has room above and below its letters, where a subtitle may lie.
    core = line.left, line.top + 0.3 * line.height, line.right, line.bottom - 0.3 * line.height
    return len(line.text) > 3 and sum(other.is_in(core) for other in lines if other.size < line.size / 2) >= 2
