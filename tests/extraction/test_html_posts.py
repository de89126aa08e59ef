"""What stands around the text of a post: teasers, prompts and widgets."""

import pytest

from sitecrawler.extraction.html import extract_page
from sitecrawler.extraction.html.choose.prompts import is_prompt

STORY = "".join(
    f"<p>Die Mühle Nummer {n} steht dort, wo der Fluss das Tal verlässt, und mahlt seit dreihundert Jahren das Korn "
    "von sechs Dörfern, ohne je eine Saison auszusetzen.</p>"
    for n in range(6)
)
CARDS = "".join(
    f'<div class="teaser"><h3><a href="/{n}">Das Wehr Nummer {n}</a></h3><p>Wie das Wasser zum Rad kommt …</p></div>'
    for n in range(4)
)
THEME = "".join(f'<div class="promo-{n}"><a href="/{n}">Angebot {n}</a></div>' for n in range(20))


def text_of(body):
    return extract_page(f"<!doctype html><meta charset=utf-8><body>{body}".encode(), "text/html", "").document.text


def post(text, after=""):
    return f'<main><article><h1>Die Mühle</h1><div class="entry-content">{text}</div></article>{after}</main>'


def test_a_plain_post_loses_its_teasers_and_keeps_a_telephone_number():
    text = text_of(post(STORY, f'<div class="related">{CARDS}</div><div class="widget">Tel. 01632 960 001</div>'))
    assert "Wehr" not in text and "01632 960 001" in text and text.count("Nummer") == 6


def test_a_plain_post_keeps_all_that_is_amid_its_text():
    assert "Karte" in text_of(post(f'{STORY}<div class="share widget"><a href="/k">Karte</a></div>{STORY}'))


def test_a_plain_page_that_is_no_post_keeps_its_cards():
    assert text_of(f"<main><h1>Die Mühle</h1>{STORY}<div>{CARDS}</div></main>").count("Wehr") == 4


@pytest.mark.parametrize("introduction", ["", STORY], ids=["bare", "introduced"])
def test_a_plain_listing_of_posts_keeps_them_all(introduction):
    assert (
        text_of(f"<main><h1>Neues</h1><div>{introduction}</div>{CARDS.replace('teaser', 'hentry') * 4}</main>").count(
            "Wehr"
        )
        == 16
    )


def test_a_pointer_to_another_article_goes_from_amid_the_text():
    pointer = '<p>Lesen Sie auch: <a href="/wehr">Das Wehr und wie das Wasser zum Rad kommt</a></p>'
    text = text_of(post(STORY + pointer + STORY.replace("Mühle", "Säge")) + THEME)
    assert "Wehr" not in text and text.count("Nummer") == 12


def test_the_h1_of_a_widget_is_no_title():
    widget = '<div class="sidebar"><div class="widget"><h1 class="widget-title">Archiv</h1></div></div>'
    text = text_of(post(STORY) + THEME + widget)
    assert text.startswith("# Die Mühle") and "Archiv" not in text


@pytest.mark.parametrize("text", ["Related posts", "Das könnte Sie auch interessieren", "À lire aussi", "Czytaj też:"])
def test_a_prompt_is_known_in_many_languages(text):
    assert is_prompt(text)


@pytest.mark.parametrize("text", ["Newsletter", "Share prices", "Read the manual", ""])
def test_one_such_word_makes_no_prompt(text):
    assert not is_prompt(text)


def test_a_busy_manual_keeps_its_synopsis_and_its_pointers():
    code = "".join(f"<pre>mahlen --stein {n}</pre>" for n in range(5))
    pointer = '<p>Read also: <a href="/wehr">Das Wehr und wie das Wasser zum Rad kommt</a></p>'
    synopsis = '<div class="widget"><p><code>mahlen</code> [Sack]</p></div>'
    text = text_of(post(STORY + pointer + code + STORY.replace("Mühle", "Säge"), synopsis) + THEME)
    assert "Das Wehr" in text and "`mahlen` [Sack]" in text
