"""Every page of the site, once."""

import gzip
import itertools
import random
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.stage.http import Reply
from tests.stage.website import html, page, pdf, plain, redirect, sitemap


def test_every_kind_of_link_is_followed_once_as_written(site, product):
    odd = '<map><area href="/area"></map><iframe src="/frame"></iframe>'
    links = (
        "/x/based",
        "/guide#one",
        "/guide#two",
        "/Ab",
        "/ab",
        "/t?utm_source=x",
        "/t?gclid=1",
        " /spa ce\n",
        "/é?b=%2f&a",
    )
    site["/"] = page("home", *links, extra=odd, head='<meta http-equiv="refresh" content="9; url=/next">')
    site["/x/based"] = page("based", "intro", head='<base href="/manual/">')
    leaves = {"/manual/intro", "/guide", "/Ab", "/ab", "/t", "/spa%20ce", "/%C3%A9?b=%2f&a", "/area", "/frame", "/next"}
    site.routes |= {path: page(path) for path in leaves}
    assert product.crawl(site.url).paths(site) == leaves | {"/", "/x/based"}
    assert {site.hits(path) for path in leaves} == {1}


def test_only_the_start_urls_redirect_moves_the_site(site, product):
    product.through(site)
    site["http://old.test/"], site["http://new.test/out"] = (
        redirect("http://new.test/"),
        redirect("http://away.test/", 302),
    )
    site["http://new.test/"] = page("home", "http://www.new.test/a", "http://www.new.test/b", "/out", "//sub.new.test/")
    site["http://new.test/a"], site["http://www.new.test/b"] = page("a"), page("only under www")
    result = product.crawl("http://old.test/", allow_private=True)
    assert set(result.pages) == {"http://new.test/", "http://new.test/a", "http://www.new.test/b"}
    assert {urlsplit(request.target).hostname for request in site.log} == {"old.test", "new.test", "www.new.test"}
    assert result.report["redirected_to"] == "http://new.test/" and "redirects to http://new.test/" in result.output


def test_path_scope_globs_and_pdf_hosts(site, other, product):
    site["/docs"] = page("docs", "/docs/a", "/docs/old/b", "/docs-old/c", f"{other.url}/get", f"{other.url}/page")
    site["/docs/a"], other["/get"], other["/page"] = page("a"), pdf("On the other host."), page("not ours", "/more")
    result = product.crawl(f"{site.url}/docs", scope="path", exclude="*/old/*", pdf_hosts=other.url, allow_private=True)
    assert result.paths(site) == {"/docs", "/docs/a", f"{other.url}/get"}
    assert result.detail(f"{site.url}/docs/old/b").startswith("skipped: exclude") and not other.hits("/more")
    assert result.detail(f"{site.url}/docs-old/c").startswith("skipped: scope")
    assert product.dumps()[0].name.endswith("_docs.json")


def test_redirects_cost_no_page_keep_cookies_and_end(site, product):
    def gated(request):
        return page("gated") if request.headers.get("Cookie") == "seen=1" else redirect("/cookie", 302)

    site["/"] = page("home", "/gated", "/hop", "/loop", "/target")
    site["/gated"], site["/cookie"] = gated, Reply(status=302, headers={"Location": "/gated", "Set-Cookie": "seen=1"})
    site["/hop"], site["/target"] = redirect("/target"), page("target")
    site["/loop"], site["/pool"] = redirect("/pool"), redirect("/loop")
    result = product.crawl(site.url, max_pages=4)
    assert result.paths(site) == {"/", "/gated", "/target"} and site.hits("/target") == 1
    assert result.detail(f"{site.url}/hop") == f"redirected: redirects to {site.url}/target"
    assert "loop" in result.detail(f"{site.url}/loop") + result.detail(f"{site.url}/pool")


def test_depth_is_the_shortest_path_even_when_that_path_is_slow(site, product):
    site["/"], site["/slow"] = (
        page("home", "/slow", "/fast"),
        Reply(status=301, headers={"Location": "/hub"}, delay=0.5),
    )
    site["/hub"], site["/fast"], site["/fast2"] = (
        page("hub", "/target"),
        page("fast", "/fast2"),
        page("fast2", "/target"),
    )
    site["/target"], site["/leaf"] = page("target", "/leaf"), page("leaf", "/beyond")
    product.settings["DEPTH_LIMIT"] = 3
    result = product.crawl(site.url)
    assert result.records[f"{site.url}/leaf"]["depth"] == 3 and not site.hits("/beyond")
    assert result.detail(f"{site.url}/beyond") == "skipped: depth"


def test_the_output_does_not_depend_on_the_order_of_answers(site, product):
    choose, dumps = random.Random(1), set()
    paths = ["/", *(f"/n{n}?{order}" for n in range(30) for order in ("a=1&b=2", "b=2&a=1"))]
    bodies = {path: page(f"text {choose.randrange(20)}", *choose.sample(paths, 5)) for path in ["/", *paths[1::2]]}
    site.fallback = lambda r: Reply(bodies.get(r.target.replace("b=2&a=1", "a=1&b=2"), ""), delay=choose.random() / 20)
    for name in ("one", "two"):
        assert product.start(site.url, name=name).wait()[0] == 0
        records = [
            line.partition(', "fetched_at"')[0] for line in (product.data / f"{name}.jsonl").read_text().splitlines()
        ]
        dumps.add(((product.data / f"{name}.json").read_bytes(), *records))
    assert len(dumps) == 1 and len(records) > 10


def test_limits_are_exact_and_later_runs_take_the_pages_left_out(site, product):
    site["/"] = page("home", *(f"/p{n}" for n in range(6)), "/a.pdf", "/b.pdf", "/c")
    site.routes |= {f"/p{n}": page(f"p{n}") for n in range(6)} | {
        path: pdf(path) for path in ("/a.pdf", "/b.pdf", "/c")
    }
    result = product.crawl(site.url, max_pages=4, max_pdfs=1)
    assert [record["kind"] for record in result.records.values()] == ["page"] * 4 + ["pdf"]
    assert "max_pages" in result.output and "max_pdfs" in result.output and not result.report["complete"]
    assert len(product.crawl(site.url, max_pages=4, max_pdfs=1).pages) == 9


def test_a_default_limit_that_cuts_the_crawl_is_a_failure(site, product):
    site["/"] = page("home", *(f"/{n}.pdf" for n in range(2001)))
    assert "default max_pdfs" in product.crawl(site.url, expect=1, concurrency=32).output


def test_sitemaps(site, other, product):
    site["/"], site["/a"], site["/b"], site["/c"] = page("home"), page("a"), page("b"), page("c")
    site["/robots.txt"] = plain("Sitemap: /index.xml\n")
    site["/index.xml"] = sitemap("/one.xml", "/two.xml.gz", "/index.xml", "/bad.xml", f"{other.url}/m.xml", index=True)
    site["/one.xml"], site["/bad.xml"] = sitemap("/a", f"{other.url}/away"), plain("Fatal error")
    site["/two.xml.gz"] = Reply(gzip.compress(sitemap("/b").body.encode()), type="application/gzip")
    site["/sitemap.xml"], site["/usual.xml"] = redirect("/usual.xml"), sitemap("/c")
    result = product.crawl(site.url, allow_private=True, max_pages=4)
    assert result.paths(site) == {"/", "/a", "/b", "/c"} and site.hits("/index.xml") == 1 and not other.log
    assert "bad.xml was not read: not a sitemap" in result.output


def test_traps_end_by_themselves_and_long_pagination_does_not(site, product):
    def endless(request):
        path, query = urlsplit(request.target)[2], dict(parse_qsl(urlsplit(request.target).query))
        if path == "/calendar":
            month = int(query["month"])
            links = f"?month={month + 1}", f"?month={month - 1}"
            return html(
                f"<p>No events in {2000 + month // 12}-{month % 12}.</p>"
                + "".join(f'<a href="{x}">Go</a>' for x in links)
            )
        if path == "/shop":
            wider = ({**query, name: value} for name, value in itertools.product("abcdef", "123"))
            return page(request.target, *(f"/shop?{urlencode(sorted(one.items()))}" for one in wider))
        return page("wiki", "a/", "b/", "c/") if path.startswith("/wiki/") else Reply(status=404)

    site["/"], site.fallback = page("home", "/calendar?month=0", "/shop", "/wiki/", "/list/0"), endless
    site.routes |= {f"/list/{n}": page("list", f"/list/{n + 1}", f"/post{n}") for n in range(130)}
    site.routes |= {f"/post{n}": page(f"post{n}") for n in range(130)}
    result = product.crawl(site.url)
    assert "/post129" in result.paths(site) and len(site.log) < 900
    assert [limit.startswith("trap") for limit in result.report["cut_by"]] == [True] * 3


@pytest.mark.parametrize("missing", ["quoting", "redirecting", "home"])
def test_a_site_that_answers_200_for_everything(site, product, missing):
    site["/"], site["/real"] = page("home", "/real", "/dead/"), page("Why a page is not found")
    site["/404.html"] = page("Sorry")
    site.fallback = {
        "quoting": lambda request: page("Sorry", "more/", extra=f"<p>Nothing is at {request.target} now.</p>"),
        "redirecting": redirect("/404.html", 302),
        "home": site.routes["/"],
    }[missing]
    assert product.crawl(site.url).paths(site) == {"/", "/real"}
    assert len(site.log) < 15
