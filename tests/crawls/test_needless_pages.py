"""One page for each thing that a site says, and no change without an edit."""

import json

import pytest

from tests.stage.http import Reply
from tests.stage.quick_runs import ROOT, pass_time, quick_job, quick_run
from tests.stage.website import html, page, prose

DAY = 86400
LOGIN = "<form method=post><label>Name</label><input><label>Password</label><input type=password></form>"
REVIEW = "<form method=post><legend>Leave a review</legend><label>Opinion</label><textarea name=b></textarea></form>"
BANNER = '<div>This is for 1.0, which is no longer maintained. See the <a href="/docs/{}">latest version</a>.</div>'


def main(markup, title="Page", language="en", head=""):
    return Reply(html(f"<main>{markup}</main>", head, title).replace("<html", f'<html lang="{language}"', 1))


@pytest.fixture
def night(product, redis, here):
    here()

    def night(pages, **options):
        pass_time(redis, DAY)
        menu = "".join(f'<a href="/{path}">Page</a>' for path in pages)
        pages = {"": main(f"<nav>{menu}</nav><h1>Home</h1><p>{prose('home')}</p>", "Home")} | pages
        return quick_run(quick_job(redis.url, product.data, vector_store=None, **options), pages)

    return night


@pytest.fixture
def stored(product):
    def stored():
        [dump] = [path for path in product.data.glob("*.json") if "report" not in path.name]
        return {url.removeprefix(ROOT): text for text, url in json.loads(dump.read_text()) if url != ROOT}

    return stored


def manual(folder, size, top="", head=""):
    def chapter(name):
        text = f"<h1>{name}</h1><p>Up to {size} MB. {prose(name)}</p>"
        return main(top.format(name) + text, name, head=head.format(name))

    return {f"{folder}/{name}": chapter(name) for name in ("limits", "install", "export")}


CURRENT = manual("docs", 50)
OLD = manual("docs/1.0", 10, BANNER)


def table(*rows):
    return main("<h1>Hours</h1><table><tr><th>Day<th>Hours" + "".join(f"<tr><td>{row}" for row in rows) + "</table>")


def posts(*names):
    return {name: main(f"<h1>About {name}</h1><p>{prose(name)}</p>", f"About {name}") for name in names}


def days(monday, sunday):
    return main(f"<h1>Hours</h1><h2>Monday</h2><p>{monday}</p><h2>Sunday</h2><p>{sunday}</p>")


def listing(heading, *names, more="", notes=("", "")):
    entry = '<h2><a href="/{0}">About {0}</a></h2><p>{1}…</p><p>{2}</p>'
    entries = (entry.format(name, prose(name)[:70], note) for name, note in zip(names, notes, strict=False))
    return main(f"<h1>{heading}</h1>{more}{''.join(entries)}", heading)


def product_page(language, label, words, price=39):
    return main(f"<h1>Copper kettle</h1><p>{label}</p><p>{words}</p><p>{price} EUR</p>", "Copper kettle", language)


TWO_LISTS = posts("rye", "oats") | {"a": listing("A", "rye", "oats", notes=["", "Sold out"])}
KETTLE = {"en/kettle": product_page("en", "In stock", prose("kettle"))}


def test_an_old_version_is_left_out_with_a_reason_and_comes_back_on_request(night, stored):
    summary = night(CURRENT | OLD)
    assert stored().keys() == CURRENT.keys()
    assert summary.complete
    assert [(group.glob, group.pages, group.reason) for group in summary.left_out] == [("/docs/1.0/*", 3, "versions")]

    night(CURRENT | OLD, versions="all")
    assert stored().keys() == CURRENT.keys() | OLD.keys()


def test_a_canonical_link_shows_an_old_version_too(night, stored):
    old = manual("docs/dev", 99, head='<link rel="canonical" href="/docs/stable/{}">')
    current = manual("docs/stable", 50)
    night(current | old)
    assert stored().keys() == current.keys()


POINTS_BACK = '<div>Using an older version? Read <a href="/docs/1.0/{}">its manual</a>.</div>'


@pytest.mark.parametrize(
    "pages",
    [CURRENT | manual("docs/1.0", 10), OLD, manual("docs/2.0", 50, POINTS_BACK) | manual("docs/1.0", 10)],
    ids=["no evidence", "no current version", "a banner that points back"],
)
def test_a_numbered_folder_stays(night, stored, pages):
    night(pages)
    assert stored().keys() == pages.keys()


def test_new_rules_that_take_out_much_of_a_site_are_no_mass_damage(night, stored):
    night(CURRENT | OLD, versions="all")
    assert not night(CURRENT | OLD).problems
    assert stored().keys() == CURRENT.keys()


@pytest.mark.parametrize(
    ("others", "path", "reply"),
    [
        pytest.param({}, "login", main(f"<h1>Sign in</h1>{LOGIN}"), id="a login"),
        pytest.param({}, "review", main(f"<h1>Kettle</h1><p>39 EUR</p>{REVIEW}"), id="a review form"),
        pytest.param({"h": table("Mon<td>8", "Tue<td>6")}, "h?sort=x", table("Tue<td>6", "Mon<td>8"), id="an order"),
        pytest.param({"h": table("Mon<td>8", "Tue<td>6")}, "h/print", table("Mon<td>8"), id="a print page"),
        pytest.param(posts("rye", "oats"), "tags/grain", listing("Grain", "rye", "oats"), id="a tag"),
        pytest.param(KETTLE, "de/kettle", product_page("de", "Auf Lager", prose("kettle")), id="untranslated"),
    ],
)
def test_a_needless_page_is_not_stored_unless_it_is_included(night, stored, others, path, reply):
    assert night(others | {path: reply}).complete
    assert stored().keys() == others.keys()
    night(others | {path: reply}, include="*")
    assert path in stored()


@pytest.mark.parametrize(
    ("others", "path", "reply"),
    [
        pytest.param({}, "contact", main(f"<h1>Contact</h1><p>Call 0800 555 0100</p>{REVIEW}"), id="a number"),
        pytest.param({}, "join", main(f"<h1>Join</h1><p>It is free for the first year.</p>{LOGIN}"), id="a sentence"),
        pytest.param({"h": table("Mon<td>8", "Tue<td>6")}, "h?week=2", table("Mon<td>6", "Tue<td>8"), id="other rows"),
        pytest.param({"h": table("Mon<td>8", "Tue<td>6")}, "h?week=3", table("Mon<td>-8", "Tue<td>6"), id="a sign"),
        pytest.param(posts("rye"), "grain", listing("Grain", "rye", more=f"<p>{prose('own')}</p>"), id="an intro"),
        pytest.param(posts("rye"), "grain", listing("Grain", "rye", more="<p>4 EUR</p>"), id="a price"),
        pytest.param(posts("rye"), "grain", listing("Grain", "rye", "oats"), id="an entry without a page"),
        pytest.param({}, "apply", main(f"<h1>Apply</h1><h2>Closes on 15 March</h2>{REVIEW}"), id="a deadline"),
        pytest.param({"h": days("open", "shut")}, "h?shop=2", days("shut", "open"), id="under other headings"),
        pytest.param(TWO_LISTS, "b", listing("B", "rye", "oats", notes=["Sold out", ""]), id="a state on two lists"),
        pytest.param(KETTLE, "de/kettle", product_page("de", "Auf Lager", prose("Kessel")), id="translated"),
        pytest.param(KETTLE, "de/kettle", product_page("de", "Auf Lager", prose("kettle"), 45), id="its own price"),
    ],
)
def test_a_page_that_says_anything_of_its_own_stays(night, stored, others, path, reply):
    night(others | {path: reply})
    assert stored().keys() == {*others, path}


def test_a_stored_page_that_turns_into_a_form_is_in_doubt(night, stored):
    night(posts("rye", "oats"))
    summary = night(posts("oats") | {"rye": main(f"<h1>Write to us</h1>{REVIEW}")})
    assert prose("rye") in stored()["rye"]
    assert not summary.complete


def test_languages_leaves_out_the_others(night, stored):
    night(KETTLE | {"kessel": product_page("de", "Auf Lager", prose("Kessel"))}, languages="en-GB")
    assert stored().keys() == KETTLE.keys()


def test_a_group_has_a_glob_that_excludes_just_its_pages(night, stored):
    pages = {path: path for n in range(6) for path in (f"shop/item-{n}/", f"shop/item-{n}/story")}
    [group] = [group for group in night(pages).groups if "story" in group.glob]
    assert (group.glob, group.pages) == ("/shop/*/story", 6)


def test_a_shops_cookie_does_not_shape_a_page_and_still_opens_one_that_needs_it(site, product):
    def cookie_of(request):
        return request.headers.get("Cookie", "none")

    site["/"] = Reply(page("home", "/kettle"), headers={"Set-Cookie": "session=1"})
    site["/kettle"] = Reply(page("kettle", "/toaster", "/manual"), headers={"Set-Cookie": "seen=kettle"})
    site["/toaster"] = lambda request: page("toaster", extra=f"<p>You have {cookie_of(request)}.</p>")
    site["/manual"] = lambda request: page("manual") if "seen" in cookie_of(request) else Reply(status=403)
    pages = product.crawl(site.url).pages
    assert "You have session=1." in pages[f"{site.url}/toaster"]
    assert f"{site.url}/manual" in pages


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ('<p>Added by Ann <a href="/" title="2026-12-28 18:13">{} days</a> ago.</p>', "unchanged"),
        ("<p>Posted {} days ago</p>", "unchanged"),
        ("<p>Views: {}</p>", "unchanged"),
        ('<div class="posts-count">Beiträge: {}</div>', "unchanged"),
        ('<div class="last-updated">Built on {} March</div>', "unchanged"),
        ('<div class="related"><p>See <a href="/a">model {}</a> or <a href="/b">its case</a></p></div>', "unchanged"),
        ("<p>Seats: {}</p>", "changed"),
        (
            '<div class="recommended"><p>Take {} mg daily. <a href="/a">Why</a> <a href="/b">How</a></p></div>',
            "changed",
        ),
        ("<ul><li>{}0,000 views</li></ul>", "changed"),
        ("<p>You bought it less than {} days ago.</p>", "changed"),
        ("<p>Views: 7</p><p>Refunds take {} days.</p>", "changed"),
        ("<p>Orders from {} days ago are late.</p>", "changed"),
    ],
)
def test_what_is_an_edit(site, product, line, outcome):
    site["/"] = page("thread", extra=line.format(3))
    product.crawl(site.url, depth=0)
    site["/"] = page("thread", extra=line.format(4))
    assert product.crawl(site.url, depth=0).report["counts"][outcome] == 1


def test_a_link_that_posts_is_not_requested(site, product):
    site["/"] = page("bug", extra='<a data-method="post" href="/quoted">Quote</a>')
    product.crawl(site.url)
    assert site.hits("/quoted") == 0
