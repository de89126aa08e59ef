"""What real sites do on a bad night, and two stores for one site."""

import itertools
import json
import random

import pytest

from tests.stage.http import Reply
from tests.stage.openai_standin import STORE, error
from tests.stage.quick_runs import ROOT, pass_time, quick_job, quick_run
from tests.stage.website import html, notice, page, pdf, prose, redirect, sitemap, with_etag

DAY = 86400
PAGES = {f"p{n}": f"p{n}" for n in range(9)}
LOGIN = json.dumps({"127.0.0.1": {"Cookie": "member=1"}})


@pytest.fixture
def run(product, redis, here):
    here()

    def run(pages=PAGES, linked=None, missing=lambda path: 404, **options):
        return quick_run(quick_job(redis.url, product.data, **options), pages, linked, missing)

    return run


def held(openai, store=STORE):
    return {url.removeprefix(ROOT): text for url, [text] in openai.searchable(store).items()}


def test_two_sections_of_a_host_stay_in_their_own_stores(run, openai):
    for _ in range(2):
        first = run(linked=["p0", "p1", "p2", "p3"])
        second = run(linked=["p4"], vector_store="Second")
        assert not (first.problems or second.problems)
        assert set(held(openai)) == {"", "p0", "p1", "p2", "p3"} and set(held(openai, second.vector_store)) == {
            "",
            "p4",
        }
    assert first.uploaded == second.uploaded == 0


@pytest.mark.parametrize("upload", ["page", "site"])
def test_what_a_login_showed_goes_to_no_other_store_and_stays_in_its_own(run, openai, product, upload):
    internal = run(PAGES | {"staff": "pay"}, login=True, vector_store="Internal", upload=upload).vector_store
    run(PAGES | {"staff": 401}, upload=upload)
    assert prose("pay") not in str(held(openai)) + product.dumps()[0].read_text()
    assert run(PAGES | {"staff": 500}, login=True, vector_store="Internal", upload=upload).uploaded == 0
    assert prose("pay") in str(held(openai, internal))


def test_a_teaser_that_is_right_for_the_public_store_is_still_doubted_for_the_members(run, openai):
    teaser = {"p0": notice("p0", "Sign in to read on.")}
    internal = run(login=True, vector_store="Internal").vector_store
    run(PAGES | teaser)
    run(PAGES | teaser, login=True, vector_store="Internal")
    assert "Sign in" in held(openai)["p0"] and prose("p0") in held(openai, internal)["p0"]


@pytest.mark.parametrize("forgets", ["a run without a store", "the ledger"])
def test_a_file_goes_only_by_what_a_run_for_its_store_finds(run, openai, redis, product, forgets):
    run()
    if forgets == "the ledger":
        redis.hdel("sitecrawler:site:shop.test:pages", "shop.test/p0")
    else:
        run(vector_store=None, exclude="/p0")
    summary = run(PAGES | {"p0": 500})
    assert (summary.deleted, summary.uploaded) == (0, 0) and prose("p0") in product.dumps()[0].read_text()


@pytest.mark.parametrize("upload, gives_files_back", [("page", True), ("page", False), ("site", True), ("site", False)])
def test_a_wall_on_the_night_that_redis_is_lost(run, openai, redis, upload, gives_files_back):
    run(upload=upload)
    before = held(openai)
    redis.flushall()
    if not gives_files_back:
        openai.before = lambda request: error(400, "No.") if request.target.endswith("/content") else None
    for _ in range(2):
        summary = run(dict.fromkeys(PAGES, notice("Hetkinen", "Palaamme pian.")), upload=upload)
        assert "force" in summary.problems[0].message and held(openai) == before
    assert not run(upload=upload).problems and held(openai) == before


@pytest.mark.parametrize("upload", ["page", "site"])
def test_a_lost_redis_alone_changes_no_page(run, redis, upload):
    run(upload=upload)
    redis.flushall()
    summary = run(upload=upload)
    assert (summary.counts["unchanged"], summary.uploaded) == (10, 0)


def test_a_parked_domain_on_the_night_that_redis_is_lost(run, openai, redis):
    run()
    redis.flushall()
    parked = {"": redirect("https://parking.test/"), "https://parking.test/": "casino"}
    assert "parking.test" in run(parked).problems[0].message and len(held(openai)) == 10
    assert not run().problems and set(held(openai)) == {"", *PAGES}


def test_pages_of_a_site_that_the_start_url_no_longer_leads_to_go_in_a_week(run, openai, redis):
    run(PAGES | {"https://cdn.test/a.pdf": Reply(pdf("Terms.").body)}, pdf_hosts="cdn.test")
    assert run().counts["kept"] == 1
    pass_time(redis, 7 * DAY)
    assert run().counts["removed"] == 1 and set(held(openai)) == {"", *PAGES}


def test_a_not_found_page_with_a_random_box_is_no_content(run, openai):
    chance = random.Random(1)

    def missing(path):
        box = "".join(f"<h3>{name}</h3><p>{prose(name, 12)}</p>" for name in chance.sample(sorted(PAGES), 3))
        return Reply(
            html(f"<main><h1>Nothing here</h1><p>We have no /{path}, not found.</p>{box}<p>Call us.</p></main>")
        )

    summary = run(linked=[*PAGES, "dead", "also-dead"], missing=missing)
    assert set(held(openai)) == {"", *PAGES} and summary.reasons["soft_error/not_found"] == 2


def test_a_stale_etag_is_seen_through_within_30_days_and_not_all_in_one_night(site, product, redis):
    paths = site.hub(30)
    site.routes |= {path: with_etag(page(path)) for path in paths}
    product.crawl(site.url)
    site.routes |= {path: with_etag(page(f"new {path}")) for path in paths}
    changed = []
    for days in (14, 8, 7):
        pass_time(redis, days * DAY)
        changed.append(product.crawl(site.url).report["counts"]["changed"])
    assert changed[0] == 0 and sum(changed) == 30 and max(changed) < 30


def test_a_login_gets_no_304_for_a_copy_read_without_it_and_follows_no_link_that_acts(site, product):
    acting = ["/users/sign_out", "/posts/5/delete", "/index.php?action=logout"]
    site["/"], site["/docs/delete"] = page("home", "/a", "/docs/delete", *acting), page("about deleting")
    site["/a"] = lambda request: with_etag(page(f"a for {request.headers['Cookie']}"))(request)
    product.crawl(site.url)
    site.log.clear()
    product.env["SITECRAWLER_HEADERS"] = LOGIN
    result = product.crawl(site.url)
    assert prose("a for member=1") in result.pages[f"{site.url}/a"] and result.paths(site) == {
        "/",
        "/a",
        "/docs/delete",
    }
    assert (
        not any(map(site.hits, acting)) and result.report["complete"] and result.report["skipped_by"] == {"action": 3}
    )


def test_a_site_that_is_mostly_shut_is_heard_of_and_spared_by_cleanup(site, sync, product, openai, redis):
    paths = site.hub(5)
    before = sync().pages
    site.routes |= dict.fromkeys(paths, Reply(status=401))
    result = sync(expect=1)
    assert "HTTP 401 Unauthorized (5)" in result.output and "Not complete: 5 URLs" in result.report["warnings"][0]
    assert "401" in product.command("status", expect=1)
    redis.zadd("vs_files", dict.fromkeys(redis.zrange("vs_files", 0, -1), 1000))
    assert "left alone" in product.command("cleanup", "--older-than", "30d")
    openai.assert_holds(set(before))


def test_max_age_asks_again_only_for_what_failed_and_notices_a_deleted_store(site, product, openai):
    def sync():
        site.log.clear()
        return product.crawl(site.url, vector_store="Mine", max_age="1h")

    site.hub(3)
    site["/p0"] = Reply(status=503)
    sync()
    site["/p0"], site["/behind"] = page("p0", "/behind"), page("behind")
    assert len(sync().pages) == 5 and [site.hits(path) for path in ("/", "/p1", "/p0")] == [0, 0, 1]
    assert "not crawled again" in sync().output and not site.log
    del openai.stores[sync().report["vector_store"]]
    assert len(openai.searchable(sync().report["vector_store"])) == 5


def test_signatures_and_one_time_codes_stay_out_of_the_reports_and_cost_no_upload(site, sync, product, openai):
    codes = (f"hunter{n}xyz" for n in itertools.count())
    site["/"], site["/away"] = (
        page("home", "/a", "/away", "/broken"),
        redirect("https://cdn.test/f?X-Amz-Signature=hunter", 302),
    )
    site["/a"] = lambda _: redirect(f"/show?code={next(codes)}", 302)
    site["/broken"] = redirect("/gone?token=hunter", 302)
    site.fallback = lambda request: page("shown") if request.target.startswith("/show") else Reply(status=404)
    results = [sync() for _ in range(2)]
    assert results[1].paths(site) == {"/", "/a"} and openai.uploads == 2
    assert "hunter" not in results[1].output + "".join(path.read_text() for path in product.data.glob("*.report.*"))


def test_a_failed_run_is_heard_of_and_spared_until_the_next_one_for_its_store(run, product, redis):
    run(login=True)
    assert run(dict.fromkeys(PAGES, 401), login=True).problems
    assert not run(vector_store="Public").problems
    assert STORE in product.command("status", expect=1)
    redis.zadd("vs_files", dict.fromkeys(redis.zrange("vs_files", 0, -1), 1000))
    assert "left alone" in product.command("cleanup", "--older-than", "30d")
    run(login=True)
    product.command("status")


def test_pages_behind_an_unstored_hub_that_is_down_wait_their_week(run, openai, redis):
    def hub(*links):
        return Reply(page("hub", *links, head='<meta name="robots" content="noindex">'))

    def missing(_):
        return redirect("/oops", 302)

    site, linked = PAGES | {"oops": notice("Oops", "An error.")}, [*PAGES, "news"]
    run(site | {"news": hub("a", "older"), "older": hub("b"), "a": "a", "b": "b"}, linked, missing)
    for _ in range(3):
        assert not run(site, linked, missing).complete and {"a", "b"} <= set(held(openai))
    pass_time(redis, 7 * DAY)
    run(site, linked, missing)
    assert not {"a", "b"} & set(held(openai))


def test_pages_of_a_sitemap_that_shares_their_outage_are_kept(site, sync):
    site.hub(6)
    site["/sitemap.xml"], site["/shop"] = sitemap(f"{site.url}/shop"), page("shop")
    before = sync().pages
    site.fallback = site["/sitemap.xml"] = site["/shop"] = Reply(status=403)
    assert sync().pages == before


@pytest.mark.parametrize(
    "wall",
    [
        lambda n: notice("Hetkinen", f"Palaamme pian. Viite {1000 + n}"),
        lambda n: notice(f"p{n}", f"{prose('join us', 24)}</p><p>Trending: {prose(f'news {n}', 12)}"),
    ],
)
def test_a_wall_that_differs_from_page_to_page_replaces_nothing(run, openai, wall):
    run()
    before = held(openai)
    for count in (3, 1):
        assert run(PAGES | {f"p{n}": wall(n) for n in range(count)}).counts["kept"] == count and held(openai) == before


def test_a_domain_that_is_parked_where_it_stands_adds_nothing(run, openai):
    run()
    before, adverts = held(openai), {f"t{n}": f"casino {n}" for n in range(12)}
    assert run(adverts | {"": Reply(page("for sale", *adverts))}).awaits_force and held(openai) == before
    assert not run().problems and held(openai) == before


def test_dead_pages_go_where_they_give_a_start_page_that_varies(run, openai):
    stories = itertools.count()

    def home(*links):
        return lambda _: Reply(page("home", *links, extra=f"<p>{prose(f'story {next(stories)}', 20)}</p>"))

    for pages in (PAGES, {path: path for path in list(PAGES)[1:]}):
        run(pages | {"": home(*pages)("")}, missing=home(*pages))
        assert set(held(openai)) == {"", *pages}


def test_an_unlinked_page_that_has_given_a_notice_for_a_week_goes(run, openai, redis):
    run()
    rest, gone = list(PAGES)[1:], PAGES | {"p0": notice("Sorry", "This product was not found.")}
    assert run(gone, rest).counts["kept"] == 1
    pass_time(redis, 7 * DAY)
    assert run(gone, rest).counts["removed"] == 1 and "p0" not in held(openai)


def test_a_notice_waits_its_own_week_after_another_doubt(run, openai, redis):
    run()
    run(PAGES | {"p0": 403})
    for is_over in (False, True, True):
        pass_time(redis, 7 * DAY)
        run(PAGES | {"p0": notice("Maintenance", "Back soon.")})
        assert ("p0" not in held(openai)) == is_over and "Back soon" not in str(held(openai))


def test_a_login_page_behind_a_one_time_code_is_not_stored_or_shown(run, openai, product):
    links = {
        "a": redirect("/login?code=hunter2&state=hunter3", 302),
        "b": redirect("/in?next=%2Fa%3Ftoken%3Dhunter", 302),
    }
    run(PAGES | links, missing=lambda path: notice("Sign in", "Your password?") if "login" in path else 404)
    assert set(held(openai)) == {"", *PAGES}
    assert "hunter" not in "".join(path.read_text() for path in product.data.glob("*.report.*"))
