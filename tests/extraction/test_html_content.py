"""What is kept of a page and what goes."""

import pytest

from sitecrawler.extraction.html import extract_page
from sitecrawler.extraction.html.choose.features import FEATURES
from sitecrawler.extraction.html.choose.scorer import load_model

ENGLISH = [
    "The mill stands where the river leaves the valley, and it has ground the grain of six villages for three "
    "hundred years without a single season's rest.",
    "Each stone is dressed by hand in the spring, when the water is too high to work and the miller has time to cut "
    "the furrows again with a steel bill.",
    "Visitors may climb to the bin floor on open days, although the ladders are steep and children must be held by "
    "the hand all the way to the top.",
    "Flour is sold at the door in paper sacks, and what is left at the end of the week goes to the baker in the "
    "square, who has bought it since he was a boy.",
]
GERMAN = [
    f"Die Mühle Nummer {n} steht dort, wo der Fluss das Tal verlässt, und mahlt seit dreihundert Jahren das Korn von "
    "sechs Dörfern, ohne je eine Saison auszusetzen."
    for n in range(5)
]
JAPANESE = [
    f"第{n}の水車小屋は川が谷を出るところにあり、三百年のあいだ六つの村の麦をひいてきました。" * 3 for n in range(6)
]
PROSE = "".join(f"<p>{text}</p>" for text in ENGLISH)
LINKS = "".join(f'<li><a href="/{n}">Menu entry {n}</a></li>' for n in range(8))
SCRIPT = '<script src="/app.js"></script>'


def extract(body, **options):
    return extract_page(f"<!doctype html><title>Mill</title><body>{body}".encode(), "text/html", "", **options)


def text_of(body):
    return extract(body).document.text


def busy(content):
    """A page with the many kinds of box that send it to the scorer."""
    teasers = "".join(
        f'<div class="related-post card-{n}"><a href="/{n}">Another story to read, number {n}</a></div>'
        for n in range(20)
    )
    return (
        f'<nav><ul>{LINKS}</ul></nav><main><article><h1>The mill</h1><div class="entry-content">{content}</div>'
        f'</article></main><div class="related"><h2>Related posts</h2>{teasers}</div>'
        '<div class="newsletter"><form><p>Subscribe to our newsletter</p><input></form></div>'
    )


def test_the_model_was_trained_with_the_present_features():
    assert load_model()["features"] == list(FEATURES)


@pytest.mark.parametrize("paragraphs", [ENGLISH, GERMAN, JAPANESE], ids=["en", "de", "ja"])
def test_a_busy_page_gives_its_article_alone(paragraphs):
    assert text_of(busy("".join(f"<p>{text}</p>" for text in paragraphs))) == "\n\n".join(["# The mill", *paragraphs])


def test_a_busy_page_keeps_code_tables_and_short_lines_amid_its_text():
    extras = (
        '<p><a href="/map">Map</a></p><h2>Fees</h2><div class="widget"><table><tr><th>Sack<th>Price<tr><td>1 kg<td>3'
        '</table></div><div class="share"><pre>grind --fine</pre></div>'
    )
    text = text_of(busy(f"{PROSE}{extras}<p>{GERMAN[0]}</p>"))
    assert "Map\n\n## Fees\n\n| Sack | Price |" in text and "```\ngrind --fine\n```" in text


def test_a_busy_page_keeps_the_answer_under_a_kept_question():
    faq = '<h2>Do you deliver?</h2><div class="modal popup">Fridays only</div>'
    assert "Do you deliver?\n\nFridays only" in text_of(busy(f"{PROSE}{faq}<p>{GERMAN[0]}</p>"))


def test_a_busy_page_keeps_a_telephone_number_beside_its_text():
    assert "01632 960 001" in text_of(busy(f"{PROSE}<div>Tel. 01632 960 001</div>"))


def test_a_busy_page_of_teasers_is_not_cut_to_a_stub():
    assert text_of(busy("<p>New this week.</p>")).count("Another story") == 20


@pytest.mark.parametrize(
    "boilerplate",
    [
        f"<nav><ul>{LINKS}</ul></nav>",
        f'<div role="navigation"><ul>{LINKS}</ul></div>',
        f'<div id="topNav"><ul>{LINKS}</ul></div>',
        f'<div class="share-bar"><ul>{LINKS}</ul></div>',
        f"<div><ul>{LINKS}</ul></div>",
        '<div class="navheader"><a href="/a">Prev</a> The chapter before this one</div>',
        "<script>var tracker = 1</script><style>p {color: red}</style><template><p>Row</p></template>",
        "<noscript>Please enable JavaScript.</noscript><button>Share</button><select><option>Euro</select>",
        f'<div id="cookie-consent"><p>We use cookies.</p>{PROSE * 3}<button>Accept</button></div>',
        '<div role="dialog"><h1>Cookies</h1><p>Wir nutzen Cookies.</p><button>Alle akzeptieren</button></div>',
    ],
)
def test_boilerplate_goes(boilerplate):
    assert text_of(f"{boilerplate}<div><h1>Mill</h1><p>{ENGLISH[0]}</p></div>") == f"# Mill\n\n{ENGLISH[0]}"


@pytest.mark.parametrize(
    "wrapper",
    [
        *(f'<div class="{name}">{{}}</div>' for name in ("menu", "has-sidebar", "social", "cookie", "footer-note")),
        '<form method="post"><input type="hidden" value="x9">{}</form>',
        "<div hidden>{}</div>",
        '<div style="display: none" aria-hidden="true">{}</div>',
        "<details><summary>More</summary>{}</details>",
        "<noscript>{}</noscript>",
        '<mill-story><template shadowrootmode="open">{}</template></mill-story>',
        '<nav><a href="/">Home</a>{}',
        "<div>" * 5000 + "{}",
        "<main></main><div>{}</div>",
        '<main><p>Open today.</p></main><div class="no-sidebar">{}</div>',
        '<div role="main">{}<div role="main">Share</div></div>',
        "<main><p>Open today.</p></main><main>{}</main>",
        "<article><p>Posted today.</p><footer>{}</footer></article>",
    ],
    ids=lambda wrapper: wrapper[:40],
)
def test_text_is_kept_however_it_is_wrapped(wrapper):
    assert "\n\n".join(ENGLISH) in text_of(wrapper.format(PROSE))


def test_a_cookie_policy_is_content():
    policy = '<div id="cookie-consent"><p>We set two cookies.</p><a href="/terms">Acceptable use</a></div>'
    assert "We set two cookies." in text_of(f"<main><h1>Policy</h1>{policy}</main>")


def test_questions_on_buttons_are_kept_with_their_answers():
    faq = '<button aria-controls="a">Refunds</button><div id="a" hidden>Within a month.</div><button>Print</button>'
    assert text_of(f"<main>{faq}</main>") == "Refunds\n\nWithin a month."


def test_a_title_outside_the_landmark_is_kept():
    assert text_of("<header><h1>Hours</h1></header><main><p>Nine to five.</p></main>") == "# Hours\n\nNine to five."


@pytest.mark.parametrize("row", ["<td>{menu}<td>{text}", "<td>{text}<td>{menu}"])
def test_a_layout_table_gives_its_column_of_text(row):
    text = text_of("<table><tr>" + row.format(menu=f"<ul>{LINKS}</ul>", text=PROSE) + "</table>")
    assert text == "\n\n".join(ENGLISH)


@pytest.mark.parametrize(
    "page",
    [
        f"<h1>Index</h1><ul>{LINKS}</ul>",
        f"<h1>Index</h1><nav><ul>{LINKS}</ul></nav>",
        f"<nav><ul>{LINKS}</ul></nav>{SCRIPT}",
        f'<nav><a href="/">Home</a></nav><main><h1>Guide</h1><p>Read in order.</p><nav><ul>{LINKS}</ul></nav></main>',
        f"<div><h1>Downloads</h1>{PROSE}</div><ul>{LINKS}</ul>",
        f"<h1>Index of /</h1><hr><pre>{LINKS}</pre>",
    ],
    ids=range(6),
)
def test_a_page_of_links_keeps_them(page):
    text = text_of(page)
    assert text.count("Menu entry") == 8 and "Home" not in text


def test_the_footer_is_kept_apart_without_its_menus():
    body = (
        f"<main>{PROSE}</main><footer><h2>Explore</h2><ul>{LINKS}</ul><ul><li>4 Weir Lane, Aldwick</li>"
        '<li><a href="/jobs">Jobs</a></li><li><a href="tel:1">01632 960 001</a></li></ul>'
        '<p><a href="/a">Terms</a> | <a href="/b">Privacy</a></p><p>Mill Ltd, licence 900001.</p></footer>'
    )
    page = extract(body, footer=True)
    assert page.footer == "4 Weir Lane, Aldwick\n\n01632 960 001\n\nMill Ltd, licence 900001."
    assert page.document.text == "\n\n".join(ENGLISH)
    assert extract(body).footer == ""


def test_the_footers_of_cards_and_quotations_are_content():
    cards = "".join(f'<div><p>Sack {n}</p><div class="footer">{n} EUR</div></div>' for n in (1, 2))
    page = extract(f"{cards}<blockquote>Fine flour.<footer>A baker</footer></blockquote>", footer=True)
    assert page.footer == "" and all(part in page.document.text for part in ("1 EUR", "2 EUR", "A baker"))


@pytest.mark.parametrize(
    "body",
    [
        "",
        '<div id="root"></div><noscript>You need to enable JavaScript to run this app.</noscript>',
        "<p>Please enable JavaScript to continue.</p>",
        '<div id="app">Loading…</div>',
        '<div id="root"><p>Loading Mill Portal</p></div>',
        '<div id="root"></div><div class="legal">© 2024 Mill Ltd</div>',
        '<div id="view"></div><p>© 2024 Mill Ltd</p>',
        '<p>The best flour in the valley</p><div id="app"></div>',
        f'<div id="root"></div><div id="cookie-notice"><h2>Cookies</h2>{PROSE}</div>',
        f'<nav><ul>{LINKS}</ul></nav><div id="view"></div><footer>© Mill Ltd</footer>',
        '<header>Mill Ltd</header><a href="/">Home</a> <a href="/shop">Shop</a><app-root></app-root>',
    ],
)
def test_an_application_shell_needs_javascript(body):
    page = extract(body + SCRIPT)
    assert page.needs_javascript and page.document.text == ""


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Closed on Sundays.</p>{SCRIPT}",
        f'<p>Closed on Sundays.</p><div id="chat"></div>{SCRIPT}',
        f'<div id="app"><p>Closed on Sundays.</p></div>{SCRIPT}',
        '<p>Closed on Sundays.</p><div id="app"></div><script src="/analytics.js"></script>',
        f"<h1>Closed on Sundays.</h1>{SCRIPT}",
        f"<p>Loading bay closed on Sundays.</p>{SCRIPT}",
        f'<main><img src="sign.png" alt="Closed on Sundays."></main>{SCRIPT}',
        f'<div id="root"></div><noscript><p>Closed on Sundays.</p></noscript>{SCRIPT}',
    ],
    ids=range(8),
)
def test_a_short_page_is_no_shell(body):
    page = extract(body)
    assert not page.needs_javascript and page.document.text.endswith("losed on Sundays.")


def test_a_rendered_page_keeps_its_one_line():
    page = extract(f'<p>Closed on Sundays.</p><div id="app"></div>{SCRIPT}', rendered=True)
    assert not page.needs_javascript and page.document.text == "Closed on Sundays."


def test_an_empty_page_without_scripts_is_no_shell():
    assert not extract('<div id="root"></div><script type="application/ld+json">{}</script>').needs_javascript
