"""Sitemaps, robots directives, stand-in pages and traps."""

import gzip
import itertools
import time

import pytest

from sitecrawler.discovery.actions import action_in, may_be_view, member_action_in
from sitecrawler.discovery.directives import directives
from sitecrawler.discovery.fingerprints import series_fingerprint
from sitecrawler.discovery.robots_txt import read_robots
from sitecrawler.discovery.scope import Scope
from sitecrawler.discovery.soft_errors import is_soft_404, not_found_page, without_address
from sitecrawler.discovery.traps import Traps
from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.sitemaps import MAX_BYTES, read_sitemap
from sitecrawler.system.http_time import retry_after
from tests.stage.website import prose

AT = "https://example.com/maps/sitemap.xml"
XML = """<?xml version="1.0"?><urlset xmlns:image="i"><!-- <loc>/old</loc> -->
<url><loc> /a?x=1&amp;y=2&copy=3 </loc><image:loc>/a.png</image:loc></url>
<url><loc><![CDATA[b]]></loc></url></urlset>"""


@pytest.mark.parametrize("body", [XML.encode(), XML.encode("utf-16"), gzip.compress(b"\n" + XML.encode("utf-8-sig"))])
def test_a_sitemap_as_sites_really_write_it(body):
    assert read_sitemap(body, AT).entries == ["https://example.com/a?x=1&y=2&copy=3", "https://example.com/maps/b"]


def test_a_plain_list_is_a_sitemap():
    assert read_sitemap(b"https://example.com/a\r\nhttps://example.com/b\r\n", AT).entries[1] == "https://example.com/b"


def test_bad_sitemaps_name_their_fault():
    for body, reason in [
        (b"<html>", "not a sitemap"),
        (b"\x1f\x8b..", "gzip"),
        (gzip.compress(bytes(MAX_BYTES + 1), 1), "50 MB"),
    ]:
        with pytest.raises(Unreadable, match=reason):
            read_sitemap(body, AT)


@pytest.mark.parametrize(
    "values, noindex",
    [
        (["NOINDEX, follow"], True),
        (["none"], True),
        (["max-image-preview:none"], False),
        (["otherbot: nofollow, noindex"], False),
        (["otherbot: nofollow", "sitecrawler: noindex"], True),
        (["unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, noindex"], True),
    ],
)
def test_directives_for_other_crawlers_are_not_ours(values, noindex):
    assert ("noindex" in directives(values)) == noindex


def test_retry_after_in_both_forms():
    assert [retry_after(value) for value in ("7", "Mon, 01 Jan 2001 00:00:00 GMT", "soon", "")] == [7, 0, None, None]


def test_a_not_found_page_may_quote_the_address_or_a_reference():
    def learn(text):
        return not_found_page("https://example.com", [without_address("https://example.com/nope1", text)], "Home")

    page = learn("There is no /nope1 here.")
    assert is_soft_404(page, "https://example.com/a/b%20c", "There is no /a/b c here.")
    assert not is_soft_404(page, "https://example.com/a", "There is no /b here.")
    assert is_soft_404(learn("Not found. Reference 7f3a91"), "https://example.com/a", "Not found. Reference 88c0d2")


def test_answers_that_share_only_what_the_start_page_has_teach_nothing():
    answers = [f"Acme sells the finest anvils, and has done so for over a hundred years.\n\n{name}" for name in "abc"]
    assert not_found_page("https://example.com", answers, answers[0] + " and more") is None


@pytest.mark.parametrize(
    "path, word",
    [
        *[("/logout", "logout"), ("/Account/LogOff.aspx", "logoff"), ("/wp-login.php?action=logout&n=1", "logout")],
        *[("/delete-account", "delete"), ("/items/4/destroy", "destroy"), ("/list?remove=4", "remove")],
        *[("/wiki/Special:UserLogout", "logout"), ("/logout.html", "logout")],
        *[("/my-account/customer-logout/?_wpnonce=a", "logout"), ("/support/logout", "logout")],
        *[("/wiki/logout.action", "logout"), ("/logout;jsessionid=AB12", "logout")],
        *[("/support/tickets/12/delete", "delete"), ("/account/delete-address/4", "delete")],
        *[(path, None) for path in ("/wiki/Delete", "/cli/remove", "/blog/remove-stains")],
        *[(path, None) for path in ("/help/logout", "/how-to-log-out", "/sql/delete.html", "/search?q=delete")],
    ],
)
def test_links_that_act_are_skipped_under_a_login_unless_include_names_them(path, word):
    url = f"https://example.com{path}"
    assert member_action_in(url) == word and Scope(url, url).refusal(url) is None
    assert bool(Scope(url, url, include=("/*",), logged_in=True).refusal(url)) == bool(word)
    assert Scope(url, url, include=(path,), logged_in=True).refusal(url) is None


@pytest.mark.parametrize(
    "path, word",
    [
        *[("/doku.php?id=a&do=edit", "edit"), ("/a?do=revisions", "revisions"), ("/a?rev=1700000000", "rev")],
        *[("/w/index.php?title=A&action=history", "history"), ("/w/index.php?title=A&oldid=7", "oldid")],
        *[
            ("/wiki/A?veaction=edit", "edit"),
            ("/wiki/Special:WhatLinksHere/A", "whatlinkshere"),
            ("/a?print=1", "print"),
        ],
        *[("/post?replytocom=3", "replytocom"), ("/shop?add-to-cart=7", "add-to-cart"), ("/cart/add?id=7", "cart")],
        *[("/node/12/edit", "edit"), ("/comment/reply/12", "reply"), ("/viewtopic.php?t=4&view=print", "print")],
        *[("/pages/editpage.action?pageId=4", "editpage"), ("/Home/_history", "history"), ("/A?Action=Diff", "diff")],
        *[("/index.php?route=checkout/cart/add&product_id=1", "cart"), ("/cart?id=3&add=1", "cart")],
        *[("/wishlist/index/add/product/3/", "wishlist"), ("/index.php?action=buy_now&id=1", "buy_now")],
        *[("/projects/x/wiki/A/edit", "edit"), ("/bin/edit/Main/A", "edit"), ("/tiki-editpage.php?page=A", "editpage")],
        *[("/docs/_edit/Home", "edit"), ("/threads/hello.12/reply?quote=4", "reply")],
        *[(path, None) for path in ("/trails?diff=easy", "/shop/12/print/", "/index.php?route=checkout/cart")],
        *[(path, None) for path in ("/docs/edit", "/history", "/docs/15/diff", "/wiki/Edit", "/doku.php?id=edit")],
        *[(path, None) for path in ("/club?view=history", "/index.php?action=view&id=2", "/search?q=print")],
        *[(path, None) for path in ("/terms.pdf?rev=3", "/posters?print=sunflowers", "/help/add-to-cart", "/cart")],
    ],
)
def test_links_that_edit_or_show_another_view_are_skipped_unless_include_names_them(path, word):
    url = f"https://example.com{path}"
    assert action_in(url) == word and bool(Scope(url, url, include=("/*",)).refusal(url)) == bool(word)
    assert Scope(url, url, include=(path,)).refusal(url) is None
    assert Scope(url, url, listed=(url,)).refusal(url) is None


def test_a_glob_names_an_action_only_by_a_whole_word_and_for_its_own_urls():
    scope = Scope("https://a.test/", "https://a.test/", include=("/*", "/credit*", "/wiki/*do=edit"))
    paths = "/credit?do=edit", "/shop?do=edit", "/wiki/a?do=edit"
    assert [bool(scope.refusal(f"https://a.test{path}")) for path in paths] == [True, True, False]


def test_nofollow_is_no_sign_of_an_action_on_pagination_or_a_download():
    harmless = "/list?cat=3&page=2", "/list?pagina=2", "/?page_id=2", "/download.php?id=3", "/manual/?wpdmdl=3", "/a"
    for path in (*harmless, "/shop?buy=3&page=1", "/list?cat=3&sort=up"):
        assert may_be_view(f"https://a.test{path}", "https://a.test/list?cat=3") == (path not in harmless)


def test_each_start_page_has_its_own_section():
    scope = Scope("https://a.test/docs/", "https://a.test/docs/", "path", listed=("https://a.test/blog/index.html",))
    paths = "/docs/a", "/blog", "/blog/2/a", "/blogs", "/"
    assert [not scope.refusal(f"https://a.test{path}") for path in paths] == [True, True, True, False, False]


def test_robots_words_may_be_separated_by_spaces():
    assert directives(["noindex nofollow max-snippet:-1"]) == {"noindex", "nofollow"}


def test_an_asctime_date_is_utc(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "XXX-9")
        time.tzset()
        wait = retry_after(time.asctime(time.gmtime(time.time() + 100)))
    time.tzset()
    assert 90 < wait <= 100


def pages_until_capped(text_of, path_of=lambda n: f"list/{n}"):
    traps = Traps()
    for n in range(1, 1000):
        url, via = (f"https://a.test/{path_of(number)}" for number in (n, n - 1))
        if traps.judge_page(url, series_fingerprint(text_of(n), url), via, 0):
            return n
    return None


def test_robots_txt_groups_match_by_the_whole_token():
    def allowed(agent):
        return read_robots(f"User-agent: {agent}\nDisallow: /").can_fetch("https://a.test/", "sitecrawler")

    assert [allowed(agent) for agent in ("site", "sitecrawler-x", "SiteCrawler/2.0", "*")] == [True, True, False, False]


def test_a_calendar_ends_and_long_pagination_does_not():
    months = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()
    assert pages_until_capped(lambda n: f"{months[n % 12]} {2000 + n // 12}: 1 2 3 {28 + n % 4}. Keine Termine.") < 150
    assert pages_until_capped(lambda n: f"{2000 + n // 12}年{n % 12}月の予定はありません") < 150
    assert pages_until_capped(lambda n: f"Choir {20240101 + n % 27} at 10am, and on the {n % 28}th") < 150
    assert pages_until_capped(lambda n: months[n % 12], lambda n: f"cal/{2000 + n // 12}/{months[n % 12][:2]}") < 150
    assert pages_until_capped(lambda n: f"Draw {n}: the jackpot is {n * 1371} EUR") is None
    assert pages_until_capped(lambda n: prose(str(n))) is None
    assert pages_until_capped(lambda n: "Readings: " + " ".join(str(1000 * n + k) for k in range(20))) is None


def test_filter_combinations_end_and_real_parameters_do_not():
    def admitted(queries):
        traps = Traps()
        return sum(not traps.judge_link(f"https://a.test/shop?{query}") for query in queries)

    assert admitted(f"a={a}&b={b}&c={c}&d={d}&e={e}" for a, b, c, d, e in itertools.product(range(6), repeat=5)) < 400
    assert admitted(f"view=article&id={n}&lang={lang}" for n in range(500) for lang in "abcde") == 2500
    assert admitted(f"view=list&category={c}&page={n}" for c in range(20) for n in range(100)) == 2000


def test_a_grid_of_two_parameters_is_no_trap():
    traps = Traps()
    assert not any(traps.judge_link(f"https://a.test/?v=1&book={b}&chapter={c}") for b in range(66) for c in range(50))


def test_growing_paths_end():
    assert Traps().judge_link("https://a.test/x/y/x/y/x/y/x/y")
    assert not Traps().judge_link("https://a.test/archive/01/01/01/01/java/util/java")
