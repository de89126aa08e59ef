"""One page for each thing that a site says, and no change without an edit."""

from itertools import product as combos

import pytest

from tests.stage.http import Reply
from tests.stage.needless import LOGIN, main, posts
from tests.stage.website import page, prose

REVIEW = "<form method=post><legend>Leave a review</legend><label>Opinion</label><textarea name=b></textarea></form>"
BANNER = '<div>This is for 1.0, which is no longer maintained. See the <a href="/docs/{}">latest version</a>.</div>'


def manual(folder, size, top="", head=""):
    def chapter(name):
        text = f"<h1>{name}</h1><p>Up to {size} MB. {prose(name)}</p>"
        return main(top.format(name) + text, name, head=head.format(name))

    return {f"{folder}/{name}": chapter(name) for name in ("limits", "install", "export")}


CURRENT = manual("docs", 50)
OLD = manual("docs/1.0", 10, BANNER)


def table(*rows):
    return main("<h1>Hours</h1><table><tr><th>Day<th>Hours" + "".join(f"<tr><td>{row}" for row in rows) + "</table>")


def days(monday, sunday):
    return main(f"<h1>Hours</h1><h2>Monday</h2><p>{monday}</p><h2>Sunday</h2><p>{sunday}</p>")


def listing(heading, *names, more="", notes=("", "")):
    entry = '<h2><a href="/{0}">About {0}</a></h2><p>{1}…</p><p>{2}</p>'
    entries = (entry.format(name, prose(name)[:70], note) for name, note in zip(names, notes, strict=False))
    return main(f"<h1>{heading}</h1>{more}{''.join(entries)}", heading)


def product_page(language, label, words, price=39):
    return main(f"<h1>Copper kettle</h1><p>{label}</p><p>{words}</p><p>{price} EUR</p>", "Copper kettle", language)


TWO_LISTS = posts("rye", "oats") | {"a": listing("A", "rye", "oats", notes=["", "Sold out"])}
PAN = {
    "en/pan": product_page("en", "In stock", prose("pan")),
    "de/pan": product_page("de", "Auf Lager", prose("Pfanne")),
}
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
        pytest.param(KETTLE | PAN, "de/kettle", product_page("de", "Auf Lager", prose("kettle")), id="untranslated"),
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
        (
            '<div class="related"><p>See <a href="/a{0}">model {0}</a> or <a href="/b">its case</a></p></div>',
            "unchanged",
        ),
        ('<div class="related"><a href="/a">Hotel Sun, {}0 EUR</a> <a href="/b">Hotel Moon</a></div>', "changed"),
        ('<p class="last-updated">Mis à jour le {0} février 2026 à 1{0}:05</p>', "unchanged"),
        ('<p class="last-updated">Updated Mar {0}rd, 2026, {0}:05 PM</p>', "unchanged"),
        ('<p class="last-updated">Water level at 09:00: {}0 cm</p>', "changed"),
        ("<h2>Pro</h2><p>{}0k views</p>", "changed"),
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


def quoting(name, *posts, more=""):
    entry = '<p><a href="/{0}#post-7">Re: About {0}</a></p><p>March 3, 2026, 4:07 p.m.</p><p>{1}</p>'
    entries = "".join(entry.format(post, prose(post)[:90].rpartition(" ")[0]) for post in posts)
    return main(f"<h1>{name}</h1><p>Posts</p><p>22</p>{more}{entries}", f"{name}'s profile")


def shelf(*names, top="", total=None):
    cards = "".join(f'<h3><a href="/{name}">About {name}</a></h3>' for name in names)
    found = cards or "<p>Nothing matches.</p>"
    return main(f"{top}<h1>Shelf</h1><p>{len(names)} results</p>{total or ''}{found}", "Shelf")


def sheet(*rows):
    return Reply("\n".join(("Day,Hours", *rows)), type="text/csv")


GRAINS = posts("rye", "oats")
ANN = GRAINS | {"u/ann": quoting("ann", "rye", "oats")}
SHELVES = GRAINS | {"a": shelf("rye", "oats"), "b": shelf("rye"), "b?size=9": shelf()}
HOURS = {"h": table("Mon<td>8", "Tue<td>6")}
FILTER = "<h1>Time</h1><form><label>Add filter</label><select><option>Day</select></form><p>Jump to</p><p>No data</p>"
SCREENS = {"a": main(FILTER.replace("Time", "Files")), "b": main(FILTER.replace("Time", "Costs"))}


@pytest.mark.parametrize(
    ("others", "path", "reply", "is_stored"),
    [
        pytest.param(ANN, "u/bo", quoting("bo", "oats", "rye"), False, id="a profile"),
        pytest.param(ANN, "u/bo", quoting("bo", "oats", "rye", more="<p>Miller</p>"), True, id="one with a role"),
        pytest.param(ANN, "u/bo", quoting("bo", "oats", "rye", "corn"), True, id="one with an unstored post"),
        pytest.param(SHELVES, "a?size=9", shelf(), False, id="a filter that matches nothing"),
        pytest.param(SHELVES, "a?size=9", shelf(total="<p>From 4 May</p>"), True, id="one with a date"),
        pytest.param(GRAINS, "a?size=big", shelf("rye", top="<h4>Big</h4>"), False, id="a filter above the title"),
        pytest.param(HOURS, "h.csv", sheet("Tue,6", "Mon,8"), False, id="an export"),
        pytest.param(HOURS, "h.csv", sheet("Tue,8", "Mon,6"), True, id="one with other rows"),
        pytest.param(SCREENS, "time", main(FILTER), False, id="an empty screen of an application"),
        pytest.param({}, "time", main(FILTER), True, id="one whose labels no other has"),
    ],
)
def test_a_page_that_is_made_of_others_goes_unless_it_adds_to_them(night, stored, others, path, reply, is_stored):
    night(others | {path: reply})
    assert (path in stored()) == is_stored


def ordered_by(request):
    """Each order links to those that put another column before it."""
    if not request.target.startswith("/files"):
        return Reply(status=404)
    order = request.target.partition("=")[2].split("-")[:3]
    links = "".join(f'<a href="/files?sort={"-".join([name, *order])}">{name}</a> ' for name in "abcd")
    return main(f"<nav>{links}</nav><h1>Files</h1><p>{prose('files')}</p>", "Files")


def test_orders_that_show_nothing_new_are_not_combined_without_end(site, product):
    site["/"], site.fallback = page("home", "/files?sort=a"), ordered_by
    report = product.crawl(site.url).report
    assert len(site.log) < 40  # of 340 orders
    assert report["complete"]
    assert report["reasons"]["needless/parameter"]


def test_views_that_each_say_something_are_all_read(night, stored):
    def step(path):
        links = "".join(f'<a href="/{path}-{name}">Next</a>' for name in "ab") if len(path) < 12 else ""
        return main(f"<nav>{links}</nav><h1>Prices</h1><p>{prose(path)}</p>")

    paths = ["p?c=a", *(f"p?c=a-{'-'.join(names)}" for size in range(1, 5) for names in combos("ab", repeat=size))]
    night({path: step(path) for path in paths}, linked=paths[:1])
    assert len(stored()) == len(paths)


@pytest.mark.parametrize(("reply", "most"), [(lambda _: main(f"<h1>Sign in</h1>{LOGIN}"), 5), (None, 20)])
def test_a_form_is_not_requested_for_each_page_that_it_returns_to(site, product, reply, most):
    site["/"] = page("home", *(f"/{number}" for number in range(20)))
    for number in range(20):
        site[f"/{number}"] = page(f"page {number}", f"/about?next=/{number}")
        site[f"/about?next=/{number}"] = reply or page(f"comments on {number}")
    assert product.crawl(site.url, concurrency=1).report["complete"]
    requests = sum(site.hits(f"/about?next=/{number}") for number in range(20))
    assert requests <= most if reply else requests == most


@pytest.mark.parametrize(("options", "is_spared"), [({}, True), ({"versions": "all"}, False)])
def test_the_rest_of_an_old_version_is_not_requested(site, product, options, is_spared):
    paths = [f"/docs/{folder}part-{number}" for folder in ("", "1.0/") for number in range(30)]
    site["/"] = page("home", *paths)
    for path in paths:
        banner = BANNER.format(path.rpartition("/")[2]) if "1.0" in path else ""
        site[path] = main(f"{banner}<h1>{path}</h1><p>{prose(path)}</p>", path)
    result = product.crawl(site.url, concurrency=1, **options)
    assert (sum(map(site.hits, paths)) < 50) == is_spared
    assert len(result.pages) == (31 if is_spared else 61)


def test_a_line_that_changes_each_night_is_named_with_its_selector(night):
    def shop(count):
        return {"rye": main(f'<h1>Rye</h1><p>{prose("rye")}</p><p class="note online">{count} people are here</p>')}

    assert not night(shop(3)).warnings + night(shop(4)).warnings
    [warning] = night(shop(5)).warnings
    assert "“5 people are here”" in warning
    assert "--remove .note" in warning
    night(shop(6), remove=".note")
    assert night(shop(7), remove=".note").counts["changed"] == 0


def test_a_large_group_that_looks_needless_and_was_kept_gets_a_line(site, product):
    paths = [f"/cart?step={number}" for number in range(12)]
    site["/"] = page("home", *paths)
    for path in paths:
        site[path] = main(f"<h1>Cart</h1><p>{prose('cart')} Step {path[11:]}.</p>", "Cart")
    assert "--follow-only '/cart?step=*'" in product.crawl(site.url).output
