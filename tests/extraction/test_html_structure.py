"""What a page builds from roles, slots, frames and boxes reads as it is seen."""

import pytest

from sitecrawler.extraction.html import extract_page


def markdown(body):
    return extract_page(body.encode(), "text/html", "").document.text


def row(role, *cells):
    return '<div role="row">' + "".join(f'<span role="{role}">{cell}</span>' for cell in cells) + "</div>"


HEAD = row("columnheader", "Plan", "Seats")
INNER = "<table><tr><td>S<td>3<tr><td>M<td>4</table>"


@pytest.mark.parametrize(
    "body, last",
    [
        (f'<div role="table">{HEAD}{row("cell", "Solo", "")}</div>', "Solo | "),
        (f'<ul role="grid"><li role="rowgroup">{HEAD}<li>{row("gridcell", "Duo", "<p>2</p>")}</ul>', "Duo | 2"),
        (f'<div role="table">{HEAD}<p role="row"><b role="cell" aria-colindex="2">2</b></div>', " | 2"),
        (f'<div role="table">{HEAD}<p role="row"><b role="cell" aria-colspan="2">Any</b></div>', "Any | Any"),
        (f"<table><tr><th>Plan<th>Seats<tr><td>Duo<td>{INNER}</table>", "Duo | S, 3; M, 4"),
        (f"<table><tr><td>Plan<td>Seats<tr><td>Duo<td>{INNER}</table>", "Duo | S, 3; M, 4"),
        (
            "<table><tr><th>Plan<th>Seats<tr><td>Duo<td><table><tr><th>Size<th>Fee<tr><td>S<td>3</table></table>",
            "Duo | Size: S, Fee: 3",
        ),
    ],
    ids=range(7),
)
def test_tables_have_whole_rows(body, last):
    assert markdown(body) == f"| Plan | Seats |\n| --- | --- |\n| {last} |"


def test_a_table_of_data_in_a_layout_table_stays_one():
    assert "| M | 4 |" in markdown(f'<table><tr><td colspan="2">Mill<tr><td>Welcome<td>{INNER}</table>')


@pytest.mark.parametrize("lead", ["Fill it in.", "<p>Fill it in.</p>", ""])
def test_a_table_in_a_numbered_step(lead):
    text = markdown(f"<ol><li>Open.<li>{lead}{INNER}<li>Save.</ol>")
    assert "\n   | M | 4 |\n" in text and text.endswith("3. Save.")


def shadow(inside, children):
    return f'<x-card><template shadowrootmode="open">{inside}</template>{children}</x-card>'


@pytest.mark.parametrize(
    "body",
    [
        shadow('<p>Rye costs <slot name="fee">nothing</slot> a <slot></slot>.</p>', 'kilo<b slot="fee">3 EUR</b>'),
        shadow('<p>Rye costs <slot name="fee">3 EUR</slot> a kilo.</p>', ""),
        shadow(shadow("Rye <slot></slot> a kilo.", 'costs <slot name="fee"></slot>'), '<b slot="fee">3 EUR</b>'),
        '<iframe srcdoc="<title>Fees</title><p>Rye costs 3 EUR a kilo.</p><script>go()</script>"></iframe>',
        "<iframe srcdoc=\"<iframe srcdoc='Rye costs 3 EUR a kilo.'></iframe>\"></iframe>",
    ],
    ids=range(5),
)
def test_embedded_text_stands_where_it_is_seen(body):
    assert markdown(f"<p>Before</p>{body}<p>After</p>") == "Before\n\nRye costs 3 EUR a kilo.\n\nAfter"


@pytest.mark.parametrize(
    "word",
    [
        "<ruby>図書<rt>としょ</rt></ruby><ruby>館<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>",
        "<ruby>\n <rb>図書</rb>\n <rb>館</rb>\n <rtc><rt>としょ<rt>かん</rtc>\n</ruby>",
    ],
    ids=range(2),
)
def test_readings_do_not_split_words(word):
    assert markdown(f"<div>{word}は休みです。</div>") == "図書館は休みです。"


@pytest.mark.parametrize("alt", ["Visits rose from 200 to 900", "来館者は五月から六月に増えた"])
@pytest.mark.parametrize("wrapper", ["<figure>{}</figure>", '<a href="/large.png">{}</a>'])
def test_a_description_is_kept_once(alt, wrapper):
    picture = wrapper.format(f'<img src="c.png" alt="{alt}">')
    assert markdown(f"<p>See.</p>{picture * 2}") == f"See.\n\n[Image: {alt}]"


@pytest.mark.parametrize(
    "picture",
    [
        '<img alt="Screen shot of May 3.png">',
        '<img alt="The Old Mill company logo">',
        '<img alt="A small green arrow" width="16">',
        '<img alt="Chart">',
        '<img alt="How we grind our flour">',
        '<img alt="The wheel in winter">',
        '<a href="/other"><img alt="Ten loaves to bake today"></a>',
    ],
)
def test_a_description_that_says_nothing_is_left_out(picture):
    body = f"<h1>How we grind our flour</h1><figure>{picture}<figcaption>Fig. 1: the wheel in winter</figure>"
    assert markdown(body) == "# How we grind our flour\n\nFig. 1: the wheel in winter"


@pytest.mark.parametrize(
    "box",
    [
        '<div class="tip"><h3 class="title">Tip</h3>{}</div>',
        '<div class="alert alert-info"><div><h4>Tip</h4></div>{}</div>',
        '<div role="note"><h2>Tip</h2>{}</div>',
        "<aside><h3>Tip</h3>{}</aside>",
    ],
)
def test_a_note_opens_no_section(box):
    assert markdown("<h2>Sifting</h2>" + box.format("<p>Go slowly.</p>")) == "## Sifting\n\nTip\n\nGo slowly."


@pytest.mark.parametrize(
    "box",
    [
        '<section id="warning"><h2>Warning</h2><p>Dust.</p></section>',
        '<div class="release-note"><h2>Warning</h2><p>Dust.</p></div>',
        '<div class="note"><h2>Warning</h2><p>Dust.</p><h2>More</h2></div>',
    ],
)
def test_a_section_keeps_its_heading(box):
    assert markdown(box).startswith("## Warning")


@pytest.mark.parametrize(
    "markup",
    [
        '<title>refunds [Mill Wiki]</title><h1><a href="/doku.php?id=start">Mill Wiki</a></h1><h1>Refunds</h1>',
        '<title>Refunds [Mill Wiki]</title><h1><a href="/start" accesskey="h">Mill Wiki</a></h1>',
        '<title>Refunds</title><h1><a href="https://example.com/">Mill Wiki</a></h1><h2>Terms</h2>',
        '<title>Refunds</title><div id="logo"><h1>Mill Wiki</h1></div>',
        "<title>Refunds - Mill Wiki</title><h1>Mill Wiki</h1><main><h1>Refunds</h1></main>",
        '<h1 class="site-title">Mill Wiki</h1><h1>Refunds</h1>',
    ],
    ids=range(6),
)
def test_a_logo_is_neither_title_nor_heading(markup):
    document = extract_page(markup.encode(), "text/html", "").document
    assert document.title == "Refunds" and "# Mill Wiki" not in document.text


@pytest.mark.parametrize(
    "heading, title",
    [
        ('<h1 id="logo-rules">Logo rules</h1>', "Logo rules"),
        ('<h1><a href="/">Mill</a> rules</h1>', "Mill rules"),
        ('<h1><a href="/rules">Rules</a></h1>', "Rules"),
    ],
)
def test_other_headings_are_no_logo(heading, title):
    assert markdown(f"<title>{title} | Mill</title>{heading}") == f"# {title}"


def test_among_many_pictures_only_those_that_inform_are_described():
    alts = ("A baker smiling at work", "Loaves on a wooden shelf", "Wheat in the evening sun", "Map of the three mills")
    assert (
        markdown("<p>See.</p>" + "".join(f'<p><img alt="{alt}"></p>' for alt in alts)) == f"See.\n\n[Image: {alts[3]}]"
    )


def test_a_template_of_a_table_is_not_shown():
    assert markdown(f'<p>Plans</p><template role="table">{HEAD}</template>') == "Plans"
