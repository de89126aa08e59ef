"""Readers' comments, and the form in which they are written."""

import pytest

from sitecrawler.extraction.html import extract_page

STORY = "".join(
    f"<p>In year {n} the mill stood where the river leaves the valley, and it ground the grain of six villages from "
    "the first frost until the water was too high to work.</p>"
    for n in range(8)
)
FIELDS = '<label>Your words</label><textarea name="comment"></textarea><label>Your name</label><input name="author">'
REPLIES = [
    "Try the blue cable.",
    "The miller told me that the stones are dressed twice a year. " * 4 + "Is it so?",
    "Yes",
]
THEME = "".join(f'<div class="promo-{n}"><a href="/{n}">Offer {n}</a></div>' for n in range(20))
on_both_kinds_of_page = pytest.mark.parametrize("theme", ["", THEME], ids=["plain", "busy"])


def text_of(main, theme=""):
    page = f"<!doctype html><title>Mill</title><body><main><h1>The mill</h1>{main}</main>{theme}"
    return extract_page(page.encode(), "text/html", "").document.text


def thread(replies=REPLIES, heading=""):
    items = "".join(
        f'<div class="comment"><div class="comment-author"><a href="/u">member {name}</a></div><p>{words}</p></div>'
        for name, words in zip("abc", replies, strict=False)
    )
    return f'<div id="comments">{heading}{items}</div>'


@on_both_kinds_of_page
@pytest.mark.parametrize(
    "form",
    [
        f'<div id="respond"><h3>Your turn</h3><p>Your address stays private.</p><form>{FIELDS}</form></div>',
        f'<h3>Your turn</h3><form action="/post"><p>Your address stays private.</p>{FIELDS}</form>',
        f'<h3>Your comment</h3><p>Your address stays private.</p><div><form id="commentform">{FIELDS}</form></div>',
        '<div id="respond" class="comment-respond"><h3>Your turn</h3><p>Your login is needed.</p></div>',
    ],
    ids=["in its box", "after its heading", "after a note", "behind a login"],
)
def test_a_comment_form_goes_with_its_heading_and_notes(form, theme):
    text = text_of(STORY + form, theme)
    assert "Your" not in text and text.count("In year") == 8


def test_the_section_before_a_comment_form_stays():
    text = text_of(f'{STORY}<h2>Hours</h2><p>Nine to five.</p><form id="commentform">{FIELDS}</form>')
    assert text.endswith("## Hours\n\nNine to five.")


def test_a_contact_form_is_no_comment_form():
    form = '<h2>Write to us</h2><form><p>We answer within a day.</p><textarea name="comments"></textarea></form>'
    assert "## Write to us\n\nWe answer within a day." in text_of(form)


def test_a_form_around_the_whole_text_stays():
    assert text_of(f'<form action="/comments">{STORY * 2}{FIELDS}</form>').count("In year") == 16


@on_both_kinds_of_page
def test_a_thread_keeps_every_reply_under_a_heading(theme):
    _, heading, after = text_of(f"<div>{STORY}</div>{thread()}", theme).partition("\n## Comments\n")
    assert heading and all(reply in after for reply in REPLIES)


@on_both_kinds_of_page
def test_the_replies_under_an_article_are_treated_alike(theme):
    text = text_of(f'<article><div class="entry-content">{STORY}</div></article>{thread()}', theme)
    assert len({reply in text for reply in REPLIES}) == 1 and text.count("In year") == 8


@pytest.mark.parametrize("place", ["inside", "before"])
def test_a_heading_that_says_so_is_not_doubled(place):
    heading = "<h2>3 Kommentare</h2>"
    text = text_of(STORY + (thread(heading=heading) if place == "inside" else heading + thread()))
    assert "## 3 Kommentare" in text and "Comments" not in text


def test_a_heading_in_a_comment_stays_below_that_of_the_comments():
    text = text_of(STORY + thread(["</p><h2>Refunds</h2><p>Any time."]))
    assert "\n### Refunds\n" in text.partition("\n## Comments\n")[2]


@pytest.mark.parametrize("name", ["comment", "has-comments", "comments-open", "recent-comments"])
def test_a_name_alone_makes_no_comments(name):
    text = text_of(f'<div class="{name}">{STORY}</div>')
    assert "Comments" not in text and text.count("In year") == 8


def test_a_manuals_section_about_comments_is_not_readers_comments_and_a_french_how_is_no_heading_for_them():
    def text_of(markup):
        return extract_page(f"<h1>Bells</h1>{markup}".encode(), "text/html", "https://a.test/").document.text

    assert "Comments" not in text_of('<section id="doc-comments"><h2>Docstrings</h2><ul><li><p>Use them.</p></ul>')
    reply = '<div id="comments"><div class="comment"><cite>Zoé</cite><p>Merci.</p></div></div>'
    assert "## Comments" in text_of(f"<h2>Comment ça marche</h2>{reply}")
