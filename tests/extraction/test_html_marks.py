"""Ticks, crosses, icons and lines through words keep their meaning."""

import pytest

from sitecrawler.extraction.html import extract_page


def markdown(body):
    return extract_page(body.encode(), "text/html", "").document.text


@pytest.mark.parametrize(
    "ticked, unticked",
    [
        ('<li><input type="checkbox" disabled checked> ', '<li><input type="checkbox" disabled> '),
        ('<li><label><input type="checkbox" checked><span></span></label>', '<li><p><input type="checkbox">'),
        ('<li><span role="checkbox" aria-checked="true"></span>', '<li role="checkbox" aria-checked="false">'),
        ('<li class="checked">', "<li>"),
    ],
    ids=range(4),
)
def test_ticked_and_unticked_items_differ(ticked, unticked):
    text = markdown(f'<ul class="task-list">{ticked}Export{unticked}Import</ul>')
    assert text.replace("\n\n", "\n") == "- [x] Export\n- [ ] Import"


@pytest.mark.parametrize(
    "first, second, expected",
    [
        ('<i class="fa fa-check"></i>', '<i class="fa fa-times"></i>', "- ✓ Export\n- ✗ Import"),
        ('<svg class="lucide-check"></svg>', '<svg class="lucide-x"></svg>', "- ✓ Export\n- ✗ Import"),
        ('<i class="fa fa-check"></i>', '<i class="fa fa-check"></i>', "- Export\n- Import"),
        ('<input type="checkbox">', '<input type="checkbox">', "- Export\n- Import"),
    ],
    ids=range(4),
)
def test_marks_are_written_where_they_tell_items_apart(first, second, expected):
    assert markdown(f"<ul><li>{first}Export<li>{second}Import</ul>") == expected


@pytest.mark.parametrize(
    "price, expected",
    [
        ('<span style="color: red; text-decoration: line-through">45</span>', "~~45~~"),
        ('<b style="text-decoration-line:underline line-through">45</b>', "~~45~~"),
        ('<span class="text-sm line-through">45</span>', "~~45~~"),
        ('<span class="text-decoration-line-through"><s>45</s></span>', "~~45~~"),
        ('<del style="text-decoration: line-through">45</del>', "~~45~~"),
        ('<span class="hover:line-through walkthrough">45</span>', "45"),
    ],
    ids=range(6),
)
def test_a_price_struck_by_its_style(price, expected):
    assert markdown(f"<p>Now {price} 39</p>") == f"Now {expected} 39"


def table(*cells):
    return markdown("<table><tr>" + "<th>Plan" * len(cells) + "<tr><td>" + "<td>".join(cells)).splitlines()[-1]


@pytest.mark.parametrize(
    "yes, no",
    [
        ('<i class="fas fa-check no-print"></i>', '<i class="fas fa-xmark"></i>'),
        ('<span class="bi bi-check2"></span>', '<span class="bi bi-x-lg"></span>'),
        ('<svg><use href="/icons.svg#tick"/></svg>', '<svg><use href="/icons.svg#cross"/></svg>'),
        ('<img src="/img/yes.png">', '<img src="/img/no.png" alt="">'),
        ('<i class="material-icons">done</i>', '<span class="material-symbols-outlined">close</span>'),
    ],
    ids=range(5),
)
def test_an_unlabelled_icon_is_read_by_its_name(yes, no):
    assert table(yes, no, "") == "| ✓ | ✗ |  |"


def test_icons_without_names_are_told_apart():
    one, other = '<svg><path d="M1 1"/></svg>', '<svg><path d="M2 2"/></svg>'
    assert table(one, other, one) == "| [icon 1] | [icon 2] | [icon 1] |"
    assert table(one, '<img src="spacer.gif">') == "| [icon] |  |"


def test_a_layout_table_gets_no_icons():
    assert markdown('<table><tr><td><img src="corner.gif"><td>Welcome</table>') == "Welcome"


def test_a_box_struck_by_its_class():
    assert markdown('<div class="line-through">45</div><div>39</div>') == "~~45~~\n\n39"


def test_a_struck_price_is_parted_from_the_one_it_touches():
    assert markdown('<p>$39<span class="line-through">$45</span></p>') == "$39 ~~$45~~"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<ul><li>Export<li class="line-through text-gray">Import</ul>', "- Export\n- ~~Import~~"),
        ('<h3 class="line-through">49 EUR</h3><p>Now less.</p>', "### ~~49 EUR~~\n\nNow less."),
        ('<p>5<span class="sr-only">+</span><span>1</span>/<span>2</span> inches</p>', "5 1/2 inches"),
        ('<div class="flex gap-2"><span>Seats</span><span>4</span><span>20 kg</span></div>', "Seats 4 20 kg"),
        ('<div class="flex"><span>2</span><span>5</span><span>0</span></div>', "250"),
        ("<div><span>CO</span><span>2</span></div>", "CO2"),
        ('<p><span class="counter-number" data-to-value="250">0</span> branches</p>', "250 branches"),
        ('<p><span class="count" data-target="#cart">0</span> items</p>', "0 items"),
        ('<p><span class="count" data-to="9">7</span> seats</p>', "7 seats"),
    ],
    ids=range(9),
)
def test_a_figure_reads_as_it_is_shown(markup, expected):
    assert markdown(markup) == expected
