"""How far apart, how long and how many the parts of a table, a set of tabs, code or a picture may be."""

from html import escape

import pytest

from sitecrawler.extraction.html.render.markdown import to_markdown
from tests.extraction.html_maker import body_of, characters, letters, read, styled_boxes, text_of, wrapped


def table(*rows):
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def is_table(markup):
    return "| --- |" in text_of(markup)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            ("<th rowspan=2>Day<th colspan=2>Summer", "<th>Adult<th>Child", "<td>Mon<td>8<td>4"),
            ["| Day | Summer Adult | Summer Child |", "| Mon | 8 | 4 |"],
        ),
        (
            ("<td><th colspan=2>Summer", "<td><th>Adult<th>Child", "<th>Mon<td>8<td>4"),
            ["|  | Summer Adult | Summer Child |", "| Mon | 8 | 4 |"],
        ),
        (("<th>Day<th>Fee", "<th>Mon<td>8"), ["| Day | Fee |", "| Mon | 8 |"]),
        (("<th>Day<th>Fee", "<th>Mon<th>8"), ["| Day | Fee |", "| Mon | 8 |"]),
        (
            ("<th>Day<th>Fee", "<th colspan=2>Summer", "<td>Mon<td>8"),
            ["| Day | Fee |", "| Summer | Summer |", "| Mon | 8 |"],
        ),
    ],
    ids=["stacked", "empty corner", "row heading", "nothing but headings", "section"],
)
def test_stacked_heading_rows_are_joined_and_no_other_rows(rows, expected):
    assert [line for line in text_of(table(*rows)).splitlines() if "---" not in line] == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<span>Water</span><span>mill</span>", "Watermill"),
        ("<span>W</span><span>atermill</span>", "Watermill"),
        ('The <span class="a">water</span><span class="b">mill</span>', "The watermill"),
        ("<span>12</span><span>.50</span>", "12.50"),
        ('<span class="label">Colour</span><span class="value">red</span>', "Colour red"),
        ("<span>Colour</span><span>Red</span>", "Colour Red"),
        ("<span>Weight</span><span>25 kg</span>", "Weight 25 kg"),
        ('<a href="/a">rye</a><a href="/b">oats</a>', "rye oats"),
    ],
)
def test_spans_that_touch_are_parted_only_between_two_words(markup, expected):
    assert text_of(f"<div>{markup}</div>") == expected


@pytest.mark.parametrize(("size", "is_data"), [(900, True), (1100, False)])
def test_a_long_cell_with_paragraphs_is_a_column_of_the_page(size, is_data):
    assert is_table(table(f"<td>Rye<td><p>{characters(size)}", "<td>Oats<td>None")) == is_data


@pytest.mark.parametrize(
    ("headed", "size", "is_data"), [(0, 180, True), (0, 220, False), (3, 220, True), (2, 220, False)]
)
def test_a_table_around_a_table_holds_data_if_its_cells_are_short_or_most_rows_are_headed(headed, size, is_data):
    rows = [f"<{'th' if number < headed else 'td'}>Row<td>{letters(size)}" for number in range(4)]
    assert is_table(table(*rows, f"<td>Sizes<td>{table('<td>S<td>M')}")) == is_data


@pytest.mark.parametrize(("size", "is_repeated"), [(40, True), (41, False)])
def test_a_short_header_of_an_inner_table_is_repeated_in_each_row(size, is_repeated):
    inner = table(f"<th>{characters(size)}<th>Fee", "<td>S<td>3", "<td>M<td>4")
    assert text_of(table("<th>Kind<th>Fees", f"<td>Rye<td>{inner}")).count("Fee: ") == 2 * is_repeated


@pytest.mark.parametrize(("span", "is_data"), [(1500, True), (2500, False)])
def test_spans_may_add_two_million_characters(span, is_data):
    assert is_table(table("<th>Kind<th>Fee", f"<td colspan={span}>{characters(1000)}")) == is_data


def aria_row(attribute):
    """The last row of a table of roles, whose second cell has the attribute."""
    heading = '<div role="columnheader">H</div>' * 3
    cells = f'<div role="cell">a</div><div role="cell" {attribute}>b</div>'
    text = text_of(f'<div role="table"><div role="row">{heading}</div><div role="row">{cells}</div></div>')
    return [cell.strip() for cell in text.splitlines()[-1].split("|")[1:-1]]


@pytest.mark.parametrize(("skipped", "place"), [(20, 21), (21, 1)])
def test_a_row_may_skip_twenty_columns(skipped, place):
    assert aria_row(f'aria-colindex="{skipped + 2}"').index("b") == place


@pytest.mark.parametrize(("span", "expected"), [("100", ["a", "b", "b"]), ("100000", ["a", "b", ""])])
def test_a_span_reaches_the_edge_unless_it_is_absurd(span, expected):
    assert aria_row(f'aria-colspan="{span}"') == expected
    assert text_of(table("<th>H<th>H<th>H", f"<td>a<td colspan={span}>b")).endswith(f"| {' | '.join(expected)} |")


@pytest.mark.parametrize(("kinds", "last"), [(5, "[icon 5]"), (6, "[image]")])
def test_a_few_kinds_of_icon_are_numbered(kinds, last):
    rows = [f'<td>Rye<td><i class="icon-{number}"></i>' for number in range(kinds)]
    assert text_of(table("<th>Kind<th>Grade", *rows)).endswith(f"| {last} |")


def test_ratings_out_of_ten_are_told_apart():
    stars = ['<i class="star"></i>' * full + '<i class="star-o"></i>' * (10 - full) for full in (9, 10)]
    assert "[icon 2]" in text_of(table("<th>Kind<th>Grade", *(f"<td>Rye<td>{rating}" for rating in stars)))


@pytest.mark.parametrize(("before", "is_kept"), [(7, True), (8, False)])
def test_a_choice_is_content_if_one_of_its_first_options_has_a_price(before, is_kept):
    assert ("£4" in text_of(f"<p>Flour</p><select>{'<option>Plain' * before}<option>Rye £4</select>")) == is_kept


def has_labels_in_place(markup):
    return text_of(markup).split() == ["Rye", "Dark.", "Oats", "Pale."]


def role_tabs(first="Rye", between="", depth=0):
    tabs = f'<div role="tablist"><div role="tab">{first}</div><div role="tab">Oats</div></div>'
    return tabs + between + wrapped('<div role="tabpanel">Dark.</div><div role="tabpanel">Pale.</div>', depth)


@pytest.mark.parametrize(("size", "is_label"), [(140, True), (160, False)])
def test_a_long_text_is_no_label_of_a_tab(size, is_label):
    assert (f"{letters(size)}\n\nDark." in text_of(role_tabs(letters(size), "<p>Choose one.</p>"))) == is_label


@pytest.mark.parametrize(("depth", "are_paired"), [(3, True), (4, False)])
def test_tabs_and_their_panels_stand_near_each_other(depth, are_paired):
    assert has_labels_in_place(role_tabs(depth=depth)) == are_paired
    buttons = '<input type="radio" id="a"><input type="radio" id="b">'
    labels = wrapped('<label for="a">Rye</label><label for="b">Oats</label>', depth)
    assert has_labels_in_place(f"<div>{buttons}{labels}<div>Dark.</div><div>Pale.</div></div>") == are_paired


def test_tabs_after_a_box_with_other_tabs_keep_their_own_panels():
    later = role_tabs("Spelt").replace("Dark.", "Nutty.")
    assert "Spelt\n\nNutty." in text_of(wrapped(role_tabs(), 1) + later)


@pytest.mark.parametrize(("depth", "are_tabs"), [(2, True), (3, False)])
def test_links_are_tabs_if_a_box_near_them_is_called_so(depth, are_tabs):
    links = wrapped('<a href="#a" data-toggle="x">Rye</a> <a href="#b" data-toggle="x">Oats</a>', depth)
    markup = f'<div class="tabs">{links}</div><div id="a">Dark.</div><div id="b">Pale.</div>'
    assert has_labels_in_place(markup) == are_tabs


def test_the_panels_of_radio_buttons_may_follow_their_box_with_comments_between():
    tabs = '<div class="tabs"><label><input type="radio">Rye</label><label><input type="radio">Oats</label></div>'
    assert has_labels_in_place(f"{tabs}\n<!-- 1 -->\n<div>Dark.</div>\n<!-- 2 -->\n<div>Pale.</div>")


@pytest.mark.parametrize(("depth", "is_code"), [(3, True), (4, False)])
def test_lines_are_code_if_a_box_near_them_is_called_so(depth, is_code):
    lines = wrapped('<div class="line">a = 1</div><div class="line">b = 2</div>', depth)
    assert ("```" in text_of(f'<div class="code">{lines}</div>')) == is_code


@pytest.mark.parametrize(("depth", "fence"), [(1, "```toml\n"), (2, "```\n")])
def test_the_language_of_code_is_named_at_most_two_boxes_out(depth, fence):
    block = wrapped("<pre><code>a = 1</code></pre>", depth)
    assert text_of(f'<div class="language-toml">{block}</div>').startswith(fence)


@pytest.mark.parametrize("page", [table("<td>{}<td><code>grind()</code>"), "<div>{}</div><pre>grind()</pre>"])
@pytest.mark.parametrize(("depth", "is_gutter"), [(1, True), (2, False)])
def test_a_gutter_is_named_by_one_of_its_first_elements(page, depth, is_gutter):
    number = wrapped('<span class="gutter">1</span>', depth, "span")
    assert ("1" not in text_of(page.format(number))) == is_gutter


@pytest.mark.parametrize("page", ["<div>Run<br><img>{}</div>", "<div>{}<img><br>to start</div>"])
def test_code_with_words_nearby_stays_inline(page):
    assert "```" not in text_of(page.format("<code>a\nb</code>"))


@pytest.mark.parametrize(("depth", "is_read"), [(3, True), (4, False)])
def test_frames_within_frames_are_read_three_deep(depth, is_read):
    markup = "Innermost"
    for _ in range(depth):
        markup = f'<p>Frame</p><iframe srcdoc="{escape(markup)}"></iframe>'
    assert ("Innermost" in text_of(markup)) == is_read


@pytest.mark.parametrize(("before", "is_xhtml"), [(900, True), (1100, False)])
def test_xhtml_says_so_near_its_start(before, is_xhtml):
    head = f'<!-- {" " * before} --><meta xmlns="http://www.w3.org/1999/xhtml"><script src="/a.js"/>'
    assert (read("<p>Open.</p>", head).document.text == "Open.") == is_xhtml


@pytest.mark.parametrize(("value", "mark"), [(3999, "(mmmcmxcix)"), (4000, "(4000)"), (202506110001, "(202506110001)")])
def test_a_number_too_large_for_roman_numerals_is_written_in_digits(value, mark):
    assert text_of(f'<ol type="i"><li>Oats</li><li value="{value}">Rye</li></ol>').endswith(f"- {mark} Rye")


@pytest.mark.parametrize(("icons", "depth", "is_heading"), [(5, 0, False), (6, 0, True), (0, 2, False), (0, 3, True)])
def test_the_title_of_a_note_opens_its_box(icons, depth, is_heading):
    title = wrapped("<img>" * icons + "<h3>Mind the step</h3>", depth)
    assert text_of(f'<div class="note">{title}<p>It is steep.</p></div>').startswith("###") == is_heading


@pytest.mark.parametrize(("depth", "anchor"), [(4, "fees"), (5, "")])
def test_a_heading_has_the_anchor_of_a_section_near_it(depth, anchor):
    (entry,) = read(f'<section id="fees">{wrapped("<h2>Fees</h2>", depth)}</section>', surroundings=True).outline
    assert entry.anchor == anchor


WORDS = "two oxen haul one new stone up our steep lane past wet barley fields".split()


def words(count):
    return " ".join(WORDS[:count])


def picture(alt, more=""):
    return f'<img src="/a" alt="{alt}" {more}>'


def described(markup):
    return to_markdown(body_of(markup), None).count("[Image:")


@pytest.mark.parametrize(
    ("more", "fewer"),
    [
        pytest.param(picture(words(10), "width=65"), picture(words(10), "width=64"), id="the size of an icon"),
        pytest.param(styled_boxes(6) + picture(words(9)), styled_boxes(6) + picture(words(8)), id="on a busy page"),
        pytest.param(picture(words(10)) + words(7), picture(words(10)) + words(8), id="its caption says it"),
        pytest.param(
            wrapped(picture(words(10)), 3) + words(10),
            wrapped(picture(words(10)), 2) + words(10),
            id="how far off a caption is",
        ),
        pytest.param(
            picture(words(10)) + f"{words(10)} {letters(600)}",
            picture(words(10)) + f"{words(10)} {letters(500)}",
            id="how long a caption is",
        ),
        pytest.param(
            picture(words(10)) + words(10) + "<img>" * 110,
            picture(words(10)) + words(10) + "<img>" * 90,
            id="a gallery has no caption",
        ),
        pytest.param(
            picture(f"{words(11)} left") + picture(f"{words(11)} right"),
            picture(f"{words(12)} left") + picture(f"{words(12)} right"),
            id="views of one thing",
        ),
    ],
)
def test_a_picture_that_is_described_and_the_nearest_that_is_not(more, fewer):
    assert described(f"<p>Mill</p>{more}") == described(f"<p>Mill</p>{fewer}") + 1
