"""Each piece of a table is in the column that it stands under and the row that it is level with."""

import pytest

from sitecrawler.extraction.pdf.extract import extract_pdf
from tests.extraction.pdf_maker import cell, lines, pdf, table, text, unruled

STATEMENT = [
    ["Day", "Entry", "Out", "In", "Left"],
    ["3 May", "Brought over", "", "", "500.00"],
    ["4 May", "Baker", "4.50", "", "495.50"],
    ["", "Water", "30.00", "", "465.50"],
    ["6 May", "Wages", "", "900.00", "1,365.50"],
    ["8 May", "Garage", "65.50", "", "1,300.00"],
    ["", "Interest", "", "2.00", "1,302.00"],
    ["9 May", "Books", "12.00", "", "1,290.00"],
]
BILL = [
    ["Work", "Hours", "Rate", "Sum"],
    ["Design", "4", "80.00", "320.00"],
    ["Print", "2", "30.00", "60.00"],
    ["Rebate", "", "", "-38.00"],
    ["", "", "Net", "342.00"],
    ["", "", "Tax", "34.20"],
]
STOCK = [["Part", "In", "Out"], ["Bolt", "40", "2"], ["Nut", "7", "25"], ["Pin", "3", "11"]]


def rows_in(*pages):
    found = extract_pdf(pdf(*pages)).text.splitlines()
    return [[one.strip() for one in row.split("|")[1:-1]] for row in found if row[:1] == "|" and "---" not in row]


@pytest.mark.parametrize("rows", [STATEMENT, BILL], ids=["statement", "bill"])
@pytest.mark.parametrize("ruled", [False, True], ids=["unruled", "underlined"])
def test_blank_cells_move_nothing(rows, ruled):
    rules = "".join(f"72 {480 - 20 * n} m 572 {480 - 20 * n} l S\n" for n in range(len(rows) * ruled))
    assert rows_in(unruled(rows) + rules) == rows


def test_figures_centred_beside_a_wrapped_label_keep_their_columns():
    label = lines("Washers of", "every size", x=76, y=406) + text("8", 176, 399.5) + text("9", 276, 399.5)
    found = rows_in(unruled(STOCK) + label + unruled([["Cap", "1", "6"], ["Rod", "5", "4"]], y=387))
    assert found == [*STOCK, ["Washers of every size", "8", "9"], ["Cap", "1", "6"], ["Rod", "5", "4"]]


def test_the_first_line_of_a_tall_cell_stays_in_it():
    tall = text("Fit", 76, 453) + lines("Putting up", "and wiring", "the lamps", x=176, y=466) + text("90", 276, 453)
    rest = [["Mend", "By the hour", "40"], ["Test", "Each year", "15"], ["Clean", "Each week", "10"]]
    found = rows_in(unruled([["Job", "What", "Fee"]]) + tall + unruled(rest, y=434))
    assert found == [["Job", "What", "Fee"], ["Fit", "Putting up and wiring the lamps", "90"], *rest]


def test_a_bold_head_begins_a_new_table():
    second = [["Town", "2021", "2022"], ["Ely", "5", "6"], ["Rye", "7", "8"]]
    page = table(second[:1], y=720).replace("/F1", "/Bold") + table(second[1:], y=700)
    assert rows_in(table(STOCK, y=170), page) == STOCK + second


def test_the_sentence_above_is_no_head():
    sentence = "The parts that we had in the store this week are these"
    page = text(sentence, 76, 504) + unruled(STOCK)
    assert rows_in(page) == STOCK
    assert sentence in extract_pdf(pdf(page)).text


def test_rows_drawn_at_one_go_in_lower_case_stay_rows():
    rows = [["Name", "Kind", "Use"], ["ash", "tree", "oars"], ["oak", "tree", "beams"], ["rye", "grass", "bread"]]
    page = "".join(
        f"BT /F1 11 Tf 72 {500 - 14 * n} Td [({a}) -8000 ({b}) -8000 ({c})] TJ ET\n" for n, (a, b, c) in enumerate(rows)
    )
    assert rows_in(page) == rows


@pytest.mark.parametrize("drop", [0, 6.5], ids=["at the top", "centred"])
def test_a_ruled_row_with_one_value_for_both_its_lines_is_one_row(drop):
    page = table([["Lamp", "Price", "Left"]])
    for y, name in ((480, "Desk"), (446, "Wall")):
        page += "".join(cell("", x, y, height=34) for x in (72, 172, 272))
        page += lines(name, "No 17", x=76, y=y - 14) + lines("5.00", "6.00", x=176, y=y - 14)
        page += text("3", 276, y - 14 - drop)
    assert rows_in(page)[1:] == [["Desk No 17", "5.00 6.00", "3"], ["Wall No 17", "5.00 6.00", "3"]]


def test_a_label_centred_beside_its_rows_is_repeated():
    rows = [[way, f"{n} km", f"{n * rate}.00"] for way, rate in (("Bus", 2), ("Cab", 7)) for n in (1, 2, 3)]
    shown = [[way if far == "2 km" else "", far, fare] for way, far, fare in rows]
    assert rows_in(unruled([["By", "Far", "Fare"], *shown])) == [["By", "Far", "Fare"], *rows]
