"""Text that stands where boilerplate does, or bears its name, is kept."""

import pytest

from sitecrawler.extraction.html import extract_page

STORY = "The mill has ground the grain of six villages for three hundred years, and it has never had a season's rest."
PROSE = f"<p>{STORY}</p>" * 2
MAIN = f"<main><h1>Mill</h1>{PROSE}</main>"
LINKS = "".join(f'<a href="/{n}">Menu entry {n}</a> ' for n in range(12))
BANNER = '<div class="cookie-banner"><p>We use cookies to count our visitors.</p><button>Accept</button></div>'


def extract(body):
    return extract_page(body.encode(), "text/html", "", footer=True)


@pytest.mark.parametrize(
    "page, wanted",
    [
        (f"{MAIN}<section><h2>Hours</h2><p>9 to 5</p></section>", "## Hours\n\n9 to 5"),
        (f"{MAIN}<address>4 Weir Lane</address>", "4 Weir Lane"),
        (f"{MAIN}<pre>grind --fine</pre>", "grind --fine"),
        (f"{MAIN}<aside><p>Founded in 1721</p><div>{LINKS}</div></aside>", "Founded in 1721"),
        (f"<header><span>Call 01632 960 001</span>{LINKS}</header>{MAIN}", "Call 01632 960 001"),
        (f'<nav>{LINKS}<a href="tel:1">01632 960 001</a></nav>{PROSE}', "01632 960 001"),
        (f"<article><header><h2>Recall</h2><p>Return lot 7.</p></header>{MAIN}</article>", "Return lot 7."),
    ],
    ids=range(7),
)
def test_short_text_around_the_content_is_kept_without_the_links(page, wanted):
    text = extract(page).document.text
    assert wanted in text and STORY in text and "Menu entry" not in text


def test_a_sidebar_of_links_goes_with_its_headings():
    sidebar = f'<div><h3>Contents</h3><nav>{LINKS}</nav><h3>Next</h3><p><a href="/n">Stones</a></p></div>'
    assert extract(f'{MAIN}{sidebar}<form role="search">Search</form>').document.text == extract(MAIN).document.text


@pytest.mark.parametrize(
    "page",
    [
        f'<div id="cookie-notice-page"><h2>Our cookies</h2>{PROSE}</div>',
        f'<h1>Cookies</h1><p>Last changed in May.</p><div id="cookie-notice">{PROSE}<p>One cookie.</p></div>',
        f'<div id="cookie-notice"><h2>Our cookies</h2>{PROSE}<button>Accept</button></div>',
        f'<section id="informed-consent"><h2>Consent</h2>{PROSE}<a href="/go">I agree</a></section>',
        f'<div class="cookie-consent-pending">{PROSE}{BANNER}</div><p>Mill Ltd</p>',
        f'<div class="wrapper footer">{PROSE}<footer>© Mill Ltd</footer></div>',
        f'<h1>Essay</h1><p>See note 1.</p><footer><ol class="footnotes"><li>{STORY}</ol></footer>',
    ],
    ids=range(7),
)
def test_a_name_does_not_delete_the_page(page):
    found = extract(f'<nav>{LINKS}</nav>{page}<script src="/app.js"></script>')
    text = found.document.text
    assert STORY in text and STORY not in found.footer
    assert not any(part in text for part in ("Menu entry", "count our visitors", "©"))


def test_a_dialog_longer_than_a_short_page_goes():
    dialog = f'<div id="cookie-consent"><h2>Cookies</h2>{PROSE * 5}<button>Accept</button></div>'
    assert extract(f"{dialog}<p>Closed on Sundays.</p>").document.text == "Closed on Sundays."


@pytest.mark.parametrize("tag", ["footer", "FOOTER"])
def test_a_footer_that_is_never_closed_ends_at_its_legal_line(tag):
    page = extract(f"{PROSE}<{tag}><p>© Mill Ltd</p><p>Closed on Sundays.</p>")
    assert page.footer == "© Mill Ltd" and page.document.text.endswith("Closed on Sundays.")


@pytest.mark.parametrize(
    "box, wanted",
    [
        ('<a href="mailto:a@mill.test">a@mill.test</a> <a href="tel:1">01632 960 001</a>', "a@mill.test"),
        ('<p><a href="/r">Rye and caraway loaf</a> 4.50<p><a href="/s">Seeded spelt loaf</a> 5.50', "spelt loaf 5.50"),
        ('<p><a href="/r">Rye loaf, €4</a><p><a href="/s">Spelt loaf, €5</a>', "Spelt loaf, €5"),
    ],
    ids=range(3),
)
def test_links_with_prices_or_contacts_are_no_menu(box, wanted):
    assert wanted in extract(f'<h1>Mill</h1>{PROSE * 2}<div class="menu">{box}</div>').document.text


def test_a_trail_with_one_link_is_a_menu():
    trail = '<div class="breadcrumbs"><span>You are here:</span> <a href="/">Start</a></div>'
    page = extract_page(f"{trail}<h1>Bells</h1><p>We cast them in brass.</p>".encode(), "text/html", "https://a.test/")
    assert page.document.text == "# Bells\n\nWe cast them in brass."


def test_a_short_post_does_not_get_back_the_links_to_its_neighbours():
    neighbours = '<nav><a rel="prev" href="/a">Casting bells</a> <a rel="next" href="/c">Hanging bells</a></nav>'
    markup = f"<main><h1>Tuning</h1><p>We tune by ear.</p>{neighbours}</main>"
    assert extract_page(markup.encode(), "text/html", "https://a.test/b").document.text == "# Tuning\n\nWe tune by ear."


def test_a_widget_of_links_goes_whatever_the_names_beside_them():
    items = "".join(f'<li>{name} on <a href="/{name}">Shipping</a></li>' for name in ("Alexandra", "Bo"))
    markup = f"<main><h1>Tuning</h1><p>We tune by ear.</p></main><aside><h2>Recent</h2><ol>{items}</ol></aside>"
    assert extract_page(markup.encode(), "text/html", "https://a.test/b").document.text == "# Tuning\n\nWe tune by ear."
