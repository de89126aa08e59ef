"""Ruled tables become pipe tables, and no text is lost to them."""

import pytest

from sitecrawler.extraction.pdf import extract
from sitecrawler.extraction.pdf.extract import extract_pdf
from tests.extraction.pdf_maker import cell, lines, pdf, table, text

ROWS = [["Plan", "Price"], ["Solo", "9 EUR"], ["Duo", "a|b"]]
MARKDOWN = "| Plan | Price |\n| --- | --- |\n| Solo | 9 EUR |\n| Duo | a\\|b |"
BEFORE, AFTER = lines("Our prices are rea-", "sonable today."), text("Tax is extra.", y=400)


@pytest.mark.parametrize(
    "content", [BEFORE + table(ROWS) + AFTER, BEFORE + AFTER + table(ROWS)], ids=["in turn", "last"]
)
def test_a_table_is_in_its_place_whenever_it_is_drawn(content):
    document = extract_pdf(pdf(content))
    assert document.text == f"[Page 1]\n\nOur prices are reasonable\ntoday.\n\n{MARKDOWN}\n\nTax is extra."
    assert document.parser == "pdfplumber"


def test_text_beside_a_table_is_kept():
    found = extract_pdf(pdf(table(ROWS) + text("A note in the margin.", 400, 470))).text
    assert MARKDOWN in found and "A note in the margin." in found


def test_a_table_on_a_turned_page():
    assert MARKDOWN in extract_pdf(pdf("0 1 -1 0 612 0 cm\n" + table(ROWS), page="/Rotate 90")).text


def test_a_spanning_cell_is_repeated():
    content = table([["Plan", "Price"], ["Solo"], ["Duo"]]) + cell("9 EUR", 172, 480, height=40)
    assert "| Solo | 9 EUR |\n| Duo | 9 EUR |" in extract_pdf(pdf(content)).text


def test_a_footnote_mark_is_not_a_digit_of_the_figure():
    content = table([["Town", "People"], ["Ely", "750"]]) + text("1", 194.5, 470, size=7)
    assert "| Ely | 750^1 |" in extract_pdf(pdf(content)).text


def test_the_grid_of_a_chart_is_no_table():
    document = extract_pdf(pdf(table([["", "", ""], ["", "Peak", ""], ["", "", ""]])))
    assert (document.text, document.parser) == ("[Page 1]\n\nPeak", "pypdfium2")


def test_a_table_repeated_at_the_top_of_each_page_is_no_header():
    page = table(ROWS, y=780) + lines("Some text", "and more")
    assert extract_pdf(pdf(page, page, page)).text.count(MARKDOWN) == 3


def test_past_the_budget_a_table_is_plain_text(monkeypatch):
    monkeypatch.setattr(extract, "MAX_REFINED_PAGES", 1)
    first, second = extract_pdf(pdf(table(ROWS), table(ROWS))).text.split("[Page 2]")
    assert MARKDOWN in first and second.split() == ["Plan", "Price", "Solo", "9", "EUR", "Duo", "a|b"]
