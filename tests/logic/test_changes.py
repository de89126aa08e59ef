"""Whose change each difference between two ledgers is, and what each store sees of a ledger."""

from dataclasses import replace

import pytest

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code
from sitecrawler.model.records import PageRecord
from sitecrawler.reconcile.changes import Cause, differences, differs, pages_taken_from
from sitecrawler.reconcile.decide import reconcile
from sitecrawler.reconcile.views import shelved, view
from tests.stage.nights import (
    KNOWN,
    MEMBERS_KNOWN,
    ROOT,
    SIGN_IN,
    SITE,
    because,
    each,
    first_crawl,
    gather,
    key_of,
    path_of,
    piped,
    read,
    record,
    recovered,
    run,
    status,
    without,
)
from tests.stage.website import prose

NEW_OPTIONS = {"recipe": "other"}
EDITED = read(prose("edited"))
A = key_of("a")


def changes(old, new, taken_from=(), login=""):
    found = differences(old, new, taken_from, lambda url: login)
    return {path_of(one.key): (one.kind, one.cause) for one in found}


@pytest.mark.parametrize(
    "answer, change",
    [
        (EDITED, ("changed", Cause.SITE)),
        (read(prose("edited"), how=NEW_OPTIONS), ("changed", Cause.MIXED)),
        (read(prose("edited"), served=prose("a"), how=NEW_OPTIONS), ("changed", Cause.READING)),
        (piped(prose("a"), prose("edited")), ("changed", Cause.READING)),
        (status(404), ("removed", Cause.SITE)),
        (read(prose("a"), noindex=True), ("removed", Cause.SITE)),
        (read("", no_text=because(Code.DROPPED)), ("removed", Cause.RULE)),
    ],
)
def test_whose_change_it_is(answer, change):
    assert changes(KNOWN, run(KNOWN, SITE | {"a": answer}).records) == {"a": change}


def test_a_new_page_is_added_and_a_url_without_one_is_no_change():
    old = first_crawl({"x": status(404)})
    new = first_crawl({"x": SITE["a"], "y": SITE["b"], "z": status(404)})
    assert changes(old, new) == each("xy", ("added", Cause.SITE))


def test_a_change_is_the_rules_where_they_were_seen_to_take_words():
    new = run(KNOWN, SITE | {"a": EDITED}).records
    assert changes(KNOWN, new, taken_from={A}) == {"a": ("changed", Cause.RULE)}


def test_a_glob_that_is_held_back_changes_nothing():
    assert changes(KNOWN, run(KNOWN, {}, scope=Scope(ROOT, ROOT, include=("/typo",))).records) == {}


def test_a_change_to_a_recovered_page_is_the_sites():
    old = recovered(KNOWN)
    assert changes(old, run(old, SITE | {"a": EDITED}).records) == {"a": ("changed", Cause.SITE)}


@pytest.mark.parametrize("login, cause", [("", Cause.LOGIN), ("renewed", Cause.SITE)])
def test_a_dropped_login_is_a_cause_and_a_renewed_one_is_not(login, cause):
    new = run(MEMBERS_KNOWN, SITE | {"a": EDITED, "b": status(404)}, login=login).records
    assert changes(MEMBERS_KNOWN, new, login=login) == {"a": ("changed", cause), "b": ("removed", cause)}


def test_a_page_that_was_only_another_stores_is_not_removed_by_the_site_or_a_rule():
    rest = without([A], KNOWN)
    excluded = run(rest, SITE | {"a": None}, scope=Scope(ROOT, ROOT, exclude=("/a",))).records
    assert changes(KNOWN, rest) == {"a": ("removed", Cause.READING)}
    assert changes(KNOWN, excluded) == {"a": ("removed", Cause.READING)}


@pytest.mark.parametrize(
    "before, after, expected",
    [
        ({}, {"infos": [{"content": "New"}]}, True),
        ({}, {"title": "New"}, True),
        ({"parser": None}, {"infos": [{"content": "New"}]}, False),
        ({"parser": None}, {"title": "New"}, False),
        ({"parser": None, "title": "Old"}, {"title": "New"}, True),
        ({"parser": None, "title": "x" * 2000}, {"title": "x" * 3000}, False),
    ],
)
def test_new_infos_or_a_new_title_are_a_change_unless_the_store_could_not_give_the_old_back(before, after, expected):
    assert differs(ROOT, read("Text", **before)["version"], read("Text", **after)["version"]) == expected


def taken_from(answers, known=KNOWN):
    data = gather(known, SITE | answers)
    return set(map(path_of, pages_taken_from(data, reconcile(data).records)))


def test_rules_take_words_only_from_a_page_that_is_believed():
    assert taken_from({"a": EDITED | {"takes_out": True}, "b": read(SIGN_IN) | {"takes_out": True}}) == {"a"}


def test_rules_reach_the_boilerplate_that_the_start_page_held():
    start = KNOWN[key_of("")]
    known = KNOWN | {key_of(""): replace(start, version=replace(start.version, appendix="Call Ann"))}
    assert taken_from({"a": EDITED | {"takes_out": True}}, known) == {"", "a"}
    assert taken_from({"a": EDITED}, known) == set()


def test_rules_may_take_words_on_a_site_whose_start_page_is_not_stored():
    taking = {"a": EDITED | {"takes_out": True}}
    assert taken_from(taking, without([key_of("")], KNOWN)) == {"a"}
    assert taken_from(taking | {"": read(prose("home"), noindex=True)}) == {"a"}


@pytest.mark.parametrize(
    "stores, read_with, store, is_requested, is_seen",
    [
        pytest.param(("one",), "cookie", "one", False, True, id="its own store's"),
        pytest.param((), "cookie", None, False, True, id="no store's, in a run without one"),
        pytest.param((), "", "one", False, True, id="no store's"),
        pytest.param(("two",), "", None, False, True, id="a store's, in a run without one"),
        pytest.param(("two",), "", "one", True, True, id="another store's, and linked"),
        pytest.param(("two",), "", "one", False, False, id="another store's, and not linked"),
        pytest.param(("two",), "cookie", "one", True, False, id="another store's, with another login"),
    ],
)
def test_which_records_a_run_without_a_login_starts_from(stores, read_with, store, is_requested, is_seen):
    page = PageRecord(ROOT + "a", "added", stores=stores, version=read("A", how={"login": read_with})["version"])
    requested = {A} if is_requested else set()
    assert (A in view({A: page}, {}, store, lambda url: "", requested)) == is_seen


def test_a_record_without_a_text_is_any_runs_and_a_shelf_outranks_the_ledger():
    ledger, shelf = {A: PageRecord(ROOT + "a", "failed")}, {A: KNOWN[A]}
    assert view(ledger, {}, "one", lambda url: "", ()) == ledger
    assert view(ledger, shelf, "one", lambda url: "", ()) == shelf


IN_ONE = first_crawl(SITE, store="one")


@pytest.mark.parametrize(
    "answers, stores",
    [
        pytest.param({}, ("one", "two"), id="unchanged"),
        pytest.param({"a": EDITED}, ("two",), id="changed"),
        pytest.param({"a": read(prose("a"), how={"login": "cookie"})}, ("two",), id="read with a login"),
        pytest.param({"a": status(503)}, ("one",), id="down"),
        pytest.param({"a": status(403)}, (), id="in doubt"),
        pytest.param({"a": status(404)}, (), id="removed"),
        pytest.param(each("abcd", status(404)), (), id="held back"),
    ],
)
def test_what_a_run_for_a_second_store_finds_does_not_reach_the_first(answers, stores):
    new = run(IN_ONE, SITE | answers, store="two").records
    assert new[A].stores == stores
    assert (A in shelved(IN_ONE, new, "two")["one"]) == ("one" not in stores)


def test_a_page_whose_address_is_spelled_anew_is_not_the_first_stores():
    known = IN_ONE | {A: replace(IN_ONE[A], url="http://a.test/a")}
    assert record(run(known, SITE, store="two"), "a").stores == ("two",)


def test_an_unlinked_page_stays_in_its_store_and_goes_to_no_other():
    links = without("a", SITE)
    assert record(run(IN_ONE, SITE, links, store="one"), "a").stores == ("one",)
    assert record(run(IN_ONE, SITE, links, store="two"), "a").stores == ("one",)


def test_a_run_without_a_store_gives_its_pages_to_none():
    assert first_crawl(SITE)[A].stores == ()


def test_a_run_shelves_nothing_for_its_own_store():
    assert not shelved(IN_ONE, run(IN_ONE, SITE | {"a": status(404)}, store="one").records, "one")


def test_each_difference_is_listed_once():
    assert len(list(differences(KNOWN, run(KNOWN, SITE | {"a": EDITED}).records))) == 1
