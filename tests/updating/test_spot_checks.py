"""`update --quick` and `--page` ask for few pages, keep every guard, and never count as a check of the whole site."""

import json
from datetime import UTC, datetime

import pytest

from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.quick_runs import pass_time
from tests.stage.updates import crawl, dumped, priced, update
from tests.stage.website import dated_sitemap, notice, page

THEN, NOW = "2026-01-01T08:00Z", "2026-01-02T08:00Z"


@pytest.fixture
def dates(site, product):
    """Those of a site of twelve pages that has been crawled into a store."""
    dates = dict.fromkeys(["/", *site.hub(11)], THEN)
    dated_sitemap(site, dates)
    crawl(product, site, "--vector-store", STORE, "--set", "SITECRAWLER_BACKOFF=0.01")
    site.log.clear()
    return dates


def pages_requested(site):
    found = {request.target for request in site.log if not request.target.startswith("/nosuch")}
    site.log.clear()
    return found - {"/", "/robots.txt", "/sitemap.xml"}


def test_only_what_is_new_changed_or_gone_is_requested(site, product, openai, dates):
    site["/p1"], site["/linked"], site["/listed"] = priced("p1", 3, "/linked", "/p5"), page("linked"), page("listed")
    del site.routes["/p2"], dates["/p2"]
    dated_sitemap(site, dates | {"/p1": NOW, "/listed": NOW})
    [line] = update(product, "--quick")
    assert pages_requested(site) == {"/p1", "/p2", "/linked", "/listed"}
    assert (line["changed"], line["removed"], line["unread"]) == ([f"{site.url}/p1"], [f"{site.url}/p2"], {})
    assert openai.searchable().keys() == dumped(product).keys()
    assert len(dumped(product)) == 13

    for words in (["--quick"], []):
        [line] = update(product, *words)
        assert not line["added"] + line["changed"] + line["removed"]
        assert bool(pages_requested(site)) != bool(words)


def test_a_page_that_failed_stays_a_suspect(site, product, dates):
    site["/p1"] = Reply(status=500)
    dated_sitemap(site, dates | {"/p1": NOW})
    assert update(product, "--quick")[0]["unread"].keys() == {f"{site.url}/p1"}
    site["/p1"] = priced("p1", 3)
    assert update(product, "--quick")[0]["changed"] == [f"{site.url}/p1"]


def test_a_sitemap_that_is_down_makes_no_page_a_suspect(site, product, dates):
    site["/sitemap.xml"] = Reply(status=500)
    assert "sitemap" in product.command("update", "--quick")
    assert not pages_requested(site)


@pytest.mark.parametrize(("count", "code"), [(3, 0), (6, 1)])
def test_its_share_of_damage_is_of_all_the_stored_pages(site, product, dates, count, code):
    for number in range(count):
        del site.routes[f"/p{number}"], dates[f"/p{number}"]
    dated_sitemap(site, dates)
    assert len(update(product, "--quick", expect=code)[0]["removed"]) == (0 if code else count)


def test_a_wall_is_not_stored(site, product, dates):
    site["/p1"] = notice("Down for maintenance", "We will be back soon.")
    before = dumped(product)
    assert "Cannot read" in update(product, "--page", f"{site.url}/p1", expect=1)[0]["error"]
    assert dumped(product) == before


def test_a_store_that_failed_is_caught_up_although_there_is_no_suspect(site, product, openai, dates):
    site["/p1"] = priced("p1", 3)
    dated_sitemap(site, dates | {"/p1": NOW})
    refusal = Reply('{"error": {"message": "No."}}', 400, "application/json")
    openai.before = lambda request: refusal if request.method == "POST" and request.target == "/v1/files" else None
    update(product, "--quick", expect=1)
    openai.before = lambda request: None
    update(product, "--quick")
    assert "3 EUR" in openai.searchable()[f"{site.url}/p1"][0]


def test_it_is_no_check_of_the_whole_site(site, product, redis, dates):
    def status():
        return json.loads(product.command("status", "--json", expect=None))[0]

    site.routes |= {f"/p{number}": Reply(status=500) for number in range(8)}
    update(product, expect=1)
    before = status()
    pass_time(redis, 60)
    redis.zadd("vs_files", dict.fromkeys(redis.zrange("vs_files", 0, -1), 1))
    site["/p9"] = priced("p9", 3)
    update(product, "--page", f"{site.url}/p9")
    assert (status()["state"], status()["last_run"]) == ("failed", before["last_run"])
    assert redis.zcount("vs_files", 2, "+inf") == 2


def test_the_night_says_what_the_sitemap_had_not_declared(site, product, dates):
    site["/p1"], site["/p2"] = priced("p1", 3), priced("p2", 3)
    dated_sitemap(site, dates | {"/p1": NOW})
    assert f"had not declared the edit of {site.url}/p2," in product.command("update")


def test_a_feed_announces_edits_and_a_site_without_dates_is_named(site, product):
    def feed(date):
        entry = f"<item><link>{site.url}/p0</link><pubDate>{date}</pubDate></item>"
        return Reply(f"<rss><channel>{entry}</channel></rss>", type="application/rss+xml")

    site.hub(2)
    site["/"] = page("home", "/p0", "/p1", head='<link rel="alternate" type="application/rss+xml" href="/feed">')
    site["/feed"] = feed("")
    crawl(product, site)
    assert "give no dates" in product.command("update", "--quick")
    site["/p0"], site["/feed"] = priced("p0", 3), feed("Fri, 02 Jan 2026 08:00:00 GMT")
    assert update(product, "--quick")[0]["changed"] == [f"{site.url}/p0"]
    site.log.clear()
    update(product, "--quick")
    assert pages_requested(site) == {"/feed"}


def test_a_second_edit_under_a_date_without_a_time_is_found(site, product, dates):
    dated_sitemap(site, dates | {"/p1": datetime.now(UTC).date().isoformat()})
    for price in (3, 4):
        site["/p1"] = priced("p1", price)
        assert update(product, "--quick")[0]["changed"] == [f"{site.url}/p1"]


def test_what_the_site_repeats_stays_out_of_the_page_and_with_the_start_page(site, product):
    def with_banner(markup):
        return markup.replace("<main>", '<div class="announcement"><p>Closed at Easter, and on 1 May.</p></div><main>')

    site.hub(6)
    site.routes = {path: with_banner(markup) for path, markup in site.routes.items()}
    crawl(product, site)
    site["/p1"] = with_banner(priced("p1", 3))
    assert update(product, "--page", f"{site.url}/p1")[0]["changed"] == [f"{site.url}/p1"]
    assert [url for url, text in dumped(product).items() if "Easter" in text] == [f"{site.url}/"]


def test_one_page_may_be_new_and_must_be_the_sites(site, other, product):
    site.hub(2)
    crawl(product, site, "--exclude", "/private*")
    site["/new"] = page("new", "/p0", "/further")
    site.log.clear()
    assert update(product, "--page", f"{site.url}/new")[0]["added"] == [f"{site.url}/new"]
    assert pages_requested(site) == {"/new"}
    assert "exclude" in product.command("update", "--page", f"{site.url}/private", expect=2)
    assert "no site that is known" in product.command("update", "--page", other.url, expect=2)
