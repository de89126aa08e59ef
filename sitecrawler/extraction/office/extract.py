"""Reads an office file with anydoc, after taking out what its author hid."""

import io

import anydoc
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from sitecrawler.extraction.characters import clean
from sitecrawler.extraction.document import Extracted, PageInput, TooLarge, Unreadable
from sitecrawler.extraction.language import guess_language
from sitecrawler.extraction.office import epub, legacy_slides, legacy_word, ooxml, opendocument, rtf
from sitecrawler.extraction.office.markdown import Writer
from sitecrawler.extraction.office.metadata import ole_info, package_info
from sitecrawler.extraction.office.package import LOCKED, Package
from sitecrawler.extraction.office.signature import RTF, ZIP
from sitecrawler.extraction.office.tables import check_cells
from sitecrawler.extraction.properties import describe

_LOCKED_PACKAGE = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a locked .docx, .xlsx or .pptx


def extract_office(source: PageInput) -> Extracted:
    """Raises `Unreadable` for a file that is locked, broken or too large."""
    body, sheet_names, info = source.body, list[str](), None
    is_binary = True
    if body.startswith(ZIP):
        package = Package(body, source.max_size)
        sheet_names, is_binary = _prepare(package), "xl/workbook.bin" in package.parts
        body, info = package.to_bytes(), package_info(package)
    elif body.startswith(RTF):
        body, info = rtf.without_hidden_text(body), rtf.info(body)
    name = anydoc.format_from_bytes(body)
    if not name and _LOCKED_PACKAGE in body:
        raise Unreadable(LOCKED)
    if name == "doc":
        body = legacy_word.without_hidden_text(body)
    elif name == "ppt":
        body = legacy_slides.without_hidden_slides(body)
    elif name == "xlsx":  # any Excel file
        sheet_names = _visible_sheets(body, count_cells=is_binary)
    writer = Writer(_read(body), source.keep_links, source.max_size)
    match name:
        case "xlsx" | "ods":
            text = writer.sheets(clean(next(iter(sheet_names), "")) or "Sheet")
        case "ppt" | "pptx" | "odp":
            text = writer.slides()
        case _:
            text = writer.document()
    document = describe(text, "anydoc", ole_info(body) if info is None else info)
    if name not in ("xlsx", "ods"):  # names and figures mislead the guess
        document.language = document.language or guess_language(text)
    return document


def _prepare(package: Package) -> list[str]:
    """Checks the package's size and removes hidden content. Returns the sheet names of an OpenDocument file."""
    # Counted in the bytes, since parsing a sheet that is too large would take most of a worker's memory.
    sheets = (package.parts[name] for name in package.names(r"xl/worksheets/[^/]+\.xml|content\.xml"))
    ends = (b"</c>", b":c>", b"</table:table-cell>")
    check_cells(sum(sheet.count(end) for sheet in sheets for end in ends))
    package.check_elements()
    ooxml.prepare_document(package)
    ooxml.prepare_sheets(package)
    ooxml.prepare_slides(package)
    epub.prepare(package)
    return opendocument.prepare(package) if "content.xml" in package.parts else []


def _read(body: bytes) -> anydoc.Document:
    try:
        return anydoc.to_document(body)
    except anydoc.EncryptedError:
        raise Unreadable(LOCKED) from None
    except anydoc.ResourceLimitError as error:
        raise TooLarge(f"the file is too large: it passes the reader's limit {error.limit}") from None
    except anydoc.UnsupportedError:
        raise Unreadable("the file is broken, or is not in a format that can be read") from None
    except anydoc.ConvertError as error:
        raise Unreadable(f"the file is broken: {clean(str(error)):.200}") from None


def _visible_sheets(body: bytes, count_cells: bool) -> list[str]:
    """Returns the names of a workbook's visible sheets, and with `count_cells` enforces the limit on cells.

    calamine counts cells in a fraction of anydoc's time and memory.
    """
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(body)) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            cells = 0
            for sheet in map(book.get_sheet_by_name, names if count_cells else ()):
                for row in sheet.iter_rows() if sheet.height else ():
                    check_cells(cells := cells + len(row) - row.count(""))
            return names
    except CalamineError:
        return []  # anydoc reads the cells, and says what is wrong with a file
