"""A user's middlewares steer the crawl, and no fault of theirs or ours leaves it waiting."""

import json

import pytest

from tests.stage.http import Reply
from tests.stage.website import html, page, prose, redirect, with_etag

SETTINGS = {
    "FaultyPipeline": "ITEM_PIPELINES",
    "FaultyMiddleware": "DOWNLOADER_MIDDLEWARES",
    "FaultySpiderMiddleware": "SPIDER_MIDDLEWARES",
}


def test_ignoring_rerouting_answering_and_retrying(site, other, product):
    paths = ["/private", "/mirrored", "/old", "/made", "/flaky", "/guarded"]
    site["/"] = page("home", *paths)
    site.routes |= {path: page(path) for path in paths}
    product.crawl(site.url)
    site.log.clear()
    other["/mirrored"], site["/new"], site["/next"] = page("mirror", "/next"), page("new"), page("next")
    site["/flaky"] = lambda _: Reply(status=403) if site.hits("/flaky") == 1 else page("second try")
    site["/guarded"] = html('<p id="captcha">Are you a person?</p>')
    product.env |= {"OTHER": other.url, "SITECRAWLER_HEADERS": json.dumps({site.url: {"X-Token": "hunter2"}})}
    product.use("DOWNLOADER_MIDDLEWARES", "Steer")
    result = product.crawl(site.url, allow_private=True)
    texts = {"/mirrored": "mirror", "/next": "next", "/old": "new", "/flaky": "second try", "/guarded": "/guarded"}
    assert all(prose(name) in result.pages[site.url + path] for path, name in texts.items())
    assert result.pages[f"{site.url}/made"] == "Größe, made up." and not site.hits("/private")
    assert result.detail(f"{site.url}/private").startswith("removed: ignored by the downloader middleware tests.")
    assert result.detail(f"{site.url}/guarded").endswith("Steer: a captcha")
    assert [{request.headers["X-Token"] for request in server.log} for server in (site, other)] == [{"hunter2"}, {None}]


def test_a_rerouted_request_is_still_guarded(site, other, product):
    site["/"], other["/mirrored"] = page("home", "/mirrored"), page("internal")
    product.env["OTHER"] = other.url
    product.use("DOWNLOADER_MIDDLEWARES", "Steer")
    assert "allow_private" in product.crawl(site.url).detail(f"{site.url}/mirrored") and not other.log


def test_a_proxy_in_meta(site, other, product):
    other[f"{site.url}/"] = page("proxied")
    product.env["OTHER"] = other.url.replace("//", "//me:pw@")
    product.use("DOWNLOADER_MIDDLEWARES", "UseProxy")
    assert prose("proxied") in product.crawl(site.url).pages[f"{site.url}/"] and not site.log
    assert other.log[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="


def test_a_spider_middleware_sifts_retries_and_asks_for_more(site, product, tmp_path):
    site["/"], site["/private"], site["/b"] = page("home", "/private", "/a"), page("private", "/b"), page("b")
    site["/a"] = lambda _: page("a", extra="<p>Try again.</p>" * (site.hits("/a") == 1))
    site["/unlinked"], site["/data.json"] = page("unlinked"), Reply('{"n": 1}', type="application/json", delay=0.5)
    product.use("SPIDER_MIDDLEWARES", "Sift")
    result = product.finish(product.start(site.url, "-O", str(tmp_path / "feed.json")))
    assert result.paths(site) == {"/", "/a", "/b", "/unlinked"} and "Try again" not in result.pages[f"{site.url}/a"]
    assert result.detail(f"{site.url}/private") == "skipped: dropped by a spider middleware"
    assert {"n": 1} in json.loads((tmp_path / "feed.json").read_text())


def test_a_spider_middleware_gets_the_pages_own_body_after_a_redirect_and_never_a_304(site, product):
    site["/"], site["/to-a"], site["/to-b"] = page("home", "/to-a", "/to-b"), redirect("/a"), redirect("/b")
    site["/a"], site["/b"] = with_etag(page("a")), html("<p>No main element.</p>")
    product.use("SPIDER_MIDDLEWARES", "NeedsMain")
    assert [product.crawl(site.url).paths(site) for _ in range(2)] == [{"/", "/a"}] * 2


def test_max_time_ends_a_paused_engine(site, product):
    site.hub(2)
    product.use("EXTENSIONS", "Pause")
    assert "Cut short by max_time" in product.crawl(site.url, max_time="3s").output


@pytest.mark.parametrize(
    "name, fault",
    [
        *(("FaultyPipeline", fault) for fault in ("raises", "exits", "hangs")),
        *(("FaultyMiddleware", fault) for fault in ("raises", "panics", "blocks")),
        *(("FaultySpiderMiddleware", fault) for fault in ("raises", "panics")),
    ],
)
def test_a_faulty_component_fails_the_run_which_can_then_be_resumed(site, product, name, fault):
    paths = site.hub(3)
    product.env["FAULT"], product.settings["SITECRAWLER_STALL_TIMEOUT"] = fault, 2
    product.use(SETTINGS[name], name)
    code, output = product.start(site.url).wait()
    assert code == 1 and name in output.splitlines()[-1] and not product.dumps() and not product.servers(), output
    product.env["FAULT"], product.settings["SITECRAWLER_STALL_TIMEOUT"] = "", 60
    result = product.crawl(site.url)
    assert result.paths(site) == {"/", *paths} and "Resuming" in result.output


@pytest.mark.parametrize(
    "name, fault, code", [*((name, "hangs", 0) for name in SETTINGS), ("FaultyPipeline", "blocks", 1)]
)
def test_max_time_holds_against_a_component_that_hangs(site, product, name, fault, code):
    site.hub(2)
    product.env["FAULT"] = fault
    product.use(SETTINGS[name], name)
    assert "max_time" in product.crawl(site.url, code, max_time="3s").output


def test_a_middleware_that_replaces_a_request_for_ever(site, product):
    site.hub(1)
    product.use("DOWNLOADER_MIDDLEWARES", "Endless")
    assert "without end" in product.crawl(site.url, expect=1).output


@pytest.mark.parametrize("where", ["crawling.page.titled_challenge", "download.bodies.find_format"])
def test_a_fault_of_ours_costs_its_page_and_fails_the_run(site, product, where):
    site.hub(2)
    site["/p0"] = page("Boom")
    module, _, function = f"sitecrawler.{where}".rpartition(".")
    script = f"""
import sys, {module} as module
from sitecrawler.cli import main
real = module.{function}
def panic(*arguments):
    if "Boom" in str(arguments):
        raise BaseException("a panic")
    return real(*arguments)
module.{function} = panic
main()"""
    output = product.python("-c", script, "crawl", site.url, "--delay", "0", expect=1)
    assert f"could not be handled, such as {site.url}/p0" in output and "a panic" in output
    assert len(json.loads(product.dumps()[0].read_bytes())) == 2
