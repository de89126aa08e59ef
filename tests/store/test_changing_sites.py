"""Sequences of runs in which the site, the options or the store change."""

import itertools
import time

import pytest

from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.quick_runs import ROOT, quick_job, quick_run
from tests.stage.website import page, pdf, prose, redirect


@pytest.fixture
def job(product, redis, here):
    here()
    return lambda url=ROOT, **options: quick_job(redis.url, product.data, url, **options)


@pytest.mark.parametrize("status", [301, 302])
def test_only_force_moves_a_stored_site(site, product, status):
    product.through(site)
    site["http://status.test/"], home = page("We are down"), page("home")
    runs = [
        (home, {}, 0, "a"),
        (None, {}, 1, "a"),
        (None, {"force": True}, 0, "status"),
        (home, {}, 1, "status"),
        (home, {"force": True}, 0, "a"),
    ]
    for start, options, code, hosts in runs:
        site["http://a.test/"] = start or redirect("http://status.test/", status)
        result = product.crawl("http://a.test/", code, allow_private=True, **options)
        assert set(result.pages) == {f"http://{host}.test/" for host in hosts.split()}


def test_under_a_limit_every_known_page_gets_its_turn(site, product):
    site["/"], site["/old"] = page("home", "/c1", "/old"), page("old")
    site.routes |= {f"/c{n}": page(f"c{n}", f"/c{n + 1}") for n in range(1, 4)} | {"/c4": page("c4")}
    product.crawl(site.url)
    site["/"], site["/old"], site["/c4"] = page("home", "/c1"), Reply(status=404), page("edited")
    for _ in range(2):
        time.sleep(1)  # a page's turn goes by when it was checked, in whole seconds
        result = product.crawl(site.url, max_pages=4)
    assert prose("edited") in result.pages[f"{site.url}/c4"] and f"{site.url}/old" not in result.pages
    assert result.records[f"{site.url}/c4"]["depth"] == 4


def test_under_a_limit_new_pages_come_before_known_ones_at_any_depth(site, product):
    site["/"] = page("home", "/c1")
    site.routes |= {f"/c{n}": page(f"c{n}", f"/c{n + 1}") for n in range(1, 12)}
    assert [len(product.crawl(site.url, max_pages=4, depth=9).pages) for _ in range(3)] == [4, 7, 10]


def test_redirects_to_a_maintenance_page_store_nothing(site, product):
    site.hub(3)
    before = product.crawl(site.url).pages
    site.routes, site.fallback = {"/later.html": page("Back soon")}, redirect("/later.html", 302)
    result = product.crawl(site.url, expect=1)
    assert result.pages == before and "maintenance" in result.output


def test_a_pdf_behind_signed_urls_is_kept_true_under_its_link(site, product):
    def signed(request):
        if not request.target.startswith("/file/"):
            return Reply(status=404)
        reply = Reply(status=304) if request.headers["If-None-Match"] == f'"{text}"' else pdf(text)
        reply.headers["ETag"] = f'"{text}"'
        return reply if text else Reply(status=410)

    tokens = itertools.count()
    site["/"], site["/get"], site.fallback = page("home", "/get"), redirect("/step", 302), signed
    site["/step"] = lambda _: redirect(f"/file/{next(tokens)}")
    for text, outcome in [("One", "added"), ("One", "unchanged"), ("Two", "changed"), ("", "removed")]:  # noqa: B007
        rows = product.crawl(site.url).report["urls"][1:]
        assert [(row["url"], row["outcome"]) for row in rows] == [(f"{site.url}/get", outcome)]
    assert [request.headers["If-None-Match"] for request in site.log if request.target == "/file/1"] == ['"One"']


def test_a_page_that_slides_past_the_depth_is_still_checked(site, product):
    site["/"], site["/archive"], site["/post"] = (
        page("home", "/archive", "/post"),
        page("archive", "/post"),
        page("post"),
    )
    product.crawl(site.url, depth=1)
    site["/"] = page("home", "/archive")
    product.crawl(site.url, depth=1)
    site["/post"] = Reply(status=404)
    assert product.crawl(site.url, depth=1).paths(site) == {"/", "/archive"}


def test_pages_whose_removal_is_held_back_go_to_no_new_store(job, openai):
    pages = {name: name for name in ("a", "secret/1", "secret/2", "secret/3")}
    quick_run(job(vector_store="Private"), pages)
    assert quick_run(job(exclude="/secret/*", vector_store="Private"), pages).problems
    assert not quick_run(job(exclude="/secret/*"), pages).problems
    assert set(openai.searchable()) == {ROOT, ROOT + "a"}


def test_a_moved_page_stays_for_as_long_as_its_new_file_fails(job, openai):
    quick_run(job(), {"old": "text", "other": "other"})
    openai.verdict = lambda text: "failed" if "/new" in text else "completed"
    for pages in ({"old": "edited", "new": "edited"}, {"new": "edited"}):
        quick_run(job(), {**pages, "other": "other"})
        assert ROOT + "old" in openai.searchable()


def test_max_age_misses_after_a_failed_sync_or_another_upload_mode(job, openai, redis):
    def is_fresh():
        with job(max_age="1h") as asking:
            return asking.reused

    quick_run(job(), {"a": "a"})
    assert is_fresh()
    quick_run(job(upload="site"), {"a": "a"})
    assert not is_fresh()
    quick_run(job(), {"a": "a"})
    del openai.entries[STORE][redis.get(ROOT + "a")]["attributes"]["site"]
    openai.verdict = lambda text: "failed"
    assert quick_run(job(), {"a": "a"}).problems and not is_fresh()


def test_a_list_goes_on_when_its_cursor_is_deleted_or_an_answer_is_garbled(job, openai):
    def meddle(request):
        if "after=" in request.target and next(calls) == 0:
            del openai.entries[STORE][request.target.partition("after=")[2].partition("&")[0]]
        return next(garbled, None) if request.body else None

    calls, garbled = itertools.count(), iter([Reply("<h1>Gateway</h1>"), Reply("{", type="application/json")])
    for _ in range(150):
        openai.add_foreign_file()
    openai.before = meddle
    assert not quick_run(job(), {"a": "a"}).problems and next(calls) == 2


def test_cleanup_spares_a_run_to_be_resumed_and_forget_takes_the_site_that_was_meant(job, product, openai, redis):
    quick_run(job(), {"a": "a"})
    quick_run(job(ROOT + "docs/", scope="path", vector_store="Docs"), {})
    with job() as unfinished:
        unfinished.join()
    redis.zadd("vs_files", {redis.get(ROOT + "a"): 1000})
    assert "left alone" in product.command("cleanup", "--older-than", "1d")
    product.command("forget", ROOT + "other", expect=2)
    [docs] = openai.stores.keys() - {STORE}
    del openai.stores[docs], openai.files[redis.get(ROOT + "docs/")]
    assert "--force" in product.command("forget", ROOT + "docs", expect=1)
    assert "Forgot shop.test_docs" in product.command("forget", ROOT + "docs", "--force")
    openai.assert_holds({ROOT, ROOT + "a"})
