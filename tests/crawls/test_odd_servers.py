"""What real servers do, and what the user is told of it."""

import gzip
import itertools

import pytest

from tests.stage.http import Reply
from tests.stage.website import html, page, pdf, plain, prose, redirect, sitemap


def test_odd_answers(site, product):
    tokens = itertools.count()
    site["/"] = page("home", "/lang/de", "/zipped", "/latin", "/refresh", "/typo", "/untyped", "/get", "/half", "/odd")
    site["/half"] = Reply(gzip.compress(page("half").encode())[:-99], headers={"Content-Encoding": "gzip"})
    site["/odd"] = Reply(b"\0\1" * 900, type="application/t\xe9l\xe9chargement")
    site["/robots.txt"] = Reply(status=302)
    site["/lang/de"] = Reply(page("chosen", "/later"), headers={"Set-Cookie": "lang=de"})
    site["/later"] = lambda request: page(request.headers.get("Cookie", "no cookie"))
    site["/zipped"] = Reply(gzip.compress(page("zipped").encode()), headers={"Content-Encoding": "x-gzip"})
    site["/latin"], site["/caf%E9"] = redirect("/caf\xe9"), page("latin")
    site["/refresh"], site["/next"] = Reply(page("refresh"), headers={"Refresh": "5; URL=/next"}), page("next")
    site["/typo"] = Reply(page("typo"), type="text/html charset=utf-8")
    site["/untyped"] = Reply(page("untyped"), type="")
    site["/get"] = lambda _: redirect(f"/file?signature=secret{next(tokens)}", 302)
    site.fallback = lambda request: pdf("Signed.") if "signature" in request.target else Reply(status=404)
    result = product.crawl(site.url)
    assert result.paths(site) == {
        "/",
        "/lang/de",
        "/zipped",
        "/later",
        "/caf%E9",
        "/refresh",
        "/next",
        "/typo",
        "/untyped",
        "/get",
    }
    assert "cut short" in result.detail(f"{site.url}/half") and "skipped: not a page" in result.detail(
        f"{site.url}/odd"
    )
    assert prose("no cookie") in result.pages[f"{site.url}/later"] and "secret" not in str(result.report)


def test_a_robots_txt_that_is_half_a_page(site, product):
    site.hub(1)
    site["/robots.txt"] = Reply("<html><head><meta")
    assert len(product.crawl(site.url).pages) == 2


def test_a_crawl_of_one_page_says_why(site, other, product):
    site["/"] = page("home", "/a", "/b", "/c", head='<meta name="robots" content="nofollow">')
    site["/robots.txt"] = plain("Sitemap: /map.xml\nSitemap: /sitemap.xml")
    site["/map.xml"], site["/sitemap.xml"] = sitemap("http://staging.test/a"), sitemap("/m.pdf")
    site["/m.pdf"] = redirect(f"{other.url}/blob")
    result = product.crawl(site.url)
    assert "nofollow" in result.detail(f"{site.url}/a") and not site.hits("/a")
    for told in ("robots (3)", "robots option", "such as http://staging.test", "pdf_hosts"):
        assert told in result.output


@pytest.mark.parametrize(
    "start, told",
    [
        (redirect("/users/sign_in?next=/", 302), "SITECRAWLER_HEADERS"),
        (html("", '<meta http-equiv="refresh" content="0; url=http://new.test/">'), "http://new.test/: crawl that"),
    ],
)
def test_a_start_page_that_is_not_the_site(site, product, start, told):
    site["/"], site.fallback = start, page("Sign in")
    assert told in product.crawl(site.url, expect=1).output and not product.dumps()
