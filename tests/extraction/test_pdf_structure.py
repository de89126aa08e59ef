"""Headings, lists and code are marked, and marking them neither loses nor invents text."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitecrawler.extraction.pdf import extract
from sitecrawler.extraction.pdf.extract import extract_pdf
from tests.extraction.pdf_maker import lines, pdf, table, text

PROSE = ["Each member may borrow up to five tools at a time,", "and brings them back clean within one week."] * 2


def read(*pages, **entries):
    return extract_pdf(pdf(*pages, **entries)).text


def headings(markdown):
    return re.findall(r"(?m)^#+ .*", markdown)


def section(title, size, y):
    return text(title, y=y, size=size) + lines(*PROSE, y=y - 30)


def test_larger_type_is_a_higher_heading():
    found = read(section("Rules", 24, 700) + section("Loans", 16, 550) + section("Fines", 16, 400))
    assert headings(found) == ["# Rules", "## Loans", "## Fines"]


def test_a_wrapped_heading_is_one_line():
    found = read(text("Rules for the loan of", y=722, size=20) + section("Garden Tools", 20, 700))
    assert headings(found) == ["# Rules for the loan of Garden Tools"]


def test_an_entry_in_a_list_of_contents_is_no_heading():
    assert headings(read(section("Loans . . . . . . . . . . 4", 18, 700))) == []


def test_bookmarks_are_headings_whatever_their_type():
    outline = [
        "<< /First 6 0 R /Last 6 0 R >>",
        "<< /Title (Rules) /Parent 5 0 R /First 7 0 R /Last 7 0 R /Dest [8 0 R /Fit] >>",
        "<< /Title (Loans) /Parent 6 0 R /Dest [8 0 R /Fit] >>",
    ]
    found = read(section("Rules", 11, 700) + section("1.1 Loans", 11, 550), extra=outline, catalog="/Outlines 5 0 R")
    assert headings(found) == ["# Rules", "## 1.1 Loans"]


def test_every_batch_of_a_long_file_has_its_headings(monkeypatch):
    monkeypatch.setattr(extract, "BATCH_PAGES", 2)
    titles = ["Saws", "Drills", "Rakes", "Ladders", "Pumps"]
    assert headings(read(*(section(title, 18, 600) for title in titles))) == [f"# {title}" for title in titles]


def test_lists_keep_their_numbers_and_nesting():
    content = lines("Bring:", "1. A card with", "your name") + lines("• signed", "• dated", x=90, y=561)
    assert read(content + text("2. A deposit", y=535)).endswith(
        "Bring:\n\n1. A card with\n   your name\n   - signed\n   - dated\n2. A deposit"
    )


def test_code_is_fenced_with_its_indents():
    rows = [("# count them", 72), ("for tool in shed:", 72), ("n   += 1", 96)]
    code = "".join(text(row, x, 520 - 12 * n, 10, "Mono") for n, (row, x) in enumerate(rows))
    assert read(lines(*PROSE) + code).endswith("\n\n```\n# count them\nfor tool in shed:\n    n   += 1\n```")


def test_a_typescript_is_not_code():
    assert "```" not in read("".join(text(row, y=600 - 13 * n, font="Mono") for n, row in enumerate(PROSE)))


@pytest.mark.parametrize("row", ["# of tools", "===", "---", "```", "[Page 7]", "<!-- note", "> 5 kg"])
def test_text_that_looks_like_markup_stays_text(row):
    found = read(lines("Before", row, "after"))
    assert {token.type for token in MarkdownIt().parse(found)} == {"paragraph_open", "inline", "paragraph_close"}
    assert f"\n\\{row}\n" in found


@pytest.mark.parametrize("matrix", ["0.7 0.7 -0.7 0.7 120 480", "1 0 0 1 80 560"], ids=["aslant", "level"])
def test_a_watermark_is_kept_once_and_apart(matrix):
    page = lines(*PROSE[:2]) + f"BT /F1 70 Tf {matrix} Tm (DRAFT) Tj ET\n" + lines(*PROSE[2:], y=574)
    body = "\n".join(PROSE)
    assert read(page, page) == f"[Page 1]\n\n{body}\n\nDRAFT\n\n[Page 2]\n\n{body}"


@pytest.mark.parametrize(
    "content",
    [lines(*(f"Line {name}" for name in "ABCDEFGH")), table([list("abc"), list("def")] * 2)],
    ids=["lines", "table"],
)
def test_a_page_printed_twice_for_boldness_is_read_once(content):
    assert read(f"{content}1 0 0 1 0.3 0 cm\n{content}") == read(content)


@pytest.mark.parametrize(
    "shown",
    [
        r"[(Un caf) -110 (\264) 443 (e noir)] TJ",
        r"[(Un cafe) 445 (\264) -112 ( noir)] TJ",
        r"(Un cafe noir) Tj 32 0 Td (\264) Tj",
    ],
    ids=["before", "after", "last"],
)
def test_an_accent_drawn_apart_joins_its_letter(shown):
    assert read(f"BT /F1 11 Tf 72 600 Td {shown} ET") == "[Page 1]\n\nUn café noir"


def test_an_accent_beside_a_letter_stays_as_it_is():
    assert read(text("Run `a^b` in ~x")).endswith("Run `a^b` in ~x")


def test_a_raised_digit_is_not_part_of_the_figure_before_it():
    assert "750^1" in read(text("750") + text("1", 90.5, 604, size=7))


def test_text_beyond_the_edge_of_the_page_is_left_out():
    assert read(text("Seen") + text("Unseen", x=700)) == "[Page 1]\n\nSeen"


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 12)), st.sampled_from([9, 11, 11, 18]), min_size=1))
def test_every_word_comes_out_however_the_page_is_laid_out(sizes):
    words = {(x, y): f"w{x}x{y}" for x, y in sizes}
    found = read("".join(text(words[x, y], 72 + 100 * x, 600 - 22 * y, size) for (x, y), size in sizes.items()))
    assert Counter(re.findall(r"\w+", found.removeprefix("[Page 1]"))) == Counter(words.values())
