"""No kind of update stores what the crawl that it repeats would not, or leaves out what that would store."""

from contextlib import closing

import pytest

from sitecrawler.config.remembering import remembered_settings
from tests.stage.openai_standin import STORE
from tests.stage.updates import crawl, dumped, priced, update
from tests.stage.website import Website, dated_sitemap, page, plain, redirect, sitemap

THEN, NOW = "2026-01-01T08:00Z", "2026-01-02T08:00Z"
FAST = "--set", "SITECRAWLER_BACKOFF=0.01"
PARTS = """
class Redact:
    def process_item(self, item):
        item.text = item.text.replace("3 EUR", "XXX")
        return item

class Login:
    def process_request(self, request):
        request.headers["X-Member"] = "yes"

custom_scraper_map = {"127.0.0.2": lambda html, url: ({"content": "Scraped by hand."}, set(), [])}
"""
REDACT = "--set", 'ITEM_PIPELINES={"parts.Redact": 1}'


@pytest.fixture
def parts(product, tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)
    product.env["PYTHONPATH"] = str(tmp_path)
    return tmp_path / "parts.py"


def dated(site, count=6):
    dates = dict.fromkeys(["/", *site.hub(count)], THEN)
    dated_sitemap(site, dates)
    return dates


def paths(found, site):
    return {url.removeprefix(site.url) for url in found}


def test_quick_adds_nothing_to_a_site_that_is_one_list(site, product, openai):
    dated(site)
    site["/docs.xml"] = sitemap(f"{site.url}/p0", f"{site.url}/p1")
    product.command("crawl", f"{site.url}/docs.xml", "--delay", "0", "--depth", "0", "--vector-store", STORE)
    assert paths(openai.searchable(), site) == {"/p0", "/p1"}
    update(product, "--quick")
    update(product)
    assert paths(openai.searchable(), site) == {"/p0", "/p1"}


def test_page_does_not_go_into_a_site_that_its_depth_keeps_it_out_of(site, product, openai):
    site.hub(3)
    crawl(product, site)
    product.command("crawl", f"{site.url}/p0", "--depth", "0", "--name", "terms", "--vector-store", STORE)
    update(product, "--page", f"{site.url}/p1")
    update(product)
    assert paths(openai.searchable(), site) == {"/p0"}


def test_page_leaves_an_unedited_page_as_it_is_where_the_start_is_a_sitemap(site, product):
    names = [f"p{n}" for n in range(12)]
    banner = '<div class="announcement"><p>Closed at Easter, and on 1 May.</p></div>'
    for name in names:
        site[f"/{name}"] = page(name).replace("<main>", banner + "<main>")
    dated_sitemap(site, {f"/{name}": THEN for name in names})
    product.command("crawl", f"{site.url}/sitemap.xml", "--delay", "0")
    assert sum("Easter" in text for text in dumped(product).values()) == 1
    assert update(product, "--page", f"{site.url}/p5")[0]["changed"] == []


def test_quick_brings_a_new_linked_page_to_each_store(site, product, openai):
    dates = dated(site)
    crawl(product, site, "--vector-store", "first")
    crawl(product, site, "--vector-store", STORE)
    site["/p1"], site["/new"] = priced("p1", 3, "/new"), page("new")
    dated_sitemap(site, dates | {"/p1": NOW})
    update(product, "--quick")
    assert "/new" in paths(openai.searchable(), site)


def test_quick_leaves_the_dumps_to_the_last_crawls_options(site, product):
    dates = dated(site)
    crawl(product, site, "--vector-store", STORE)
    crawl(product, site, "--vector-store", "public", "--exclude", "/p1")
    assert "/p1" not in paths(dumped(product), site)
    site["/p1"] = priced("p1", 3)
    dated_sitemap(site, dates | {"/p1": NOW})
    update(product, "--quick")
    assert "/p1" not in paths(dumped(product), site)


def test_quick_leaves_the_dumps_redacted(site, product, parts):
    dates = dated(site)
    site["/p0"] = priced("p0", 3)
    crawl(product, site, "--vector-store", STORE)
    crawl(product, site, "--vector-store", "public", "--exclude", "/p1", *REDACT)
    assert "3 EUR" not in str(dumped(product))
    site["/p1"] = priced("p1", 5)
    dated_sitemap(site, dates | {"/p1": NOW})
    update(product, "--quick")
    assert "3 EUR" not in str(dumped(product))


def test_quick_sees_a_removal_although_a_feed_is_barred(site, product):
    dates = dated(site)
    site["/"] = page("home", *list(dates)[1:], head='<link rel="alternate" type="application/rss+xml" href="/feed/">')
    site["/robots.txt"] = plain("User-agent: *\nDisallow: /feed/")
    crawl(product, site)
    del site.routes["/p2"], dates["/p2"]
    dated_sitemap(site, dates)
    assert update(product, "--quick")[0]["removed"] == [f"{site.url}/p2"]


def test_quick_replaces_the_old_text_where_the_sitemap_lists_a_twin(site, product):
    dates = dated(site)
    site["/p1"] = site["/shop/bread"] = priced("p1", 3)
    dated_sitemap(site, dates := {**{path: THEN for path in dates if path != "/p1"}, "/shop/bread": THEN})
    crawl(product, site)
    site["/p1"] = site["/shop/bread"] = priced("p1", 4)
    dated_sitemap(site, dates | {"/shop/bread": NOW})
    update(product, "--quick")
    assert [url for url, text in dumped(product).items() if "3 EUR" in text] == []


def test_quick_keeps_a_text_that_lives_on_at_its_twin(site, product):
    dates = dated(site)
    site["/p1"] = site["/p2"] = priced("p1", 3)
    crawl(product, site)
    site["/p1"] = priced("other", 4)
    dated_sitemap(site, dates | {"/p1": NOW})
    update(product, "--quick")
    assert any("3 EUR" in text for text in dumped(product).values())


def test_quick_asks_again_for_a_page_that_was_listed_before_it_was_there(site, product):
    dates = dated(site)
    crawl(product, site)
    dated_sitemap(site, dates | {"/new": NOW})
    update(product, "--quick")
    site["/new"] = page("new")
    assert update(product, "--quick")[0]["added"] == [f"{site.url}/new"]


def test_a_refusal_is_not_forgotten_by_the_next_night(site, product, parts):
    site.hub(2)
    site["/p0"] = priced("p0", 3)
    crawl(product, site, "--vector-store", STORE)
    crawl(product, site, *REDACT)
    parts.unlink()
    update(product, expect=1)
    states = [line["state"] for line in update(product, expect=None)]
    assert "failed" in states, f"the dump has the redacted words: {'3 EUR' in str(dumped(product))}"


def test_a_scraper_is_missed_where_the_start_url_redirects(site, product, parts):
    with closing(Website("127.0.0.2")) as home:
        home.hub(1)
        site["/"] = redirect(home.url + "/")
        product.env["SITECRAWLER_SCRAPERS"] = "parts"
        crawl(product, site, "--allow-private")
        assert "Scraped by hand." in str(dumped(product))
        del product.env["SITECRAWLER_SCRAPERS"]
        assert update(product, expect=None)[0]["state"] == "failed"


def test_a_name_column_does_not_shed_the_pipeline(site, product, parts, openai, tmp_path):
    site.hub(2)
    site["/p0"] = priced("p0", 3)
    product.env["SITECRAWLER_VECTOR_STORE"] = STORE
    crawl(product, site, *REDACT)
    (tmp_path / "sites.csv").write_text(f"Name,Website,allow_private\nMiller,{site.url},true\n")
    update(product, "--from", tmp_path / "sites.csv", expect=None)
    assert ["3 EUR" in text for text in openai.searchable()[f"{site.url}/p0"]] == [False]


def test_a_setting_for_scrapy_redis_is_kept():
    found = remembered_settings({"REDIS_ITEMS_SERIALIZER": "json.dumps"})
    assert found.values


@pytest.mark.parametrize(
    "setting",
    ["PGPASSWORD=opensesame", "SHOP_COOKIES=id=opensesame", 'DEFAULT_REQUEST_HEADERS={"accessToken": "opensesame"}'],
)
def test_a_secret_is_not_kept(setting):
    name, _, value = setting.partition("=")
    assert "opensesame" not in str(remembered_settings({name: value}))


def test_a_crawl_says_what_it_drops_of_the_one_that_update_repeated(site, product):
    site.hub(2)
    assert "`update`" not in crawl(product, site, "--remove", ".pin")
    assert "`update`" not in crawl(product, site, "--remove", ".pin", "--max-pages", "50")
    assert "which differed in: max_pages, remove." in crawl(product, site)


@pytest.mark.parametrize("command", ["changes", "update"])
def test_a_folder_with_no_site_is_an_error(product, command):
    assert "No site has been crawled" in product.command(command, expect=2)
