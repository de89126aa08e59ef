"""The HTML report, used in a real browser as a site's owner would use it."""

import base64
import json
import re
import shutil
import time
import zlib

import pytest
from playwright.sync_api import expect
from redis import Redis

from sitecrawler.model.records import PageRecord, PageVersion
from sitecrawler.model.summary import Summary
from sitecrawler.reports.report import write_report
from sitecrawler.state.ledger import Ledger
from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.quick_runs import quick_job, quick_run
from tests.stage.website import notice, page, plain

MARKUP = '</script><img src=x onerror="document.title=1"><!--<script>'
FOOTER = (
    "<aside><p>Every order ships free of charge from our own workshop, and comes with a long guarantee.</p></aside>"
)


def report_of(product):
    return next(product.data.glob("*.report.html"))


def texts_in(folder):
    """All that the folder holds, inflated."""
    scripts = "".join(path.read_text() for path in folder.iterdir())
    blobs = re.findall(r'"zlib":"([^"]+)"', scripts)
    return scripts + "".join(zlib.decompress(base64.b64decode(blob)).decode() for blob in blobs)


def open_row(tab, query):
    tab.fill("#search", query)
    tab.locator(".row").first.click()


def test_an_owner_reads_the_report(site, product, tab, tmp_path):
    def prices(cost):
        return page("Prices", extra=f"<p>The small plan costs {cost} EUR a month, and you may end it at any time.</p>")

    paths = [f"/p{n}" for n in range(30)]
    for path in paths:
        site[path] = page(path, "/lost", "/lost?utm_source=x", extra="<p>🙂 𝒳</p>").replace(
            "</main>", "</main>" + FOOTER
        )
    others = ("/prices", "/über-uns", "/closed", "/index", "/odd", "/raw", "/old", "/item?id=1", "/a%E2%80%AEb")
    site["/"] = page("home", *paths, *others, "https://elsewhere.test/")
    site["/prices"], site["/%C3%BCber-uns"], site["/closed"] = prices(12), page("Team"), Reply("No", 403)
    site["/index"], site["/item?id=1"] = page("index", *(f"/dead{n}" for n in range(40))), page("item")
    site["/odd"] = Reply(status=302, headers={"Location": "javascript:" + MARKUP})
    site["/raw"], site["/old"] = plain(f"Words {MARKUP} \u202eand more"), page("old", extra="<p>A parting word.</p>")
    site["/a%E2%80%AEb"] = page("&lt;/script&gt;&lt;img src=x&gt;\u202e")
    for path in ("/%C3%BCber-uns", "/index", "/item?id=1", "/a%E2%80%AEb"):
        site[path] = site.routes[path].replace("</main>", "</main>" + FOOTER)
    product.crawl(site.url)
    site["/prices"], site["/old"] = prices(19), Reply("Gone", 410)
    result = product.crawl(site.url)
    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(report_of(product).as_uri())

    # The first screen has the search box, and says why the run is not complete.
    expect(tab.locator("#search")).to_be_in_viewport()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Tab")
    expect(tab.locator("#search")).to_be_focused()
    expect(tab.locator("#incomplete")).to_contain_text(re.compile("not complete.*could not be read.*HTTP 403"))
    expect(tab.locator("#no-folder")).to_be_hidden()

    # A row opens its title, its difference and its text, which is that of the dumps.
    tab.locator(".row").first.click()
    expect(tab.locator("#page h2")).to_have_text("Prices")
    expect(tab.locator("del mark, ins mark")).to_have_text(["12", "19"])
    assert result.report["boilerplate"]
    for path in ("/prices", "/p7", "/"):
        open_row(tab, site.url + path)
        # The last row's text stays until this one is drawn.
        expect(tab.locator("#text")).to_have_js_property("textContent", result.pages[site.url + path])
        assert tab.locator("#text").text_content() == result.pages[site.url + path]
    open_row(tab, "/old")
    expect(tab.locator("del").last).to_have_text("A parting word.")

    # A URL is found in any spelling.
    host = site.url.removeprefix("http://")
    for query, path in {
        f"{site.url}/prices#plans": "/prices",
        f"{site.url}/prices?utm_source=mail&gclid=1": "/prices",
        f"{site.url}/item?fbclid=2&id=1": "/item?id=1",
        f"https://{host}/prices/": "/prices",
        "über-uns": "/über-uns",
        "U\u0308BER-uns": "/über-uns",
        "%C3%BCber-uns": "/über-uns",
        "team": "/über-uns",
    }.items():
        tab.fill("#search", query)
        expect(tab.locator(".row .url")).to_have_text([path])
    tab.fill("#search", f"{site.url}/item?id=2")
    expect(tab.locator("#position")).to_have_text("No match")

    # A filter says what it hides.
    tab.fill("#search", "")
    tab.click("#only-failed")
    tab.fill("#search", "prices")
    expect(tab.locator("#hints")).to_contain_text("The filter “failed” hides 1 result")
    tab.get_by_text("Show every outcome").click()
    expect(tab.locator(".row .url")).to_have_text(["/prices"])

    tab.fill("#search", f"{site.url}/prices#/plans")
    expect(tab.locator(".row .url")).to_have_text(["/prices"])

    # Back gives the same results, at the same place. Next gives the top of the next page.
    tab.fill("#search", "dead")
    tab.locator(".row").last.click()
    expect(tab.locator("#page")).to_contain_text("Linked from")
    tab.go_back()
    expect(tab.locator("#search")).to_have_value("dead")
    expect(tab.locator(".row")).to_have_count(40)
    expect(tab.locator(".row").last).to_be_in_viewport()
    tab.fill("#search", "")
    tab.click("#next")
    expect(tab.locator("#position")).to_contain_text("51 to ")
    expect(tab.locator(".row").first).to_be_in_viewport()

    # Broken links are counted and grouped, and the report says which were not checked.
    tab.click("#to-broken")
    expect(tab.locator("#broken h2")).to_have_text("43 broken links")
    expect(tab.locator("#broken")).to_contain_text("1 more link got an error or a refusal")
    expect(tab.locator("#broken")).to_contain_text("Links to other sites were not checked")
    common = tab.locator("details", has_text="/lost is linked from 30 pages")
    expect(common.locator("a")).to_have_count(20)
    expect(common).to_contain_text("and 10 more")
    group = tab.locator("details", has_text="/index has 40 broken links")
    expect(group.locator("li")).to_have_count(0)
    group.click()
    expect(group.locator("li")).to_have_count(40)
    assert result.outcome(f"{site.url}/lost").keys() == {"url", "outcome", "detail", "reason", "linked_from"}

    # What the site wrote stays text.
    for query, shown in {"/raw": MARKUP, "/odd": "javascript:", "/a%E2%80%AEb": "</script><img src=x>"}.items():
        open_row(tab, query)
        expect(tab.locator("#page")).to_contain_text(shown)
        assert "\u202e" not in tab.inner_text("body")
        assert tab.locator("img, a:not([href^='#'], [href^='http'])").count() == 0
    assert not errors and all(url.startswith(product.data.as_uri()) for url in requests)

    # On a phone a URL has the whole width.
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.fill("#search", "")
    expect(tab.locator("#search")).to_be_in_viewport()
    assert tab.locator(".row .url").first.bounding_box()["width"] > 300
    assert tab.evaluate("document.documentElement.scrollWidth") == 390

    # A copy without its folder says so.
    shutil.copy(report_of(product), tmp_path / "copy.html")
    tab.goto((tmp_path / "copy.html").as_uri())
    expect(tab.locator("#no-folder")).to_contain_text(".report_files is not beside this report")
    open_row(tab, "/prices")
    expect(tab.locator("#page")).to_contain_text("cannot be shown")


def test_a_crawl_that_read_nothing_checked_no_links(site, product, tab):
    site["/"] = Reply("No", 403)
    assert product.crawl(site.url, expect=None).code
    tab.goto(report_of(product).as_uri())
    expect(tab.locator("#notes")).to_contain_text("Cannot crawl")
    tab.get_by_text("Broken links (not checked)").click()
    expect(tab.locator("#broken h2")).to_have_text("Links were not checked")


def test_a_night_of_maintenance_shows_what_was_answered_and_no_broken_links(product, redis, here, request):
    here()
    pages, closed = {f"p{n}": f"p{n}" for n in range(6)}, notice("Site maintenance", "We are back at &lt;b&gt;six.")
    quick_run(quick_job(redis.url, product.data, vector_store=None), pages)
    quick_run(quick_job(redis.url, product.data, vector_store=None), {}, list(pages), lambda path: closed)
    tab = request.getfixturevalue("tab")  # only now, since its event loop would be in the way of those runs
    tab.goto(report_of(product).as_uri())
    expect(tab.locator(".row", has_text="/p3")).to_contain_text("We are back at")
    open_row(tab, "/p3")
    expect(tab.locator("#answered")).to_contain_text(re.compile("Site maintenance.*We are back at <b>six"))
    expect(tab.locator("#page")).to_contain_text(re.compile("Waiting is enough.*force would not change it"))
    tab.goto(report_of(product).as_uri())
    tab.get_by_text("Broken links (not checked)").click()
    expect(tab.locator("#broken h2")).to_have_text("Links were not checked")


def test_cleanup_and_forget_take_texts_out_of_the_report(site, product, redis):
    site["/"] = page("home", extra="<p>A telling sentence.</p>")
    product.crawl(site.url, vector_store=STORE)
    [folder] = product.data.glob("*.report_files")
    assert "A telling sentence." in texts_in(folder)
    time.sleep(2)  # times are kept in whole seconds
    product.command("cleanup", "--older-than", "1s")
    assert "A telling sentence." not in texts_in(folder)
    product.command("forget", site.url)
    assert not folder.exists()


@pytest.fixture
def client(redis):
    """One that gives bytes, as the product's does."""
    with Redis.from_url(redis.url) as client:
        yield client


def test_20000_pages_and_only_changed_shards_are_written(tab, tmp_path, client):
    def record(n, text):
        ledger.put_text(text, f"Text {text}.")
        return PageRecord(f"https://a.test/{n}", "added", stored=True, version=PageVersion(sha256=text))

    def write():
        write_report(tmp_path, ledger, Summary("a.test", "https://a.test/", "abc"), records)
        return {(path.name, path.stat().st_ino) for path in folder.glob("*.js")}

    ledger, folder = Ledger(client, "a.test"), tmp_path / "a.test.report_files"
    usual = record(0, "usual").version
    records = {f"{n:05}": PageRecord(f"https://a.test/{n}", "added", stored=True, version=usual) for n in range(20_000)}
    records["19990"] = record(19990, "before")
    first = write()
    (folder / ".0123.js.01234567.part").write_text("Text before.")  # as a kill leaves it
    records["19990"] = record(19990, "after")
    second = write()
    assert len(first - second) == len(second - first) == 1 and "Text before." not in texts_in(folder)
    assert len(json.loads((tmp_path / "a.test.report.json").read_bytes())["urls"]) == 20_000
    tab.goto((tmp_path / "a.test.report.html").as_uri())
    tab.click("#next")
    expect(tab.locator("#position")).to_have_text("51 to 100 of 20,000")
    expect(tab.locator(".row")).to_have_count(50)
    open_row(tab, "A.TEST/19990")
    expect(tab.locator("#text")).to_have_text("Text after.")
