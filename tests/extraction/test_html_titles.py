"""A page's title, and how far from it an author or a date is believed."""

import pytest

from sitecrawler.extraction.html.metadata.dates import read_date
from sitecrawler.extraction.html.metadata.title import find_logos
from tests.extraction.html_maker import body_of, characters, read

LOGO = '<h1 class="logo">{}</h1>'


def title_of(stated, body, head=""):
    return read(f"{body}<p>Some text.</p>", f"<title>{stated}</title>{head}").document.title


@pytest.mark.parametrize(
    ("stated", "body", "expected"),
    [
        ("Locking of files", "<h1>1. Introduction</h1><h1>2. Locking</h1>", "Locking of files"),
        ("Locking of files", "<h1>1. Overview of files</h1>", "Locking of files"),
        ("Locking of files", "<h1>4.2. Locking of files</h1>", "4.2. Locking of files"),
        ("4.2. Locking", "<h1>4.2. Locking</h1><h1>4.3. Journals</h1>", "4.2. Locking"),
        ("Cannot print - Acme - Tracker", '<div id="header"><h1>Acme</h1></div><h2>Cannot print</h2>', "Cannot print"),
        ("Cannot print - Acme - Tracker", "<h1>Tools » Acme</h1><h2>Cannot print</h2>", "Cannot print"),
        ("Printers - Cannot print - Tracker", "<article><h1>Cannot print</h1></article>", "Cannot print"),
        ("Jam - One two three four - Tracker", '<div id="header"><h1>One two three four</h1></div><h2>Jam</h2>', "Jam"),
        (
            "Jam - Why does it do that - Tracker",
            '<div id="header"><h1>Why does it do that</h1></div>',
            "Why does it do that",
        ),
        ("How we grind our rye", "<h1>How we grind by hand</h1><h1>Prices</h1>", "How we grind by hand"),
        ("How we grind our rye", "<h1>How we came to be</h1><h1>Prices</h1>", "How we grind our rye"),
        ("Fees - The Old Mill at Lower Fen", "", "Fees"),
        ("Fees - what a day at the mill will cost you", "", "Fees - what a day at the mill will cost you"),
    ],
)
def test_the_title_is_the_pages_own_and_not_a_sections_or_the_projects(stated, body, expected):
    assert title_of(stated, body) == expected


@pytest.mark.parametrize(("heading", "expected"), [("Welcome back", "Fees"), ("What it costs", "What it costs")])
def test_a_heading_that_no_stated_title_bears_out_needs_three_words(heading, expected):
    assert title_of("Fees", f"<h1>{heading}</h1>", '<meta property="og:title" content="Fees">') == expected


@pytest.mark.parametrize(("before", "expected"), [(9, "Our fees"), (10, "Fees")])
def test_the_title_is_among_the_first_ten_headings(before, expected):
    assert title_of("Fees", "<h1>Widget</h1>" * before + "<h1>Our fees</h1>") == expected


@pytest.mark.parametrize(("before", "size", "is_logo"), [(1, 55, True), (1, 65, False), (3, 9, True), (4, 9, False)])
def test_a_logo_is_short_and_among_the_first_headings(before, size, is_logo):
    assert bool(find_logos(body_of("<h1>Fees</h1>" * before + LOGO.format(characters(size))))) == is_logo


DATE = "<p>3 May 2025</p>"
TITLE = "<h1>Mill</h1>"


@pytest.mark.parametrize(
    ("body", "is_dated"),
    [
        pytest.param(f"{TITLE}<p>Saturday, 3 May 2025</p>", True, id="a bare date"),
        pytest.param(f"{TITLE}<p>The fair will open on 3 May 2025.</p>", False, id="a date in a sentence"),
        pytest.param(f"{TITLE}<p>Posted 3 May 2025. {characters(90)}</p>", True, id="a dateline"),
        pytest.param(f"{TITLE}<p>Posted 3 May 2025. {characters(110)}</p>", False, id="a paragraph"),
        pytest.param(TITLE + "<p>Line</p>" * 13 + DATE, True, id="some lines below"),
        pytest.param(TITLE + "<p>Line</p>" * 16 + DATE, False, id="many lines below"),
        pytest.param(DATE + "<p>Line</p>" * 2 + TITLE, True, id="just above"),
        pytest.param(DATE + "<p>Line</p>" * 3 + TITLE, False, id="far above"),
        pytest.param(TITLE + "<img>" * 100 + DATE, True, id="after a gallery"),
        pytest.param(TITLE + "<img>" * 130 + DATE, False, id="after a long gallery"),
    ],
)
def test_a_date_in_the_text_counts_in_a_short_line_near_the_title(body, is_dated):
    assert read(body).document.publish_date == ("2025-05-03" if is_dated else None)


@pytest.mark.parametrize(("before", "expected"), [(180, "2025-05-03"), (220, None)])
def test_a_date_is_looked_for_at_the_start_of_a_text(before, expected):
    assert read_date(f"{characters(before)} 3 May 2025") == expected


@pytest.mark.parametrize(("size", "is_name"), [(75, True), (85, False)])
def test_a_long_text_is_no_authors_name(size, is_name):
    assert bool(read(TITLE, f'<meta name="author" content="{"N" * size}">').document.author) == is_name


@pytest.mark.parametrize(("portraits", "expected"), [(1, "Sample Writer"), (2, None)])
def test_the_author_is_one_of_the_first_two_that_are_marked(portraits, expected):
    links = '<a rel="author" href="/a"><img></a>' * portraits + '<a rel="author" href="/a">Sample Writer</a>'
    assert read(TITLE + links).document.author == expected
