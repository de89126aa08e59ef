"""The text of a PDF is what a reader sees, in the order in which it is read."""

import pytest

from sitecrawler.extraction.pdf.extract import extract_pdf
from tests.extraction.pdf_maker import PICTURE, glyph_pdf, lines, pdf, text

LEFT = [
    "The first column starts here and",
    "then goes on for a little while",
    "longer than anyone had hoped",
    "until it comes to its last line.",
]
RIGHT = [
    "The second column takes over and",
    "tells the rest of the long story",
    "without any hurry whatsoever",
    "before it too comes to an end.",
]


def read(*pages, **entries):
    return extract_pdf(pdf(*pages, **entries)).text


def body(number):
    return lines(f"This is the text of page {number}.", "It has a second line", "and a third.")


def test_pages_are_marked_as_a_viewer_counts_them():
    document = extract_pdf(pdf(text("One."), PICTURE, text("Three.")))
    assert (document.text, document.parser) == ("[Page 1]\n\nOne.\n\n[Page 3]\n\nThree.", "pypdfium2")


def test_a_gap_starts_a_paragraph():
    assert read(lines("a b", "c d") + lines("e f", "g h", y=560)) == "[Page 1]\n\na b\nc d\n\ne f\ng h"


@pytest.mark.parametrize(
    "columns",
    [
        lines(*LEFT) + lines(*RIGHT, x=320),
        lines(*RIGHT, x=320) + lines(*LEFT),
        "".join(text(LEFT[n], y=600 - 13 * n) + text(RIGHT[n], 320, 600 - 13 * n) for n in range(4)),
    ],
    ids=["in order", "right first", "row by row"],
)
def test_columns_are_read_one_after_the_other(columns):
    title = "A title that is long enough to run across both of the columns on this page"
    found = read(text(title, y=640) + columns)
    assert [line for line in found.splitlines() if line] == ["[Page 1]", title, *LEFT, *RIGHT]


def test_a_table_without_rules_stays_in_rows():
    rows = [(f"Plan {name} for small teams", f"Costs {n} euros each month") for n, name in enumerate("ABCDE")]
    found = read("".join(text(a, y=600 - 13 * n) + text(b, 320, 600 - 13 * n) for n, (a, b) in enumerate(rows)))
    assert found.splitlines()[2:] == [f"| {a} | {b} |" for a, b in [rows[0], ("---", "---"), *rows[1:]]]


@pytest.mark.parametrize(
    "rows, expected",
    [
        (["a good exam-", "ple, is this"], "a good example,\nis this"),
        (["an add-on or an add-", "on again"], "an add-on or an add-on\nagain"),
        (["known well, so well-", "known too"], "known well, so well-known\ntoo"),
        (["the Anglo-", "Saxon kings"], "the Anglo-Saxon\nkings"),
        (["short-", "and long-term"], "short-\nand long-term"),
        (["from 10-", "20 euros"], "from 10-\n20 euros"),
    ],
)
def test_hyphens_at_line_ends(rows, expected):
    assert read(lines(*rows)) == f"[Page 1]\n\n{expected}"


@pytest.mark.parametrize("label", ["{}", "- {} -", "Page {} of 4", "{}/4"])
def test_page_numbers_are_dropped(label):
    pages = [body(n) + text(label.format(n), 300, 40) for n in range(1, 5)]
    assert read(*pages) == read(*map(body, range(1, 5)))


def test_a_running_header_and_footer_are_kept_only_the_first_time():
    found = read(*(text("Annual report", y=750) + body(n) + text(f"Acme Ltd | {n}", y=40) for n in range(1, 5)))
    assert found.count("Annual report") == found.count("Acme Ltd") == 1
    assert found.count("and a third.") == 4


def test_a_header_that_names_the_pages_topic_is_dropped():
    topics = ["apples", "pears", "plums", "figs"]
    pages = [lines(f"All about {topic}.", "And more.") for topic in topics]
    headers = [text(topic, y=750) + text(str(11 + n), 520, 750) for n, topic in enumerate(topics)]
    assert read(*map(str.__add__, headers, pages)) == read(*pages)


def test_a_footer_is_found_on_a_turned_page():
    pages = ["0 1 -1 0 612 0 cm\n" + lines("First line", "second line", y=400) + text(str(n), y=30) for n in (1, 2, 3)]
    found = read(*pages, page="/Rotate 90")
    assert found == "\n\n".join(f"[Page {n}]\n\nFirst line\nsecond line" for n in (1, 2, 3))


@pytest.mark.parametrize(
    "line, size, below",
    [("The same line.", 11, ""), ("Page {}", 11, ""), ("Question {}", 11, body(0)), ("Results", 20, body(0))],
    ids=["alone", "alone and numbered", "numbered heading", "slide title"],
)
def test_content_that_recurs_is_no_header(line, size, below):
    found = read(*(text(line.format(n), y=740, size=size) + below for n in range(1, 5)))
    assert all(f"[Page {n}]\n\n{line.format(n)}" in found for n in range(1, 5))


def test_a_line_that_ends_scattered_pages_is_no_footer():
    pages = [body(n) + (text("See the handbook.", y=80) if n in (1, 4, 9) else "") for n in range(1, 11)]
    assert read(*pages).count("See the handbook.") == 3


@pytest.mark.parametrize(
    "glyphs, expected",
    [
        ("שלום עולם"[::-1], "שלום עולם"),
        ([*" שקלים"[::-1], *"1,250.50", *"המחיר "[::-1]], "המחיר 1,250.50 שקלים"),
        ([*"Acme Pro", *"המוצר החדש שלנו "[::-1]], "המוצר החדש שלנו Acme Pro"),
        ([*"They say ", *"שלום עולם"[::-1], *" to us"], "They say שלום עולם to us"),
        (["م", "لا", "س"], "سلام"),
        ("מחיר (כולל מס)"[::-1], "מחיר (כולל מס)"),
        ("מחיר )כולל מס("[::-1], "מחיר (כולל מס)"),
    ],
    ids=["words", "number", "Latin inside", "inside Latin", "ligature", "brackets as typed", "brackets as drawn"],
)
def test_right_to_left_text_is_in_logical_order(glyphs, expected):
    assert extract_pdf(glyph_pdf(glyphs)).text == f"[Page 1]\n\n{expected}"


def test_odd_characters_are_made_plain_or_marked():
    document = extract_pdf(glyph_pdf([*"the o", "\ufb03", *"ce\x07 is\ud800 open, 10² 😀"], "next line"))
    assert document.text == "[Page 1]\n\nthe office\ufffd is open, 10² 😀\nnext line"


def test_what_was_filled_in_is_kept():
    fields = [
        "/FT /Tx /T (f1) /TU (Full name) /V (Ada Lovelace)",
        "/FT /Tx /T (Unfilled)",
        "/FT /Tx /T (Secret) /Ff 8192 /V (hunter2)",
        "/FT /Ch /T (Country) /Ff 131072 /Opt [[(de) (Germany)] [(fr) (France)]] /V (fr)",
        "/FT /Btn /T (Agreed) /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >>",
        "/FT /Btn /T (Newsletter) /V /Off /AS /Off /AP << /N << /Yes 3 0 R >> >>",
    ]
    extra = [f"<< /Type /Annot /Subtype /Widget /Rect [72 400 200 420] {field} >>" for field in fields]
    references = " ".join(f"{5 + n} 0 R" for n in range(len(fields)))
    note = "<< /Subtype /FreeText /Rect [72 300 200 320] /Contents (Paid in May) >>"
    found = read(
        text("Form"),
        extra=extra,
        page=f"/Annots [{references} {note}]",
        catalog=f"/AcroForm << /Fields [{references}] >>",
    )
    assert found == "[Page 1]\n\nForm\n\n- Full name: Ada Lovelace\n- Country: France\n- Agreed: Yes\n- Paid in May"


def test_title_author_date_and_language():
    info = f"/Title <{'Größen'.encode('utf-16').hex()}> /Author (A. Writer) /CreationDate (D:20240309101500+01'00')"
    found = extract_pdf(pdf(text("x"), info=info, catalog="/Lang (de-DE)"))
    assert (found.title, found.author, found.publish_date, found.language) == (
        "Größen",
        "A. Writer",
        "2024-03-09",
        "de-DE",
    )


@pytest.mark.parametrize("info", ["", "/Title (untitled) /Author (anonymous) /CreationDate (D:20241399)"])
def test_what_the_file_does_not_say_is_none(info):
    found = extract_pdf(pdf(text("x"), info=info, catalog="/Lang (x-none)"))
    assert (found.title, found.author, found.publish_date, found.language) == (None, None, None, None)
