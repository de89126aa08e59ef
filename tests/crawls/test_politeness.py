import itertools

import pytest

from tests.stage.http import Reply
from tests.stage.website import page, pdf, plain, redirect


def gaps(site, paths):
    return [b - a for a, b in itertools.pairwise(request.at for request in site.log if request.target in paths)]


def test_robots_txt_meta_tags_and_headers(site, product):
    site["/"] = page("home", "/private/a", "/private/open", "/hop", "/hidden", "/leaf", "/secret.pdf")
    rules = "\ufeffUser-agent: sitecrawler\r\nDisallow: /private\r\nAllow: /private/open$\r\n"
    rules += "\r\nUser-agent: *\r\nDisallow: /\r\n"
    site["/robots.txt"], site["/rules"] = redirect("/rules"), Reply(rules, type="text/plain", delay=0.2)
    site["/hidden"] = page("hidden", "/shown", head='<meta name="ROBOTS" content="NOINDEX">')
    site["/leaf"] = page("leaf", "/unfollowed", head='<meta name="robots" content="nofollow">')
    site["/hop"], site["/secret.pdf"] = redirect("/private/b"), pdf("Not for indexes.")
    site.routes["/secret.pdf"].headers["X-Robots-Tag"] = "noindex"
    site.routes |= {path: page(path) for path in ("/private/a", "/private/b", "/private/open", "/shown", "/unfollowed")}
    result = product.crawl(site.url)
    assert result.paths(site) == {"/", "/private/open", "/shown", "/leaf"}
    assert not any(map(site.hits, ["/private/a", "/private/b", "/unfollowed"]))
    assert result.detail(f"{site.url}/private/a").startswith("skipped: robots")
    assert len(product.crawl(site.url, robots=False).pages) == 9


@pytest.mark.parametrize(
    "answer, told", [(Reply(status=503), "site is down"), (plain("User-agent: *\nDisallow: /"), "robots option")]
)
def test_a_robots_txt_that_shuts_the_crawl_out_says_so(site, product, answer, told):
    site.hub(1)
    site["/robots.txt"] = answer
    output = product.crawl(site.url, expect=1).output
    assert "robots.txt" in output and told in output and ("robots option" in output) == (told == "robots option")
    assert {request.target for request in site.log} == {"/robots.txt"}


def test_crawl_delay(site, product):
    paths = site.hub(4)
    site["/robots.txt"] = plain("User-agent: *\nCrawl-delay: 0.3\n")
    product.crawl(site.url, sitemap=False)
    assert sum(gaps(site, paths)) > 0.6


def test_retry_after_holds_the_whole_site(site, product):
    site["/"], site["/after"] = page("home", "/busy", "/slow"), page("after")
    site["/slow"] = Reply(page("slow", "/after"), delay=0.4)
    site["/busy"] = lambda _: Reply(status=429, headers={"Retry-After": "1"}) if site.hits("/busy") == 1 else page("b")
    assert len(product.crawl(site.url).pages) == 4
    assert gaps(site, ["/busy", "/after"])[0] > 0.9


def test_a_wait_of_over_five_minutes_ends_the_crawl(site, product):
    site.hub(1)
    site["/p0"] = Reply(status=503, headers={"Retry-After": "3600"})
    result = product.crawl(site.url)
    assert result.paths(site) == {"/"} and "3600" in result.output and site.hits("/p0") == 1


def test_max_time_cuts_off_what_is_in_flight(site, product):
    site.hub(2)
    site["/p0"] = Reply(page("slow"), delay=600)
    result = product.crawl(site.url, max_time="3s")
    assert result.paths(site) == {"/", "/p1"} and result.detail(f"{site.url}/p0") == "skipped: max_time"
