"""The pages that people mean: lists, hubs that are not stored, and a wiki that is left as it was."""

import json

from tests.stage.http import Reply
from tests.stage.website import page, pdf, plain, prose, redirect, sitemap, with_etag


def depths(result, site):
    return {url.removeprefix(site.url): record["depth"] for url, record in result.records.items()}


def test_a_list_is_taken_whatever_the_rules_and_its_first_page_may_go(site, product, tmp_path):
    site.hub(5)
    site["/p1"], site["/feed"] = page("p1", "/p4"), Reply("<rss><item><link>/p3</link></item></rss>", type="text/xml")
    (tmp_path / "pages.txt").write_text(f"# Policies\n{site.url}/p2\n{site.url}/feed\n")
    words = f"{site.url}/p0", f"{site.url}/p1", "--urls-from", tmp_path / "pages.txt", "--depth=0", "--exclude=/p2"
    product.command("crawl", *words, "--delay=0")
    assert [url.removeprefix(site.url) for _, url in json.loads(product.dumps()[0].read_bytes())] == site.hub(4)
    del site.routes["/p0"]
    result = product.crawl(f"{site.url}/p0", urls=f"{site.url}/p1,{site.url}/p2,{site.url}/feed", depth=0)
    assert depths(result, site) == {"/p1": 0, "/p2": 0, "/p3": 0} and not site.hits("/p4") and not site.hits("/")
    assert result.detail(f"{site.url}/p0").startswith("removed: HTTP 404")
    assert "other.test/a is of another site" in product.command("crawl", site.url, "other.test/a", expect=2)


def test_the_first_page_of_a_list_cannot_move_the_site_or_stop_the_others(site, other, product):
    site["/a"], site["/b"], other["/x"] = redirect(f"{other.url}/x"), page("b"), page("theirs")
    options = {"urls": f"{site.url}/b,{site.url}/lost.xml", "depth": 0, "allow_private": True}
    result = product.crawl(f"{site.url}/a", **options)
    assert result.paths(site) == {"/b"} and not other.log and not result.report["complete"]
    site["/a"], site["/b"] = Reply(status=403), page("new")
    assert prose("new") in product.crawl(f"{site.url}/a", **options).pages[f"{site.url}/b"]
    site["/b"] = Reply(status=403)
    assert "HTTP 403" in product.crawl(f"{site.url}/a", expect=1, **options).output


def test_a_feed_that_another_host_serves_does_not_move_the_site(site, other, product):
    site["/feed"], site["/a"] = redirect(f"{other.url}/shop", 302), page("a")
    other["/shop"] = Reply(f"<rss><item><link>{site.url}/a</link></item></rss>", type="application/rss+xml")
    for _ in range(2):
        assert product.crawl(f"{site.url}/feed", allow_private=True).paths(site) == {"/a"}
    assert "all kept out (exclude" in product.crawl(f"{site.url}/feed", 1, allow_private=True, exclude="/a").output


def test_an_index_of_sitemaps_as_the_start_is_a_list_of_start_pages(site, product):
    site["/help.xml"] = redirect("/index.xml")
    site["/index.xml"] = sitemap(f"{site.url}/one.xml", f"{site.url}/two.xml", index=True)
    site["/one.xml"], site["/two.xml"] = sitemap(f"{site.url}/a"), sitemap(f"{site.url}/b")
    site["/sitemap.xml"] = sitemap(f"{site.url}/not-meant")
    site["/a"], site["/b"], site["/c"] = page("a", "/c"), page("b"), page("c")
    assert depths(product.crawl(f"{site.url}/help.xml", depth=0), site) == {"/a": 0, "/b": 0}
    site["/two.xml"] = Reply(status=403)
    result = product.crawl(f"{site.url}/help.xml")
    assert result.paths(site) == {"/a", "/b", "/c"} and not result.report["complete"] and not site.hits("/sitemap.xml")


def test_a_list_of_nothing_or_of_another_site_fails_and_says_so(site, product):
    site["/empty.xml"], site["/theirs.xml"] = sitemap(), sitemap("https://other.test/a")
    assert "a list of 0 pages" in product.crawl(f"{site.url}/empty.xml", expect=1).output
    assert "only other sites, such as https://other.test" in product.crawl(f"{site.url}/theirs.xml", expect=1).output


def test_llms_txt_lists_start_pages_and_markdown_leads_on(site, product):
    site["/llms.txt"] = plain("# Example\n\n- [Install](install.md): how to begin\n")
    site["/install.md"] = Reply(f"# Install\n\n{prose('install')} [More](more.md)", type="text/markdown")
    site["/more.md"] = plain(prose("more"))
    result = product.crawl(f"{site.url}/llms.txt")
    assert depths(result, site) == {"/llms.txt": 0, "/install.md": 0, "/more.md": 1}
    assert result.records[f"{site.url}/install.md"]["title"] == "Install"


def test_only_robots_txt_may_send_for_a_sitemap_on_another_host(site, product):
    product.through(site)
    site["http://shop.test/"], site["http://shop.test/a"] = page("home"), page("a")
    site["http://shop.test/robots.txt"] = plain("Sitemap: http://files.test/index.xml\n")
    site["http://files.test/index.xml"] = sitemap("http://files.test/1.xml", "http://third.test/2.xml", index=True)
    site["http://files.test/1.xml"] = sitemap("http://shop.test/a", "http://files.test/theirs")
    assert set(product.crawl("http://shop.test/").pages) == {"http://shop.test/", "http://shop.test/a"}
    assert not site.hits("http://files.test/theirs") and not site.hits("http://third.test/2.xml")


def test_a_huge_sitemap_costs_what_max_pages_allows_and_is_covered_in_turn(site, product):
    site.fallback = lambda request: page(request.target) if request.target.startswith("/p") else Reply(status=404)
    site["/"] = page("home")
    site["/sitemap.xml"] = sitemap(*(f"{site.url}/{n}.xml" for n in range(40)), index=True)
    for n in range(40):
        site[f"/{n}.xml"] = sitemap(*(f"{site.url}/p{n}-{entry}" for entry in range(3000)))
    first = product.crawl(site.url, max_pages=5, concurrency=1)
    assert len(first.pages) == 5 and len(first.report["urls"]) < 2100 and not first.report["complete"]
    assert sum(site.hits(f"/{n}.xml") for n in range(40)) < 10
    second = product.crawl(site.url, max_pages=5, concurrency=1)
    assert len(second.pages) == 9 and second.pages.keys() > first.pages.keys()


def test_hubs_are_followed_and_not_stored_also_when_they_answer_304(site, product):
    site["/"], site["/tag/a"] = page("home", "/tag/a", "/about", "/a.pdf"), with_etag(page("tag", "/post/1"))
    site["/about"], site["/post/1"], site["/a.pdf"] = page("about"), page("post"), pdf("A file.")
    for _ in range(2):
        result = product.crawl(site.url, follow_only="/tag/*")
        assert result.paths(site) == {"/", "/about", "/post/1", "/a.pdf"} and result.report["complete"]
    assert site.hits("/tag/a") == 2 and result.detail(f"{site.url}/tag/a").startswith("skipped: follow_only")
    result = product.crawl(site.url, store_only="/post/*", force=True)
    assert result.paths(site) == {"/post/1"} and site.hits("/a.pdf") == 2
    assert "store_only: it matches no glob" in product.crawl(site.url, store_only="/typo/*", expect=1).output
    assert product.crawl(site.url).paths(site) == {"/", "/about", "/post/1", "/a.pdf", "/tag/a"}


def test_a_wiki_is_read_without_its_actions_and_gets_no_advice_about_robots(site, product):
    marked = "/w?id=a&tab=talk", "/w?id=b", "/list?page=2", "/plain"
    tools = "".join(f'<a rel="nofollow" href="{link}">Tool</a>' for link in marked)
    hidden = [f"/w?id=a&sort={n}" for n in range(9)]
    site["/robots.txt"] = plain("User-agent: *\nDisallow: /*sort=")
    site["/"] = with_etag(page("home", "/w?id=a", "/w?id=a&do=edit", *hidden, extra=tools))
    site.routes |= {path: page(path) for path in marked} | {"/w?id=a": page("a", "/w?id=b")}
    for _ in range(2):
        result = product.crawl(site.url)
        assert result.paths(site) == {"/", "/w?id=a", *marked[1:]} and result.report["complete"]
        assert result.report["skipped_by"]["action"] == 2 and not result.report["warnings"]
    assert not site.hits("/w?id=a&do=edit") and not site.hits(marked[0])
    assert depths(product.crawl(site.url, include="/*,*tab=talk"), site)[marked[0]] == 1


def test_noindex_is_named_when_it_removes_a_page_and_can_be_turned_off(site, product):
    site["/"], site["/policy"], site["/annex"] = page("home", "/policy", "/secret"), page("policy"), page("annex")
    site["/robots.txt"] = plain("User-agent: *\nDisallow: /secret")
    product.crawl(site.url)
    site["/policy"] = page("new policy", "/annex", head='<meta name="robots" content="noindex,nofollow">')
    result = product.crawl(site.url)
    assert result.paths(site) == {"/"} and f"{site.url}/policy. To store pages that are marked noindex" in result.output
    assert "kept most of it out. If the site is yours, the robots option" in result.output
    assert product.crawl(site.url, noindex="false").paths(site) == {"/", "/policy", "/annex"}
