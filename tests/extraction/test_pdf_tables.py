"""Tables become pipe tables, and no text is lost to them."""

import pytest

from sitecrawler.extraction.pdf.extract import extract_pdf
from tests.extraction.pdf_maker import cell, lines, pdf, table, text, unruled

ROWS = [["Plan", "Price"], ["Solo", "9 EUR"], ["Duo", "a|b"]]
MARKDOWN = "| Plan | Price |\n| --- | --- |\n| Solo | 9 EUR |\n| Duo | a\\|b |"
BEFORE, AFTER = lines("Our prices are rea-", "sonable today."), text("Tax is extra.", y=400)


@pytest.mark.parametrize(
    "content", [BEFORE + table(ROWS) + AFTER, BEFORE + AFTER + table(ROWS)], ids=["in turn", "last"]
)
def test_a_table_is_in_its_place_whenever_it_is_drawn(content):
    document = extract_pdf(pdf(content))
    assert document.text == f"[Page 1]\n\nOur prices are reasonable\ntoday.\n\n{MARKDOWN}\n\nTax is extra."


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


STOCK = [["Part", "In", "Out"], ["Bolt", "40", ""], ["Nut", "", "25"], ["Pin", "9", "3"], ["Cog", "12", "7"]]
FULL = [["Part", "In", "Out"], *([name, f"{n}.5", f"1{n}"] for n, name in enumerate(["Bolt", "Nut", "Pin", "Cog"]))]


def rows_of(*pages, **entries):
    found = extract_pdf(pdf(*pages, **entries)).text.splitlines()
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in found if line[:1] == "|" and "---" not in line]


def rules(xs, ys):
    across = [f"72 {y} m 372 {y} l S\n" for y in ys]
    return "".join(across + [f"{x} {ys[0]} m {x} {ys[-1]} l S\n" for x in xs])


@pytest.mark.parametrize(
    "drawing",
    [
        "",
        rules([], [500, 480, 400]),
        rules([172, 272], range(400, 501, 20)),
        "0.9 g " + "".join(f"{x} {y} 100 20 re f\n" for x in (72, 172, 272) for y in (400, 440, 480)) + "0 g\n",
        table([["", "", ""]]) + rules([72, 372], range(400, 481, 20)),
    ],
    ids=["no rules", "level rules", "no border", "stripes", "columns ruled only in the head"],
)
def test_figures_stay_in_their_columns(drawing):
    assert rows_of(drawing + unruled(STOCK)) == STOCK


@pytest.mark.parametrize("xs", [[], [72, 172, 272, 372]])
def test_rows_between_two_rules_stay_apart(xs):
    assert rows_of(rules(xs, [500, 480, 440, 400]) + unruled(FULL)) == FULL


def test_a_wrapped_cell_is_one_row():
    content = table([["Plan", "Price"]]) + cell("", 72, 480, height=40) + cell("", 172, 480, height=40)
    content += lines("Solo, paid", "by the year", x=76, y=466) + lines("9 EUR", "with tax", x=176, y=466)
    assert rows_of(content) == [["Plan", "Price"], ["Solo, paid by the year", "9 EUR with tax"]]


@pytest.mark.parametrize("draw", [table, unruled])
@pytest.mark.parametrize("turn", ["0 1 -1 0 612 0", "0 -1 1 0 0 792", "-1 0 0 -1 612 792"])
def test_a_table_set_sideways_or_upside_down(draw, turn):
    assert rows_of(f"{turn} cm\n{draw(STOCK)}") == STOCK


def test_a_table_set_sideways_amid_upright_text():
    prose = lines(*["Some upright words stand above the table on this page."] * 4, y=740)
    assert rows_of(f"{prose}0 1 -1 0 612 0 cm\n{table(FULL)}") == FULL


def test_an_unruled_table_keeps_dashes_and_raised_digits():
    rows = [["Town", "Years", "People"], ["Ely", "1990\u201395", "750"], ["Rye", "\u2014", "80"], ["Wem", "2001", "64"]]
    found = rows_of(unruled(rows) + text("1", 294.5, 470, size=7))
    assert found[1:3] == [["Ely", "1990\u201395", "750^1"], rows[2]]


def test_a_table_keeps_its_head_over_the_pages():
    pages = table(FULL[:3], y=130), table(FULL[3:], y=740)
    assert rows_of(*pages) == [*FULL[:3], FULL[0], *FULL[3:]]


@pytest.mark.parametrize("second", [FULL, [["Town", "Men", "Women"], *FULL[1:]]], ids=["repeated", "another"])
def test_a_table_with_a_head_gets_no_second(second):
    assert rows_of(table(FULL, y=170), table(second, y=740)) == FULL + second
