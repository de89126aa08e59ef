"""Heading rows, and where one table ends and the next begins."""

from itertools import pairwise

import pytest

from sitecrawler.extraction.document import PageInput
from sitecrawler.extraction.formats import CSV, PDF
from tests.extraction.office_maker import cells, docx, run, xlsx
from tests.extraction.pdf_maker import cell, pdf, table
from tests.extraction.test_office_files import read


def heads(text):
    lines = text.splitlines()
    return [above for above, line in pairwise(lines) if line.startswith("| ---")]


@pytest.mark.parametrize(
    "rows, expected",
    [
        ("Part,EUR/Nut,2//Town,Days/Oslo,4/Rome,6", ["Part | EUR", "Town | Days"]),
        ("Part,EUR/Nut,2//Delivery//Town,2025,2026/Oslo,4,5", ["Part | EUR", "Town | 2025 | 2026"]),
        ("Name,Job/Ann,Cook///Shops/Town,Street/Leeds,Mill Lane", ["Name | Job", "Town | Street"]),
        ("Made by,Ann//Name,Job,Town/Bob,Cook,Leeds", ["Made by | Ann", "Name | Job | Town"]),
        ("Part,EUR,,Town,Days/Nut,2,,Oslo,4/Bolt,3", ["Part | EUR", "Town | Days"]),
        (
            "Route,Summer,,Winter,/,Day,Week,Day,Week/Pier,1,2,3,4",
            ["Route | Summer Day | Summer Week | Winter Day | Winter Week"],
        ),
        ("Item,,Cost,/Name,Size,Net,Tax/Nut,M4,2,1", ["Item Name | Item Size | Cost Net | Cost Tax"]),
        # Each of these is one table, with one heading row.
        ("Part,EUR/Nut,2//Bolt,3/Pin,4//Total,9", ["Part | EUR"]),
        ("Room,EUR/Oak,2//Hall,Varies/Ash,4/Fir,5//Total,11", ["Room | EUR"]),
        ("Model,EUR/Basic,1499//Pro,1999/Max,2499/Ultra,2999", ["Model | EUR"]),
        ("Task,Due/Paint,2026-03-01//Roof,Done/Tile,2026-05-01", ["Task | Due"]),
        ("Name,Job/Ann,Cook//Warehouse/Cy,Driver/Di,Clerk", ["Name | Job"]),
        ("Part,EUR,,Maker,Days/Nut,2,,Acme,4", ["Part | EUR | Maker | Days"]),
        ("Item,,Price/Tea,green,ask/Milk,whole,1.00", ["Item |  | Price"]),
        ("Part,EUR/Nut,2//Bolt,TBC/Pin,4", ["Part | EUR"]),
        ("Name,Job/Kitchen/Ann,Cook//Hall/Bob,Waiter/Eve,Host", ["Name | Job"]),
        ("Name,Job,Note/Ann,Cook,new/Al,Cook,//Bob,Waiter,/Eve,Host,", ["Name | Job | Note"]),
        ("Part,Net,,Gross,Tax/Nut,2,,3,1/Bolt,3", ["Part | Net | Gross | Tax"]),
        ("Part,Kind,/Nut,Steel,new/Bolt,Brass,4", ["Part | Kind | "]),
    ],
)
def test_the_tables_of_a_sheet(rows, expected):
    text = CSV.extract(PageInput(rows.replace("/", "\n").encode(), "text/csv", "")).document.text
    assert heads(text) == [f"| {head} |" for head in expected]


def test_a_group_over_all_the_figures_is_no_title():
    rows = cells("", "Summer") + cells("Route", "Adult", "Child") + cells("Pier", "9", "4")
    assert heads(read(xlsx({"A": rows}, merged="B1:C1"), "sheet").text) == ["| Route | Summer Adult | Summer Child |"]


def test_a_row_of_words_under_a_blank_corner_is_data_if_the_others_are_words_too():
    rows = cells("", "Week 1") + cells("Kitchen", "Ann", "Bob") + cells("Bar", "Cy", "Di")
    assert "| Kitchen | Ann | Bob |" in read(xlsx({"A": rows}, merged="B1:C1"), "sheet").text


def test_a_price_list_whose_only_sign_is_the_euro():
    table = "SKU;Price\r\n" + "".join(f"A{number};{number},50 €\r\n" for number in range(60))
    assert "| A1 | 1,50 € |" in CSV.extract(PageInput(table.encode("cp1252"), "text/csv", "")).document.text


def test_a_word_tables_caption_stands_above_its_joined_heading():
    def row(*spans):
        each = (f'<w:tc><w:tcPr><w:gridSpan w:val="{n}"/></w:tcPr><w:p>{run(text)}</w:p></w:tc>' for text, n in spans)
        return f"<w:tr>{''.join(each)}</w:tr>"

    rows = row(("Fares", 3)) + row(("Route", 1), ("Summer", 2)) + row(("", 1), ("Adult", 1), ("Child", 1))
    text = read(docx(f"<w:tbl>{rows}{row(('Pier', 1), ('9', 1), ('4', 1))}</w:tbl>"), "document").text
    assert text.startswith("Fares\n\n| Route | Summer Adult | Summer Child |\n")


def test_a_pdfs_stacked_heading():
    top = cell("Route", 72, 520) + cell("Summer", 172, 520, width=200)
    body = pdf(top + table([["", "Adult", "Child"], ["Pier", "9", "4"], ["Quay", "7", "3"]]))
    assert heads(PDF.extract(PageInput(body, "", "")).document.text) == ["| Route | Summer Adult | Summer Child |"]
