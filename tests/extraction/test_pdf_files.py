"""Any file gives its text, or the reason why not."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.pdf.extract import extract_pdf
from sitecrawler.extraction.pdf.signature import is_pdf
from tests.extraction.pdf_maker import PICTURE, encrypted, glyph_pdf, lines, pdf, table, text

WORDS = "The fee is two percent."
PLAIN = pdf(text(WORDS), info="/Title (Fees)")
TABLE = pdf(table([["Plan", "Price"], ["Solo", "9 EUR"]]))
NO_PAGE_TREE = PLAIN.replace(b"/Pages 2 0 R", b" " * 12)


def raising(error):
    def fail(*args, **kwargs):
        raise error

    return fail


@pytest.mark.parametrize(
    "junk", [b"", b"\xef\xbb\xbf", b"\r\n" * 900, b"<br />\n<b>Warning</b>: headers already sent<br />\n"], ids=range(4)
)
def test_a_pdf_is_read_after_what_a_server_printed_first(junk):
    assert is_pdf(junk + PLAIN)
    assert WORDS in extract_pdf(junk + PLAIN).text


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<!doctype html><title>Why files begin with %PDF-1.7</title>",
        b"Every such file begins with\n%PDF-1.4\n1 0 obj\nand so on.",
        b"%PDF-1.4 is how such a file begins.",
        b"<html><pre>" + PLAIN + b"</pre></html>",
    ],
    ids=["empty", "title", "text", "first word", "quoted whole"],
)
def test_a_page_about_pdfs_is_no_pdf(body):
    assert not is_pdf(body)


@pytest.mark.parametrize("page", [PICTURE, "", text("   ")], ids=["scan", "blank", "spaces"])
def test_a_file_without_text_is_empty(page):
    assert extract_pdf(pdf(page, page)).text == ""


@pytest.mark.parametrize(
    "body",
    [b"%PDF-1.7\n" + bytes(range(256)) * 20, b"%PDF-1.7\nnothing\n%%EOF", PLAIN[:200], pdf()],
    ids=["noise", "no objects", "cut short", "no pages"],
)
def test_a_broken_file_says_so(body):
    assert is_pdf(body)
    with pytest.raises(Unreadable, match="broken"):
        extract_pdf(body)


def test_a_locked_file_says_so_and_the_next_file_is_not_blamed():
    with pytest.raises(Unreadable, match="password"):
        extract_pdf(encrypted(PLAIN, "secret"))
    with pytest.raises(Unreadable, match="broken"):
        extract_pdf(pdf())


def test_an_owner_password_does_not_stop_reading():
    assert WORDS in extract_pdf(encrypted(PLAIN, "")).text


def test_a_page_that_nothing_reads_is_marked():
    body = pdf(text("One."), text("Two.")).replace(b"/Kids [5 0 R 7 0 R]", b"/Kids [5 0 R 0 0 R]")
    assert extract_pdf(body).text == "[Page 1]\n\nOne.\n\n[Page 2]\n\n(This page could not be read.)"


def test_pdfplumber_reads_what_pdfium_cannot_open():
    document = extract_pdf(NO_PAGE_TREE)
    assert (document.text, document.parser, document.title) == (f"[Page 1]\n\n{WORDS}", "pdfplumber", "Fees")


def test_pdfplumber_reads_a_page_that_pdfium_garbles(monkeypatch):
    monkeypatch.setattr("pypdfium2.PdfTextPage.get_text_range", lambda *args, **kwargs: "\ue001" * len(WORDS))
    document = extract_pdf(PLAIN)
    assert (document.text, document.parser) == (f"[Page 1]\n\n{WORDS}", "pdfplumber")


def test_pypdf2_reads_what_both_others_cannot(monkeypatch):
    monkeypatch.setattr("pypdfium2.PdfDocument", raising(RuntimeError()))
    monkeypatch.setattr("pdfplumber.open", raising(KeyError()))
    document = extract_pdf(PLAIN)
    assert (document.text, document.parser, document.title) == (f"[Page 1]\n\n{WORDS}", "PyPDF2", "Fees")


def test_the_known_endless_loops_of_pypdf2_end(monkeypatch):
    monkeypatch.setattr("pypdfium2.PdfDocument", raising(RuntimeError()))
    monkeypatch.setattr("pdfplumber.open", raising(KeyError()))
    assert WORDS in extract_pdf(pdf(text(WORDS) + "% a last comment")).text
    with pytest.raises(Unreadable, match="broken"):
        extract_pdf(pdf(text(WORDS), font="[1"))


def test_pdfplumber_keeps_the_tables_of_a_file_that_pdfium_cannot_open():
    document = extract_pdf(TABLE.replace(b"/Pages 2 0 R", b" " * 12))
    assert document.parser == "pdfplumber" and "| Solo | 9 EUR |" in document.text


@pytest.mark.parametrize("error", [ValueError(), type("PanicException", (BaseException,), {})()])
def test_text_and_ruled_tables_outlive_a_failure_of_liteparse(monkeypatch, error):
    monkeypatch.setattr("sitecrawler.extraction.pdf.layout._parser", raising(error))
    assert "| Solo | 9 EUR |" in extract_pdf(TABLE).text


def test_garbage_from_every_library_is_not_stored():
    with pytest.raises(Unreadable, match="fonts"):
        extract_pdf(glyph_pdf("\ue001\ue002\ue003\ue004"))


def test_glyph_numbers_are_not_taken_for_letters():
    font = (
        "<< /Type /Font /Subtype /Type0 /BaseFont /Lost /Encoding /Identity-H /DescendantFonts [<< /Type /Font"
        " /Subtype /CIDFontType2 /BaseFont /Lost /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) >> >>] >>"
    )
    glyphs = "".join(f"{ord(letter) - 29:04x}" for letter in WORDS)
    with pytest.raises(Unreadable, match="fonts"):
        extract_pdf(pdf(f"BT /F1 11 Tf 72 600 Td <{glyphs}> Tj ET", font=font))


@pytest.mark.parametrize(
    "where, body",
    [
        ("pypdfium2.PdfPage.get_textpage", TABLE),
        ("sitecrawler.extraction.pdf.layout._parser", TABLE),
        ("pdfminer.pdfinterp.PDFPageInterpreter.process_page", NO_PAGE_TREE),
    ],
    ids=["PDFium", "liteparse", "pdfplumber"],
)
def test_a_lack_of_memory_is_not_blamed_on_the_file(monkeypatch, where, body):
    monkeypatch.setattr(where, raising(MemoryError()))
    with pytest.raises(MemoryError):
        extract_pdf(body)


def test_libraries_load_on_need_and_print_nothing():
    script = f"""
import contextlib, logging, sys
from sitecrawler.extraction.pdf.extract import extract_pdf
logging.basicConfig(level=logging.DEBUG)
for body in {PLAIN!r}, {NO_PAGE_TREE!r}, {PLAIN[:200]!r}:
    print(*[name for name in ("pypdfium2", "pdfplumber", "PyPDF2") if name in sys.modules])
    with contextlib.suppress(Exception):
        extract_pdf(body)
logging.warning("still heard")
"""
    run = subprocess.run([sys.executable, "-W", "always", "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == ["", "pypdfium2", "pypdfium2 pdfplumber"]
    assert run.stderr == "WARNING:root:still heard\n"


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.sampled_from([PLAIN, TABLE, glyph_pdf("םולש"), pdf(lines("exam-", "ple"), PICTURE)]),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.binary(max_size=8)), min_size=1, max_size=4),
)
def test_a_damaged_file_gives_a_document_or_a_reason(body, edits):
    for place, length, patch in edits:
        start = int(place * len(body))
        body = body[:start] + patch + body[start + length :]
    try:
        document = extract_pdf(body)
    except Unreadable as error:
        assert str(error).startswith("the PDF")
    else:
        assert document.text == "" or document.text.startswith("[Page ")
        assert not any(byte < 32 for byte in document.text.replace("\n", "").encode())
        assert document == extract_pdf(body)


def test_a_form_whose_only_page_asks_for_another_reader_is_unreadable():
    form = "/AcroForm << /Fields [] /XFA [] >>"
    assert WORDS in extract_pdf(pdf(text(WORDS), catalog=form)).text
    with pytest.raises(Unreadable, match="XFA"):
        extract_pdf(pdf(text("Please wait..."), catalog=f"{form} /NeedsRendering true"))
