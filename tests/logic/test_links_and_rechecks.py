"""Which URLs a run's links lead to, and which known pages it requests of itself."""

from dataclasses import replace

import pytest

from sitecrawler.config.options import Options
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, limit
from sitecrawler.model.records import PageRecord
from sitecrawler.reconcile.decide import reconcile
from sitecrawler.reconcile.graph import walk
from sitecrawler.reconcile.rechecks import rechecks
from sitecrawler.reconcile.rotation import rotation
from tests.stage.nights import (
    KNOWN,
    ROOT,
    SCOPE,
    SITE,
    each,
    gather,
    key_of,
    moved,
    path_of,
    read,
    sitemap_of,
    status,
)

FILE_ELSEWHERE = "https://cdn.test/f.pdf"


def graph(pages, links=None, known=None, scope=SCOPE):
    data = gather({}, pages, links, scope)
    return walk(data.results, scope, data.link_lists, known or {})


def depths(*given, **more):
    return {path_of(key): met.depth for key, met in graph(*given, **more).met.items() if path_of(key)}


def test_a_sitemaps_pages_are_one_link_away_and_a_lists_are_start_pages():
    assert depths({"sitemap:map.xml": sitemap_of("a")}) == {"a": 1}
    assert depths({"sitemap:map.xml": sitemap_of("a") | {"is_list": True}}) == {"a": 0}
    assert depths({"list": read("", links="a") | {"is_list": True}}) == {"list": 1, "a": 1}


def test_the_links_of_a_page_that_no_link_leads_to_are_not_met():
    assert depths({"a": read("A", links="b")}, []) == {}


def test_a_page_that_an_earlier_runs_link_led_to_keeps_its_depth():
    pages = each("az", read("A") | {"remembered": True})
    assert depths(pages, [], {key_of("a"): PageRecord(ROOT + "a", "added", depth=3)}) == {"a": 3}
    assert depths(pages, [], {key_of("a"): PageRecord(ROOT + "a", "added")}) == {"a": 1}


def test_links_that_say_nofollow_are_met_only_to_be_reported():
    pages = {"a": read("A", links="b c", nofollow=True), "b": read("B")}
    assert depths(pages, ["a"]) == {"a": 1, "c": 2}


@pytest.mark.parametrize("page, is_followed", [({"view_links": 2}, True), ({"nofollow": True}, False)])
def test_include_may_ask_for_a_view_unless_the_whole_page_says_nofollow(page, is_followed):
    pages = {"a": read("A", links="?page=2 ?sort=up", **page), "?page=2": read("Two"), "?sort=up": read("Sorted")}
    met = depths(pages, ["a"], scope=Scope(ROOT, ROOT, include=("/a", "/?page=*")))
    assert ("?page=2" in met) == is_followed
    assert "?sort=up" not in met


@pytest.mark.parametrize(
    "pages, count",
    [
        ({FILE_ELSEWHERE: None}, 1),
        ({"f.pdf": moved("https://cdn.test/123")}, 1),
        ({"f.pdf": moved("g.pdf")}, 0),
        ({"page": moved("https://cdn.test/123")}, 0),
    ],
)
def test_files_on_other_hosts_are_counted(pages, count):
    assert graph(pages).other_pdf_hosts.total() == count


@pytest.mark.parametrize(
    "pages, is_only_a_target",
    [
        ({"a": moved("z", "temporary")}, True),
        ({"a": moved("y", "temporary"), "y": moved("z")}, True),
        ({"a": moved("z")}, False),
        ({"a": moved("z", "temporary"), "b": read("B", links="z")}, False),
    ],
)
def test_a_url_is_only_a_temporary_target_until_a_link_leads_to_it(pages, is_only_a_target):
    assert graph(pages, "ab").met[key_of("z")].only_by_temporary_redirect == is_only_a_target


def test_a_link_is_broken_if_its_redirect_ends_at_a_failure():
    assert list(graph({"a": moved("z"), "z": status(404)}, "a").met[key_of("a")].linked_from) == [ROOT]


@pytest.mark.parametrize("pinned, url", [(True, "http://a.test/a"), (False, ROOT + "a")])
def test_a_url_is_spelled_as_the_site_is_unless_the_server_chose_otherwise(pinned, url):
    assert graph({"http://a.test/a": read("A") | {"pinned": pinned}}).met[key_of("a")].url == url


def rechecked(page, scope=SCOPE, depth_limit=None, **more):
    return [request.depth for request in rechecks({"key": page}, (), scope, depth_limit, 1, **more)]


PAGE = KNOWN[key_of("a")]


def test_an_unlinked_page_is_rechecked_if_it_is_stored_and_within_reach():
    assert rechecked(PAGE, depth_limit=1) == [1]
    assert rechecked(PAGE, depth_limit=0) == []
    assert rechecked(PAGE, Scope(ROOT, ROOT, exclude=("/a",))) == []
    assert rechecked(replace(PAGE, stored=False)) == []


def test_an_urgent_page_does_not_wait_for_its_turn():
    waiting = replace(PAGE, unlinked_checks=1)
    assert rechecked(waiting) == []
    assert rechecked(waiting, is_urgent=lambda page: True) == [1]


def test_pages_of_a_site_that_has_moved_are_rechecked_to_see_their_redirects():
    assert rechecked(PAGE, Scope(ROOT, "https://new.test/")) == [1]


def queued(pages, links=None, scope=SCOPE, unfetched=None, **options):
    """The paths that the next run queues from the ledger, before it has followed any link."""
    data = gather({}, pages, links, unfetched=unfetched)
    start, options = data.results[key_of("")], Options(url=ROOT, **options)
    requests = rotation(reconcile(data).records, start, scope, options, data.link_lists, 1)
    return sorted(path_of(request.key) for request in requests if request.role == "known" and path_of(request.key))


def test_known_pages_are_queued_only_if_a_limit_has_no_room_for_them_all():
    files = {"a.pdf": read("A", kind="pdf"), "b.pdf": read("B", kind="pdf")}
    assert queued(SITE) == []
    assert queued(SITE, max_pages=5) == list(SITE)
    assert queued(files, max_pdfs=1) == list(files)
    assert queued({"a": None}, unfetched={"a": limit(Code.MAX_TIME)}) == ["a"]


def test_the_ledgers_links_and_redirects_are_followed_as_a_crawl_would():
    assert queued({"a": read("A", links="b"), "b": moved("c"), "c": read("C")}, "a", max_pages=1) == ["a", "b", "c"]
    assert queued({"a": read("A", links="b", nofollow=True)}, "a", max_pages=1) == ["a"]
    assert queued({"a": read("A", links="b"), "b": read("B")}, "a", max_pages=1, depth=1) == ["a"]
    assert queued({"a": moved("https://elsewhere.test/"), "b": read("B")}, max_pages=1) == ["a", "b"]


def test_a_duplicate_is_no_link_to_its_original():
    pages = {"a": read("Same"), "copy": read("Same"), "sitemap:map.xml": sitemap_of("a")}
    assert queued(pages, ["copy"], max_pages=1) == ["copy"]


def test_what_the_rules_or_a_trap_keep_out_is_not_queued():
    pages = {"a": read("A"), "b": read("B"), "c": None}
    trapped = {"c": limit(Code.TRAP)}
    assert queued(pages, scope=Scope(ROOT, ROOT, exclude=("/b",)), unfetched=trapped, max_pages=1) == ["a"]
