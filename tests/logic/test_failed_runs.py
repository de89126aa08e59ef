"""When nothing of a run can be trusted."""

import pytest

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code
from sitecrawler.model.records import PageRecord
from tests.stage.nights import (
    HOME,
    KNOWN,
    MAINTENANCE,
    NEXT_YEAR,
    ROOT,
    SCOPE,
    SIGN_IN,
    SITE,
    because,
    digest,
    each,
    failed,
    first_crawl,
    moved,
    read,
    record,
    run,
    sitemap_of,
    status,
)
from tests.stage.website import prose

WITH_A_LIST = Scope(ROOT, ROOT, listed=(ROOT + "a",))
INFOS = [{"content": "A price"}]
ELSEWHERE = {"old.test/": PageRecord("https://old.test/", "added", stored=True, version=HOME["version"])}


def failure(pages, known=KNOWN, links=None, **more):
    night = run(known, pages, links, **more)
    return night.failure and night.failure.code


@pytest.mark.parametrize(
    "start, code",
    [
        (status(503), Code.SERVER_ERROR),
        (status(404), Code.NOT_FOUND),
        (status(404, MAINTENANCE), Code.MAINTENANCE),
        (failed(Code.CHALLENGE), Code.CHALLENGE),
        (moved(""), Code.BAD_REDIRECT),
        (read(SIGN_IN), Code.NOTICE),
        (None, Code.NOT_REACHED),
    ],
)
def test_a_start_page_that_fails_changes_nothing(start, code):
    answers = {"": start, "a": status(404), "b": read(prose("edited")), "z": read(prose("z"))}
    night = run(KNOWN, SITE | answers)
    assert night.failure.code is code
    assert {key: one.version for key, one in night.records.items() if one.stored} == {
        key: one.version for key, one in KNOWN.items()
    }


def test_a_failed_run_says_why_it_did_not_reach_the_other_pages():
    night = run(KNOWN, {"": read(SIGN_IN)}, links=["z"])
    assert record(night, "").code is Code.NOTICE
    assert record(night, "a").detail == "not reached, since the run failed"
    assert record(night, "z").detail == "not reached"


def test_a_failure_is_the_start_pages_own_answer_even_under_force():
    assert run(KNOWN, {"": status(403)}, force=True).failure.message == "HTTP 403 Forbidden"


def test_a_wall_on_the_start_page_fails_the_run_however_long_it_has_stood():
    known = run(KNOWN, {"": read(SIGN_IN)}).records
    night = run(known, {"": read(SIGN_IN)}, at=NEXT_YEAR)
    assert night.failure.code is Code.NOTICE
    assert "7 days" not in night.failure.message


@pytest.mark.parametrize("paths, is_stored", [([""], True), (["", "a"], False)])
def test_force_is_offered_for_a_start_page_only_if_it_would_store_it(paths, is_stored):
    known = first_crawl({path: read(prose(path, 400)) for path in ["", "a"]})
    pages = each(paths, read(f"{SIGN_IN} {prose('terms', 100)}"))
    assert ("run with force" in run(known, pages).failure.message) == is_stored
    assert (failure(pages, known, force=True) is None) == is_stored


def test_a_text_that_the_start_page_shares_with_most_of_the_site_fails_the_run():
    assert failure(SITE | each(["", *"abcdef"], read(prose("apology")))) is Code.BLOCK_PAGE


def test_a_scraper_may_fail_on_the_start_page_if_its_links_lead_to_text():
    start = failed(Code.SCRAPER_FAILED) | {"links": "a"}
    assert failure({"": start, "a": SITE["a"]}) is None
    assert failure({"": start, "a": status(404)}) is Code.SCRAPER_FAILED


def test_a_start_page_without_text_will_do_if_it_leads_to_text_or_infos():
    assert failure({"": read(""), "a": SITE["a"]}, {}) is None
    assert failure({"": read(""), "a": read("", infos=INFOS)}, {}) is None
    assert failure({"": read("", infos=INFOS)}, {}) is None


def test_a_list_of_pages_will_do_as_the_start():
    assert failure({"": read("") | {"is_list": True}, "a": SITE["a"]}, {}, links=[]) is None


def test_a_start_page_that_a_pipeline_drops_will_do_if_a_sitemap_leads_to_text():
    dropped = read("", extracted_sha256=digest("Home"), no_text=because(Code.DROPPED))
    assert failure({"": dropped, "a": SITE["a"], "sitemap:map.xml": sitemap_of("a")}, {}, links=[]) is None


def test_a_start_page_with_neither_text_nor_links_fails_although_the_stored_pages_answer():
    night = run(KNOWN, SITE | {"": read("")}, links=[])
    assert night.failure.message.startswith("the start page gave neither text nor links")


@pytest.mark.parametrize(
    "others",
    [
        pytest.param({"x": status(404)}, id="a broken link"),
        pytest.param({"x": read(prose("x"), noindex=True)}, id="noindex"),
        pytest.param({"x": read("", extracted_sha256=digest("X"), no_text=because(Code.DROPPED))}, id="dropped"),
        pytest.param(each("xyz", read(SIGN_IN)), id="a wall"),
    ],
)
def test_a_run_fails_if_no_page_has_text(others):
    night = run({}, {"": read("")} | others)
    assert night.failure.message.startswith("no page had text")


def test_a_site_that_is_all_noindex_fails_the_run():
    assert failure({"": read(prose("home"), noindex=True)}, {}) is Code.NOINDEX


def test_a_page_that_the_user_only_follows_counts_as_text():
    scope = Scope(ROOT, ROOT, follow_only=("/a",))
    assert failure({"": read(""), "a": SITE["a"]}, scope=scope) is None


def test_of_a_list_of_urls_the_first_may_fail_but_not_all():
    assert failure({"": status(404), "a": SITE["a"]}, scope=WITH_A_LIST) is None
    assert failure({"": status(404), "a": status(404)}, scope=WITH_A_LIST) is Code.NOT_FOUND


def test_a_start_url_whose_redirect_was_not_followed_says_so():
    away = {"": moved("https://elsewhere.test/")}
    assert failure(away) is Code.NOT_REACHED
    assert failure(away, scope=WITH_A_LIST) is Code.PERMANENT_REDIRECT
    assert failure({"": None}, scope=WITH_A_LIST) is Code.NOT_REACHED


@pytest.mark.parametrize("scope", [SCOPE, WITH_A_LIST])
def test_a_site_whose_stored_pages_are_all_from_another_domain_needs_force(scope):
    assert failure(SITE, ELSEWHERE, scope=scope) is Code.SITE_MOVED
    assert failure(SITE, ELSEWHERE, scope=scope, force=True) is None


def test_stored_files_from_another_host_are_no_sign_of_a_move():
    file = PageRecord("https://cdn.test/a.pdf", "added", stored=True, version=read("A", kind="pdf")["version"])
    assert failure(SITE, {"cdn.test/a.pdf": file}) is None


def test_force_is_offered_once_for_a_move():
    assert run(ELSEWHERE, SITE).failure.message.count("force") == 1
