"""CSV and TSV, as spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.extraction.decoding import decode_file
from sitecrawler.extraction.document import PageInput, Unreadable
from sitecrawler.extraction.formats import CSV, HTML, TEXT, find_format


def read(text, encoding="utf-8"):
    return CSV.extract(PageInput(text.encode(encoding), "text/csv", "https://example.com/fees.csv")).document.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("first_line", ["", "sep=;\r\n"])
def test_a_table_under_a_title(encoding, first_line):
    text = '# Gebühren;;\r\n;;\r\nGröße;Preis;\r\n\r\n"groß\r\n| schwer";1,50 €;\r\n="007";2,00 €;\r\n'
    assert read(first_line + text, encoding) == (
        "## fees\n\n\\# Gebühren\n\n| Größe | Preis |\n| --- | --- |\n| groß \\| schwer | 1,50 € |\n| 007 | 2,00 € |"
    )


@pytest.mark.parametrize(
    "text, last_row",
    [
        ("a;1,5;2,5\nb;3,5;4,5", "| b | 3,5 | 4,5 |"),
        ("Price\n1,50\n2,75", "| 2,75 |"),
        ("name,tags\nx,a;b;c\ny,d;e;f", "| y | d;e;f |"),
        ('name\tsize\n"Big" box\t12"', '| "Big" box | 12" |'),
        ("name\nfirst\nsecond; or third", "| second; or third |"),
        ("a,b\r1,2,3", "| 1 | 2 | 3 |"),
    ],
)
def test_the_delimiter_is_found(text, last_row):
    assert read(text).splitlines()[-1] == last_row


@given(st.lists(st.lists(st.text('a1,;|"', min_size=1), min_size=3, max_size=3), max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["x", "y", "z"], *rows])
    lines = read(file.getvalue()).splitlines()[4:]
    assert [line[2:-2].replace("\\|", "¦").split(" | ") for line in lines] == [
        [cell.replace("|", "¦") for cell in row] for row in rows
    ]


def test_an_open_quote_and_too_many_cells_are_refused():
    with pytest.raises(Unreadable, match="line 3"):
        read('a,b\n1,2\n3,"4\n5,6\n')
    with pytest.raises(Unreadable, match="250,000 cells"):
        read("a," * 600 + "\n" + "a,b\n" * 600)


@pytest.mark.parametrize(
    "body, content_type, path, expected",
    [
        (b"a,b", "text/plain", "/fees.CSV?v=2", CSV),
        (b"a\tb", "application/octet-stream", "/fees.tsv", CSV),
        (b"a,b", "text/html", "/fees.csv", CSV),
        (b"a,b", "application/vnd.ms-excel", "/export", CSV),
        (b"a,b", "text/plain", "/notes?from=fees.csv", TEXT),
        (b"<!DOCTYPE html><p>Log in", "text/csv", "/fees.csv", HTML),
        (b"<html><table>", "application/vnd.ms-excel", "/fees.xls", HTML),
        (b"\0\1\2", "application/octet-stream", "/fees.csv", None),
    ],
)
def test_a_csv_is_known_by_its_type_or_its_url(body, content_type, path, expected):
    assert find_format(body, content_type, f"https://example.com{path}") is expected


@pytest.mark.parametrize(
    "names, encoding",
    [
        ("不锈钢水壶 陶瓷茶杯 竹制砧板 玻璃花瓶", "gbk"),
        ("ステンレスのやかん 陶器の湯のみ 竹のまな板", "cp932"),
        ("주전자 도자기 찻잔 대나무 도마", "cp949"),
        ("Чайник Чашка Разделочная доска Стеклянная ваза", "cp1251"),
        ("Βραστήρας Φλιτζάνι Σανίδα κοπής Γυάλινο βάζο", "cp1253"),
        ("Czajnik Filiżanka Łyżka Żółty ręcznik Świeca", "cp1250"),
        ("Théière Tasse Planche à découper Cuillère", "cp1252"),
    ],
)
def test_the_encoding_is_detected(names, encoding):
    table = "".join(f"{number},{name},{number}.50\r\n" for number, name in enumerate(names.split() * 5))
    assert decode_file(table.encode(encoding), "text/csv") == table


def test_a_stated_encoding_counts_and_so_does_the_last_line_of_a_long_file():
    assert decode_file("Tea,£5".encode("cp1252"), "text/csv; charset=windows-1252") == "Tea,£5"
    assert decode_file(("Tea,5\n" * 50_000 + "Café,6").encode(), "text/csv").endswith("Café,6")
