"""The sizes and shares at which a menu, a footer, a form or a notice is taken for content."""

import pytest

from sitecrawler.extraction.html.remove.consent import is_surely_dialog
from sitecrawler.extraction.html.remove.menus import contact_lines, is_menu
from tests.extraction.html_maker import (
    URL,
    characters,
    element_of,
    letters,
    link,
    partly_linked,
    read,
    text_of,
    wrapped,
)

ARTICLE = f"<h1>Mill</h1><p>{letters(700, 'article')}</p>"
SIDEBAR = '<main><aside class="sidebar"><h1>M</h1><div class="sidebar-nav">{}</div></aside><div><article></main>'
ADDRESS = link("a@mill.test", "mailto:a@mill.test")


@pytest.mark.parametrize(
    ("menu", "content"),
    [
        pytest.param(f"<nav><p>{partly_linked(4)}</nav>", f"<nav><p>{partly_linked(2)}</nav>", id="links in a nav"),
        pytest.param(f"<nav>{letters(90)}</nav>", f"<nav>{letters(110)}</nav>", id="text in a nav"),
        pytest.param(f"<aside>{partly_linked(8, 2)}", f"<aside>{partly_linked(6, 2)}", id="links in an aside"),
        pytest.param(SIDEBAR.format(partly_linked(6)), SIDEBAR.format(partly_linked(4)), id="links in a known menu"),
        pytest.param(
            f'<aside class="breadcrumb">{link("Home")} {letters(90)}',
            f'<aside class="breadcrumb">{link("Home")} {letters(110)}',
            id="text in a trail",
        ),
        pytest.param(f"<aside>{ADDRESS}{link('Home') * 2}", f"<aside>{ADDRESS}{link('Home')}", id="ways of contact"),
        pytest.param(
            f"<aside>{link('Shop')}{link('Rye £4')}{link('Oats')}",
            f"<aside>{link('Shop')}{link('Rye £4')}{link('Oats £3')}{link('All')}",
            id="prices",
        ),
    ],
)
def test_a_menu_and_the_nearest_thing_that_is_none(menu, content):
    assert is_menu(element_of(wrapped(menu, 1)).select_one("nav, aside"))
    assert not is_menu(element_of(wrapped(content, 1)).select_one("nav, aside"))


@pytest.mark.parametrize(("size", "has_its_words"), [(100, True), (120, False)])
def test_an_address_in_a_menu_keeps_a_line_of_words_around_it(size, has_its_words):
    (line,) = contact_lines(element_of(f"<div>{letters(size)} {ADDRESS}</div>"))
    assert line.text == (f"{letters(size)} a@mill.test" if has_its_words else "a@mill.test")


@pytest.mark.parametrize(("introduction", "is_kept"), [(280, True), (320, False)])
def test_a_page_with_little_else_is_there_for_its_index(introduction, is_kept):
    page = f"<main><h1>Guide</h1><p>{letters(introduction)}</p><nav>{link('Stones')} {link('Sails')}</nav></main>"
    assert ("Sails" in text_of(page)) == is_kept


@pytest.mark.parametrize(
    ("rest", "size", "more", "is_kept"),
    [
        pytest.param(f"<p>{letters(550)}</p>", 3000, "", True, id="little else"),
        pytest.param(f"<p>{letters(650)}</p>", 3000, "", False, id="enough else"),
        pytest.param(f"<h1>{letters(200)}</h1>", 450, "", True, id="over twice the page"),
        pytest.param(f"<h1>{letters(300)}</h1>", 450, "", False, id="under twice the page"),
        pytest.param(f"<p>{letters(100)}</p>", 220, link(letters(300)), True, id="over twice the prose"),
        pytest.param(f"<p>{letters(100)}</p>", 180, link(letters(300)), False, id="under twice the prose"),
        pytest.param("<p>Closed.</p>", 130, "", True, id="more than a notice"),
        pytest.param("<p>Closed.</p>", 110, "", False, id="a notice"),
    ],
)
def test_a_box_that_is_called_footer_may_be_the_page(rest, size, more, is_kept):
    words = letters(size, "footer")
    assert (words in text_of(f'{rest}<div class="footer"><p>{words}</p>{more}</div>')) == is_kept


@pytest.mark.parametrize(("size", "is_kept"), [(110, False), (130, True)])
def test_a_footer_without_an_end_tag_ends_where_text_begins(size, is_kept):
    assert (letters(size) in text_of(f"{ARTICLE}<footer>{link('Home')}<p>{letters(size)}</p>")) == is_kept


@pytest.mark.parametrize(
    ("notice", "rest", "is_dialog"), [(30, 500, False), (20, 500, True), (100, 150, False), (100, 70, True)]
)
def test_a_box_with_a_whole_banner_as_its_lesser_part_is_no_dialog(notice, rest, is_dialog):
    banner = f'<div class="cookie-banner">{letters(notice)}<button>OK</button></div>'
    assert is_surely_dialog(element_of(f'<div class="cookies"><p>{letters(rest)}</p>{banner}</div>')) == is_dialog


FORM = '<form id="commentform">{}<textarea name="comment"></textarea></form>'


@pytest.mark.parametrize(("size", "is_kept"), [(1400, False), (1600, True)])
def test_a_form_with_a_long_text_is_not_only_for_comments(size, is_kept):
    assert (letters(size) in text_of(ARTICLE + FORM.format(f"<p>{letters(size)}</p>"))) == is_kept


@pytest.mark.parametrize(("notes", "size", "is_kept"), [(1, 180, False), (1, 220, True), (2, 20, False), (3, 20, True)])
def test_a_few_short_notes_go_with_a_comment_form(notes, size, is_kept):
    introduction = "<h2>Leave a reply</h2>" + f"<p>{letters(size)}</p>" * notes
    assert (letters(size) in text_of(ARTICLE + introduction + FORM.format(""))) == is_kept


@pytest.mark.parametrize(
    ("markup", "short", "long"),
    [
        ('<p><span class="sr-only">{}</span></p>', letters(55), letters(65)),
        ("<button>{}</button>", characters(25), characters(26)),
        ("<noscript>JavaScript: {}</noscript>", characters(370), characters(410)),
    ],
    ids=["decoration", "button", "notice about scripts"],
)
def test_what_is_seldom_read_stays_if_it_is_long(markup, short, long):
    assert short not in text_of(ARTICLE + markup.format(short))
    assert long in text_of(ARTICLE + markup.format(long))


def surroundings(body):
    """The parts that the rest of the site may repeat, by their text."""
    page = read(body, surroundings=True)
    return {page.document.text[part.start : part.end]: part for part in page.surroundings}


def boxes(numbers):
    return "".join(f"<div>Box {number}</div>" for number in numbers)


MAIN = f"<main>{ARTICLE}</main>"


def test_three_parts_at_either_end_of_the_content_may_be_the_sites():
    found = surroundings(f"<main><h1>Mill</h1>{boxes(range(8))}</main>")
    assert list(found) == [f"Box {number}" for number in (0, 1, 2, 5, 6, 7)]


def test_of_many_parts_the_first_and_the_last_dozen_are_noted():
    assert list(surroundings(MAIN + boxes(range(30)))) == [f"Box {number}" for number in (*range(12), *range(18, 30))]


@pytest.mark.parametrize(
    ("depth", "size", "is_noted"), [(20, 50, True), (30, 50, False), (0, 2800, True), (0, 3200, False)]
)
def test_a_part_is_neither_very_deep_nor_very_long(depth, size, is_noted):
    assert bool(surroundings(wrapped(f"{MAIN}<p>{characters(size)}</p>", depth))) == is_noted


@pytest.mark.parametrize(
    ("first", "second", "parts"), [(20, 160, ["both"]), (20, 200, ["second"]), (30, 100, ["first", "second"])]
)
def test_a_sidebar_comes_apart_but_a_label_stays_with_a_short_value(first, second, parts):
    texts = {"first": characters(first, "first"), "second": characters(second, "second")}
    found = surroundings(f"{MAIN}<aside><div>{texts['first']}</div><div>{texts['second']}</div></aside>")
    texts["both"] = "\n\n".join(texts.values())
    assert list(found) == [texts[part] for part in parts]


@pytest.mark.parametrize(("size", "is_noted"), [(350, True), (400, False)])
def test_a_line_with_the_pages_own_address_is_the_sites(size, is_noted):
    assert bool(surroundings(f"<main>{ARTICLE}<p>From {URL} {characters(size)}</p></main>")) == is_noted


@pytest.mark.parametrize("name", ["widget", "text"])
@pytest.mark.parametrize(("size", "is_one_part"), [(500, True), (1200, False)])
def test_a_box_with_most_of_the_text_is_the_content_whatever_its_name(name, size, is_one_part):
    found = surroundings(f'{ARTICLE}<div class="{name}"><p>{characters(size)}</p></div>')
    assert [part.is_outside for part in found.values()] == [name == "widget"] * is_one_part


@pytest.mark.parametrize(("tenths", "is_links"), [(4, False), (6, True)])
def test_a_part_that_is_mostly_links_is_marked(tenths, is_links):
    (part,) = surroundings(f"<main>{ARTICLE}<div>{partly_linked(tenths, 2)}</div></main>").values()
    assert part.is_links == is_links
