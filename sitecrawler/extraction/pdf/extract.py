"""Choosing, page by page, the library whose text is kept."""

from collections import Counter
from dataclasses import replace

from sitecrawler.extraction.document import Extracted, Unreadable
from sitecrawler.extraction.pdf.bidi import has_right_to_left
from sitecrawler.extraction.pdf.characters import clean
from sitecrawler.extraction.pdf.libraries import Libraries, open_libraries
from sitecrawler.extraction.pdf.markdown import to_markdown
from sitecrawler.extraction.pdf.metadata import describe
from sitecrawler.extraction.pdf.sheet import Sheet
from sitecrawler.extraction.pdf.signature import header_offset

# Shares of a page's characters that are garbage.
_DOUBTFUL = 0.2  # the next library is asked
_USELESS = 0.6  # the page counts as unread
# pdfplumber takes about 0.1 s a page. Past this many, plain text is better than a file lost to a time limit.
MAX_REFINED_PAGES = 300


def extract_pdf(body: bytes) -> Extracted:
    """The text is empty for a scan. Raises `Unreadable` for a locked or broken file."""
    body = body[header_offset(body) or 0 :]
    with open_libraries(body) as libraries:
        pages, info = _read(libraries)
        _refine(pages, libraries)
    usable = [sheet if sheet and sheet.garbage < _USELESS else None for sheet in pages]
    if shares := _text_by_parser(usable):
        return describe(to_markdown(usable), shares.most_common(1)[0][0], info)
    if _text_by_parser(pages) or any(sheet and sheet.garbage for sheet in pages):
        raise Unreadable("the PDF's fonts do not say which letters they draw")
    if b"%%EOF" not in body[-8192:]:
        raise Unreadable("the PDF is broken: it is cut short, or is no PDF")
    if not pages or not pages[0] or None in pages:
        raise Unreadable(f"the PDF is broken: {clean(libraries.errors[0])[:200]}")
    return describe("", pages[0].parser, info)


def _read(libraries: Libraries) -> tuple[list[Sheet | None], dict[str, object]]:
    pages: list[Sheet | None] = []
    info: dict[str, object] = {}
    for reader in libraries.in_order():
        info = info or libraries.info(reader)
        if len(reader) != len(pages):
            # Libraries that count a damaged file's pages differently do not mean the same page by one number.
            if _text_by_parser(pages):
                continue
            pages = [None] * len(reader)
        for index in _wanting(pages):
            pages[index] = _better(pages[index], libraries.read(reader, index))
        if not _wanting(pages):
            break
    return pages, info


def _wanting(pages: list[Sheet | None]) -> list[int]:
    """The pages that failed or gave garbage, and the blank ones if the whole file is blank."""
    has_text = any(sheet and (sheet.lines or sheet.fields) for sheet in pages)
    return [
        index
        for index, sheet in enumerate(pages)
        if sheet is None or sheet.garbage > _DOUBTFUL or not (has_text or sheet.pictured)
    ]


def _better(old: Sheet | None, new: Sheet | None) -> Sheet | None:
    if old is None or new is None:
        return old or new
    if new.lines and (not old.lines or (new.garbage < old.garbage and new.garbage <= _DOUBTFUL)):
        return replace(new, fields=old.fields)
    return old


def _refine(pages: list[Sheet | None], libraries: Libraries) -> None:
    """Have pdfplumber read again the pages with tables or right-to-left text, which PDFium puts out of order."""
    candidates = [
        (index, sheet)
        for index, sheet in enumerate(pages)
        if sheet and sheet.parser == "pypdfium2" and (sheet.ruled or has_right_to_left(sheet.text))
    ]
    if not candidates or not libraries.plumber or len(libraries.plumber) != len(pages):
        return
    for index, old in candidates[:MAX_REFINED_PAGES]:
        new = libraries.read(libraries.plumber, index)
        if new and (has_right_to_left(new.text) or any(line.is_table for line in new.lines)) and _covers(new, old):
            pages[index] = replace(new, fields=old.fields)


def _covers(new: Sheet, old: Sheet) -> bool:
    """Whether a second reading has the first one's letters and digits, give or take a few symbols."""
    had, has = (Counter(filter(str.isalnum, clean(sheet.text))) for sheet in (old, new))
    missing = had - has
    if has_right_to_left(old.text):
        # For a ligature's other glyphs, which map to nothing, PDFium makes up letters of other scripts.
        missing = Counter({key: count for key, count in missing.items() if key.isascii() or has_right_to_left(key)})
    return missing.total() <= 0.01 * had.total() and new.garbage <= max(old.garbage, _DOUBTFUL)


def _text_by_parser(pages: list[Sheet | None]) -> Counter[str]:
    shares: Counter[str] = Counter()
    for sheet in filter(None, pages):
        shares[sheet.parser] += len(clean(sheet.text + "".join(sheet.fields)))
    return +shares


def extract_pdf_page(source):
    import re, pypdfium2
    from sitecrawler.extraction.document import Page
    from sitecrawler.extraction.ocr.scans import Scans
    d = extract_pdf(source.body); parts = re.split(r"(?m)^\[Page (\d+)\]$", d.text); got = {int(n): t.strip() for n, t in zip(parts[1::2], parts[2::2])}
    scans = Scans(source.ocr); pages = scans.fill(source.body, [got.get(n + 1, "") for n in range(len(pypdfium2.PdfDocument(source.body)))], d.language)
    d.text = "\n\n".join(f"[Page {n}]\n\n{t}" for n, t in enumerate(pages, 1) if t)
    return Page(d, partial=scans.partial, scans=scans.count)
