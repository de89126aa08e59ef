"""Markup that looks like a hidden state, a copy or junk and is none, beside markup that is."""

import json

import pytest

from sitecrawler.extraction.html import extract_page

FIRST = (
    "Our workshop has served the harbour town since 1987, and every order is checked by hand before it leaves. We"
    " answer letters within two working days, and we repair what we sell for as long as parts can be had. Orders that"
    " arrive before noon are packed on the same day and leave with the evening van."
)
SECOND = (
    "Deliveries to the islands take a little longer, because the ferry sails only three times a week in winter. The"
    " driver rings ahead, and leaves the parcel with a neighbour if nobody is at home when he calls."
)
LAST = (
    "The company is owned by the people who work in it, and its accounts are published every spring. Visitors may"
    " look round the workshop on the first Saturday of each month, when the apprentices show their work."
)


def read(body, title="Copper kettle"):
    markup = f'<html lang="en"><head><title>{title}</title><script src="/app.js"></script></head><body>{body}'
    return extract_page(markup.encode(), "text/html; charset=utf-8", "https://works.test/kettle")


def story(markup):
    return f"<h1>Copper kettle</h1><p>{FIRST}</p><p>{SECOND}</p>{markup}<p>{LAST}</p>"


def plain(main):
    return f'<nav><a href="/">Home</a> <a href="/about">About</a></nav><main>{main}</main>'


def busy(main):
    def boxes(names):
        return "".join(f'<div class="{name}"><a href="/{name}">{name}</a></div>' for name in names.split())

    top = boxes("top-bar brand search-box cart-icon account-box promo-strip mega-menu crumbs")
    bottom = boxes("share-bar tag-list newsletter partner-logos social-row legal-row back-top chat-bubble")
    return f'<div class="masthead">{top}</div><div class="row"><main>{main}</main></div><div class="end">{bottom}</div>'


def declared(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def product(name="Copper kettle", **offer):
    return declared({"@type": "Product", "name": name, "offers": {"priceCurrency": "EUR", **offer}})


def faq(question, answer, shown="<div hidden></div>"):
    entry = {"name": question, "acceptedAnswer": {"text": answer}}
    return f"<h3>{question}</h3>{shown}" + declared({"@type": "FAQPage", "mainEntity": [entry]})


def table(*rows):
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


IN_STOCK = "https://schema.org/InStock"
NONE = 'style="display:none"'
ITEM = f'<div class="item"><div class="title">{{}}</div><div class="content" {NONE}>{{}}</div></div>'
LICENCE = "<p>Requires a paid licence for commercial use.</p>"
BADGES = '<span class="price__badge-sale">Sale</span> <span class="price__badge-sold-out">Sold out</span>'

STATED = {
    "a control names it": (
        '<button aria-controls="stock-warning">Safety</button><hr><p>See below.</p>'
        '<div id="stock-warning" hidden>Never immerse the base.</div>',
        "Never immerse",
    ),
    "a tab names it": (
        f'<ul><li data-tab="m">Monthly</li><li data-tab="y">Yearly</li></ul><div id="m">9 EUR.</div>'
        f'<div id="y" {NONE}>90 EUR a year.</div>',
        "90 EUR",
    ),
    "a button stands before it": (f"<div><button>Shipping</button><div {NONE}>In 3 days.</div></div>", "3 days"),
    "a label stands before it": (f"<div><b>Spoiler:</b></div><div><div {NONE}>Under the mat.</div></div>", "the mat"),
    "its box is a fold": (f'<div class="faq"><div><p>Dogs</p><div {NONE}>They go free.</div></div></div>', "go free"),
    "labelled items": (ITEM.format("Shipping", "In 3 days.") + ITEM.format("Returns", "In 30 days."), "30 days"),
    "the rest of a sentence": (
        f"<p>It holds two litres<span {NONE}> up to the mark.</span></p><button>Read more</button>",
        "up to the mark",
    ),
    "it fades in": (
        '<div class="reveal" style="visibility: hidden"><p>Free delivery over 50 EUR.</p></div>',
        "over 50 EUR",
    ),
    "stale data": ('<p>39 EUR</p><p class="stock">Out of stock</p>' + product(availability=IN_STOCK), "Out of stock"),
    "a notice amid paragraphs": ('<div class="alert">Closed 24 December</div>', "Closed 24 December"),
    "a caption in a link": ('<a href="/big"><figure><figcaption>The spout</figcaption></figure></a>', "The spout"),
    "an announced list of links": (
        '<div><p>For the glaze:</p></div><div><ul><li>2 tbsp <a href="/f">plain white flour</a></li></ul></div>',
        "2 tbsp plain white flour",
    ),
    "the same words under two headings": (
        f'<h2>Desk</h2><div class="desktop">{LICENCE}</div><h2>Phone</h2><div class="mobile">{LICENCE}</div>',
        "Phone\n\nRequires",
    ),
    "a section about a cart": ('<div id="cart-drawer"><p>Turn the drawer on in the settings.</p></div>', "drawer on"),
    "an exponent in stacked headings": (
        table("<th rowspan=2>Route<th colspan=2>Summer", "<th>Adult<th>Child 10<sup>3</sup>", "<td>North<td>1<td>2"),
        "| Route | Summer Adult | Summer Child 10^3^ |",
    ),
    "bold stacked headings": (
        table(
            "<td rowspan=2><b>Route</b><td colspan=2><b>Summer</b>",
            "<td><b>Adult</b><td><b>Child</b>",
            "<td>North<td>1<td>2",
        ),
        "Summer Adult",
    ),
    "a row that names a section": (
        table("<th>Day<th>Event", "<th>Monday<td>", "<th>Friday<td>Choir"),
        "| Day | Event |",
    ),
    "bold totals": (table("<th>Day<th>Sold", "<td><b>All</b><td><b>9</b>", "<td>Monday<td>9"), "| Day | Sold |"),
    "tags": ('<div><span class="tag">copper</span><span class="tag">brass</span></div>', "copper brass"),
    "removed lines": ("<pre>x = 0\n<del>a = 1\nb = 1</del>\n<ins>a = 2</ins>\n</pre>", "- a = 1\n- b = 1\n+ a = 2"),
    "a removed item of YAML": ('<pre>- keep\n<span class="line remove">- old</span></pre>', "- keep\n- - old"),
    "a changed word": ("<pre>return <del>true</del><ins>false</ins></pre>", "return [-true-]{+false+}"),
    "a marked word": ('<pre>price = <span class="inline-remove">1</span> + 2</pre>', "price = 1 + 2"),
    "a diff in a table": (
        '<table class="diff"><tr><td class="blob-num"><td class="code deletion">verify: no'
        '<tr><td class="blob-num"><td class="code addition">verify: yes</table>',
        "- verify: no\n+ verify: yes",
    ),
    "a short answer": (faq("Do you deliver to the islands?", "Only in winter."), "Only in winter"),
    "an answer with markup": (faq("How many?", "<p>10<sup>6</sup>, not <s>30</s></p>"), "10^6^, not ~~30~~"),
    "an answer with signs": (faq("Is it hot?", "Keep it &lt;40, as x<y holds."), "Keep it <40, as x<y holds."),
    "an answer with a NUL": (faq("Is it hot?", "Luke\0warm."), "Lukewarm."),
    "a price that only looks like a figure": ("<p>Holds 2.5 litres.</p>" + product(price="25.00"), "Price: 25.00 EUR"),
    "a price with a comma": (product(price="39,90"), "Price: 39.90 EUR"),
    "a specified price": (product(priceSpecification=[{"price": 39, "priceCurrency": "EUR"}]), "Price: 39 EUR"),
    "an offer by reference": (
        declared([{"@type": "Product", "name": "Kettle", "offers": {"@id": "#o"}}, {"@id": "#o", "price": 39}]),
        "Price: 39",
    ),
    "a list of states": ("<p>Tell me when back in stock.</p>" + product(availability=[IN_STOCK]), "ability: in stock"),
    "a theme's true badge": (f'<div class="price price--sold-out">39 EUR {BADGES}</div>', "Sold out"),
}
NOT_STATED = {
    "a heap of messages": ("".join(f'<p class="mt-2 hidden">Ships in {n} weeks.</p>' for n in range(3)), "Ships"),
    "a panel that nothing opens": (f'<div id="Main_PanelClosed" {NONE}>Booking is closed.</div>', "is closed"),
    "a message after a command": ("<button>Add to bag</button><p hidden>It is in your bag.</p>", "in your bag"),
    "a site builder's message": ('<div class="w-form-fail"><div>Oops, that failed.</div></div>', "Oops"),
    "a theme's false badge": (f'<div class="price">39 EUR {BADGES}</div>', "Sold out"),
    "stale data": ("<p>39 EUR</p><button disabled>Sold out</button>" + product(availability=IN_STOCK), "in stock"),
    "a stale answer": (faq("Can I return it?", "Yes, for a month.", "<p>No, never.</p>"), "a month"),
    "a stale state": ("<p>On backorder.</p>" + product(availability=IN_STOCK), "in stock"),
    "another product's price": (product("Rival teapot", price=77), "77"),
    "a price without its tax": ("<p>£33.00 with VAT</p>" + product(price=27.5), "27.5"),
    "a price that is none": (product(price="9" * 5000), "999"),
    "a currency that is none": (product(price=5, priceCurrency="X" * 5000), "XXX"),
    "a button's other label": (
        '<p>39 EUR</p><form><button disabled><span>Add to cart<i class="d-none">Sold out</i></span></button></form>',
        "Sold out",
    ),
    "a button that waits for a choice": (
        "<p>39,00 €</p><form><select><option>Größe</select><button disabled>In den Warenkorb</button></form>",
        "Warenkorb",
    ),
}


@pytest.mark.parametrize("theme", [plain, busy])
@pytest.mark.parametrize("case", STATED)
def test_is_stated(case, theme):
    markup, words = STATED[case]
    assert words in read(theme(story(markup))).document.text


@pytest.mark.parametrize("theme", [plain, busy])
@pytest.mark.parametrize("case", NOT_STATED)
def test_is_not_stated(case, theme):
    markup, words = NOT_STATED[case]
    text = read(theme(story(markup))).document.text
    assert LAST in text
    assert words not in text


def test_an_answer_in_a_language_without_spaces_is_not_doubled():
    markup = faq("可以带狗吗？", "可以，狗在下层甲板免费乘坐。") + "<p>可以，<b>狗</b>在下层甲板免费乘坐。</p>"
    assert read(plain(story(markup))).document.text.count("下层甲板") == 1


def test_two_products_keep_the_terms_that_they_share():
    terms = (
        "<p>The battery is covered for two years from delivery, if it has never been opened.</p>"
        + f"<p>{LAST[::-1]}</p>"
    )
    cards = "".join(
        f'<div class="card"><h2>{name}</h2><p>{name} is 900 EUR.</p>{terms}</div>' for name in ("Town", "Cargo")
    )
    assert read(busy(story(cards))).document.text.count("battery is covered") == 2


def test_short_replies_between_long_ones_stay_without_a_link_to_their_place():
    said = [FIRST, "Same here.", SECOND, "+1", "Fixed in 1.0.3", LAST]
    posts = "".join(f'<div class="flex"><div>user{n}</div><div>{words}</div></div>' for n, words in enumerate(said))
    text = read(busy(f"<h1>No refund yet</h1>{posts}")).document.text
    assert [words for words in said if words not in text] == []


def test_a_thread_in_the_markup_of_a_post_keeps_its_last_reply():
    reply = '<div class="card"><h4>Re: Faint <a href="#{0}">¶</a></h4><div class="post-content"><p>{1}</p></div></div>'
    posts = "".join(reply.format(n, words) for n, words in enumerate([FIRST, SECOND, LAST, "Order part H-203"]))
    assert "H-203" in read(busy(f"<h1>Faint labels</h1>{posts}")).document.text


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Acme - Copper kettle - Kitchen", "<h1>Copper kettle</h1><h2>Why Acme</h2>", "Copper kettle"),
        ("Acme | Copper kettle | Buy online", "<header><h1>Copper kettle</h1></header>", "Copper kettle"),
        ("Acme Manual", "<main><h1>3. Installing the pump</h1></main>", "3. Installing the pump"),
        (
            "Bug #3: Printer - it jams - Web shop for the trade - Tracker",
            "<h1>Web shop for the trade</h1><h2>Bug #3</h2><h3>Printer - it jams</h3>",
            "Bug #3: Printer - it jams",
        ),
    ],
)
def test_a_heading_gives_way_only_to_others_that_spell_the_title(title, body, expected):
    assert read(f"{body}<p>{FIRST}</p>", title).document.title == expected


@pytest.mark.parametrize(
    ("markup", "is_partial"),
    [
        ("<p><a href=\"javascript:__doPostBack('Grid','Page$2')\">2</a></p>", True),
        ('<nav aria-label="Pagination"><span>Page 1 of 12</span><button>Next</button></nav>', True),
        (
            '<h3><button aria-expanded="false" aria-controls="a">Returns</button></h3><div id="a" role="region"></div>',
            True,
        ),
        ('<dl><div><dt><button aria-expanded="false">Is there parking?</button></dt></div></dl>', True),
        ('<ul class="pagination"><li><a href="#">1</a><li><a href="#p2">2</a></ul><p id="p2">Two</p>', False),
        ('<div class="example"><ul class="pagination"><li><a href="#">1</a><li><a href="#">2</a></ul></div>', False),
        ("<ul><li><em>Please wait...</em> means that it is busy.</li></ul>", False),
    ],
)
def test_what_comes_on_a_click_makes_a_page_partial(markup, is_partial):
    long_story = "".join(f"<p>Part {number}. {FIRST}</p>" for number in range(9))
    assert bool(read(plain(story(long_story + markup))).partial) == is_partial


def test_a_quotation_at_the_end_of_a_story_stays():
    quotation = '<div class="quote"><blockquote><p>Cake is a vegetable.</p><p>A baker</p></blockquote></div>'
    assert "Cake is a vegetable." in read(busy(story("") + quotation)).document.text
