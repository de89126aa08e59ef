"""What each URL's record says after a run: its outcome, its reason, and whether it counts as unread."""

from dataclasses import replace

import pytest

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, limit
from sitecrawler.model.records import PageRecord
from sitecrawler.reconcile.decide import reconcile
from tests.stage.nights import (
    DAY,
    HOME,
    KNOWN,
    MAINTENANCE,
    MEMBERS_KNOWN,
    NEXT_WEEK,
    ROOT,
    SIGN_IN,
    SITE,
    SOFT_404,
    because,
    each,
    failed,
    first_crawl,
    gather,
    key_of,
    moved,
    outcomes,
    piped,
    read,
    record,
    run,
    sitemap_of,
    status,
    stub,
    without,
)
from tests.stage.website import prose

LIMIT = limit(Code.MAX_PAGES)
UNFINISHED, MORE_ENTRIES = because(Code.UNFINISHED), because(Code.MORE_ENTRIES)
REST = without("a", SITE)
OTHER_HOST = "https://old.test/page"


def scope(**rules):
    return Scope(ROOT, ROOT, **rules)


def page_a(answer, known=KNOWN, links=None, **more):
    return record(run(known, SITE | {"a": answer}, links, **more), "a")


def test_a_page_that_is_only_followed_is_removed_whatever_it_answers():
    assert page_a(status(503), scope=scope(follow_only=("/a",))).outcome == "removed"


def test_include_does_not_remove_the_start_page():
    assert record(run(KNOWN, SITE, scope=scope(include=("/?*", "/a"))), "").outcome == "unchanged"


def test_a_page_on_a_former_host_is_in_doubt_unless_it_redirects_to_the_site():
    known = KNOWN | {key_of(OTHER_HOST): PageRecord(OTHER_HOST, "added", stored=True, version=read("Old")["version"])}
    assert record(run(known, SITE), OTHER_HOST).code is Code.FORMER_SITE
    assert record(run(known, SITE | {OTHER_HOST: read("Old")}, SITE), OTHER_HOST).outcome == "kept"
    assert record(run(known, SITE | {OTHER_HOST: moved("a")}, SITE), OTHER_HOST).outcome == "removed"


@pytest.mark.parametrize(
    "more, code",
    [
        ({"scope": scope(exclude=("/z",))}, Code.EXCLUDE),
        ({"unfetched": {"z": LIMIT}}, Code.MAX_PAGES),
        ({"depth_limit": 0}, Code.DEPTH),
        ({"depth_limit": 1}, Code.NOT_REACHED),
    ],
)
def test_a_link_that_was_not_requested_says_why(more, code):
    assert record(run({}, {}, ["z"], **more), "z").code is code


def test_an_unlinked_page_whose_turn_has_not_come_is_not_unread():
    night = run(KNOWN, REST)
    assert record(night, "a").code is Code.UNLINKED
    assert not night.unseen


def test_an_unlinked_page_beyond_the_depth_says_so():
    assert page_a(None, links=REST, depth_limit=0).code is Code.DEPTH


def test_an_unlinked_page_that_answers_stays_and_keeps_its_depth():
    page = page_a(SITE["a"], links=REST)
    assert (page.outcome, page.code, page.depth) == ("unchanged", Code.UNLINKED, 1)


@pytest.mark.parametrize(
    "answer, links, checks",
    [
        pytest.param(SITE["a"], SITE, 0, id="it is linked again"),
        pytest.param(status(403), REST, 0, id="it is in doubt"),
        pytest.param(None, SITE, 1, id="it is linked and not reached"),
        pytest.param(status(503), REST, 1, id="it is down"),
    ],
)
def test_what_ends_the_widening_intervals(answer, links, checks):
    known = run(KNOWN, SITE, REST).records
    assert page_a(answer, known, links).unlinked_checks == checks


def test_a_record_keeps_when_the_page_was_first_seen_and_last_checked():
    checked, unchecked = page_a(SITE["a"], at=DAY), page_a(None, at=DAY)
    assert (checked.first_seen, checked.checked_at) == (1, DAY)
    assert (unchecked.first_seen, unchecked.checked_at) == (1, 1)


def test_a_broken_link_lists_the_pages_that_have_it():
    night = run({}, {"a": read("A", links="z"), "z": status(404)})
    assert record(night, "z").linked_from == [ROOT, ROOT + "a"]
    assert record(night, "a").linked_from is None


def test_a_stored_page_that_slides_past_the_depth_stays_within_it():
    slid = {"b": read(prose("b"), links="a"), "a": SITE["a"]}
    assert record(run(KNOWN, slid, ["b"], depth_limit=1), "a").depth == 1
    assert record(run(KNOWN, slid, ["b"], depth_limit=2), "a").depth == 2
    assert record(run(first_crawl({"a": status(404)}), slid, ["b"], depth_limit=1), "a").depth == 2


@pytest.mark.parametrize(
    "before, after, outcome",
    [
        ({"rendered": True}, {"partial": UNFINISHED}, "kept"),
        ({"rendered": True}, {"partial": UNFINISHED, "rendered": True}, "kept"),
        ({"rendered": True}, {"partial": MORE_ENTRIES}, "kept"),
        ({"rendered": True}, {"partial": MORE_ENTRIES, "rendered": True}, "changed"),
        ({"rendered": True}, {"partial": because(Code.WITHHELD)}, "changed"),
        ({"rendered": True, "partial": UNFINISHED}, {"partial": UNFINISHED}, "changed"),
        ({}, {"partial": UNFINISHED}, "changed"),
    ],
)
def test_a_page_that_the_browser_read_whole_is_not_replaced_by_a_part_at_once(before, after, outcome):
    known, part = first_crawl({"a": read(prose("a"), **before)}), read(prose("part"), **after)
    assert page_a(part, known).outcome == outcome
    assert page_a(part, known, force=True).outcome == "changed"
    assert page_a(part, known).reason == after["partial"]


def test_a_rendered_page_is_kept_on_a_night_without_the_browser():
    known = first_crawl({"a": read(prose("a"), rendered=True)})
    night = run(known, {"a": read("", no_text=because(Code.NEEDS_JAVASCRIPT))}, force=True)
    assert record(night, "a").outcome == "kept"
    assert night.failed.total() == 1


@pytest.mark.parametrize(
    "answer, outcome",
    [
        (read("", no_text=because(Code.DROPPED)), "removed"),
        (failed(Code.IGNORED, "excluded"), "removed"),
        (read("", scraped=True, parser="mine"), "kept"),
        (read("", scraped=True, links="b"), "kept"),
        (read("", parser="text", links="b"), "kept"),
    ],
)
def test_a_page_without_text_goes_at_once_only_by_the_users_rules(answer, outcome):
    assert page_a(answer).outcome == outcome


@pytest.mark.parametrize(
    "target, answer, outcome",
    [
        ("z", read(prose("z")), "removed"),
        ("z", read(MAINTENANCE), "kept"),
        ("z", status(503), "kept"),
        ("", HOME, "kept"),
    ],
)
def test_a_page_that_only_forwards_has_moved_if_it_leads_to_a_real_page(target, answer, outcome):
    assert record(run(KNOWN, SITE | {"a": stub(target), target: answer}), "a").outcome == outcome


@pytest.mark.parametrize(
    "there, tonight, forced",
    [
        (status(404), "removed", "removed"),
        (SOFT_404, "removed", "removed"),
        (status(403), "kept", "removed"),
        (status(503), "kept", "kept"),
    ],
)
def test_a_permanent_redirect_is_believed_as_far_as_its_end_is(there, tonight, forced):
    pages = SITE | {"a": moved("z"), "z": there}
    assert record(run(KNOWN, pages), "a").outcome == tonight
    assert record(run(KNOWN, pages, force=True), "a").outcome == forced


def test_a_new_link_that_redirects_to_a_failure_counts_once():
    night = run({}, {"y": moved("z"), "z": status(503)})
    assert record(night, "y").outcome == "redirected"
    assert night.unseen.total() == 1


def test_a_doubt_says_how_it_ended():
    doubted = run(KNOWN, SITE | {"a": status(403)}).records
    assert page_a(status(403), doubted, at=NEXT_WEEK).detail == "HTTP 403 Forbidden; for over 7 days"
    assert page_a(status(403), doubted, force=True).detail == "HTTP 403 Forbidden; believed under force"


@pytest.mark.parametrize("answer, unseen", [(status(404), 0), (SOFT_404, 0), (status(403), 1), (status(503), 1)])
def test_a_new_url_counts_as_unread_if_it_may_have_a_page(answer, unseen):
    night = run(KNOWN, SITE | {"z": answer})
    assert night.unseen.total() == unseen
    assert not night.failed


def test_a_new_url_that_fails_is_reported_with_its_answer():
    assert str(record(run({}, {"z": status(403, "No.")}), "z").reply) == "No."


def test_a_page_in_doubt_counts_as_failed_and_one_past_a_limit_does_not():
    assert run(KNOWN, SITE | {"a": SOFT_404}).failed.total() == 1
    night = run(KNOWN, SITE | {"a": None}, unfetched={"a": LIMIT})
    assert night.limits == {LIMIT: 1}
    assert not night.failed
    assert not night.unseen


def test_what_the_user_listed_counts_as_unread_even_if_it_is_missing():
    listed = scope(listed=(ROOT + "z",))
    assert run({}, {"z": status(404)}, scope=listed).unseen.total() == 1
    assert run({}, {"z": moved("")}, scope=listed).unseen.total() == 0


@pytest.mark.parametrize(
    "path, answer, unseen",
    [
        ("sitemap:map.xml", status(503) | {"is_list": True}, 1),
        ("sitemap:map.xml", status(503), 0),
        ("sitemap:map.xml", sitemap_of("") | {"is_list": True, "reason": because(Code.NO_TEXT)}, 0),
        ("list", status(503) | {"is_list": True}, 1),
    ],
)
def test_a_list_that_the_user_gave_counts_as_unread_once(path, answer, unseen):
    night = run({}, {path: answer})
    assert night.unseen.total() == unseen
    assert "sitemap:a.test/map.xml" not in night.records


def test_entries_that_a_sitemap_had_no_room_for_count_towards_the_limit():
    cut = sitemap_of("") | {"left_out": {Code.MAX_PAGES: 7}}
    assert run({}, {"sitemap:map.xml": cut}).limits == {LIMIT: 7}


def test_a_page_that_the_model_missed_is_stored_and_counts_as_unread():
    night = run({}, {"a": SITE["a"] | {"missed": because(Code.MODEL_MISSED)}})
    assert record(night, "a").stored
    assert record(night, "a").code is Code.MODEL_MISSED
    assert night.unseen.total() == 1


def test_a_listing_takes_its_new_infos():
    known = first_crawl({"a": read("", infos=[{"content": "Old"}])})
    assert page_a(read("", infos=[{"content": "New"}]), known).version.infos == [{"content": "New"}]


def test_a_removed_pages_text_is_not_carried_on():
    known = run(KNOWN, SITE | {"a": read(prose("a"), noindex=True)}).records
    assert page_a(status(503), known).version is None


def test_a_wall_is_not_recorded_as_a_version_of_a_new_page():
    assert record(run({}, each("xyz", read(SIGN_IN))), "x").version is None


def test_texts_that_a_pipeline_makes_equal_are_stored_once():
    night = run({}, {"a": piped("One secret", "Redacted"), "b": piped("Another secret", "Redacted")})
    assert outcomes(night) == {"a": "added", "b": "duplicate"}


def test_pages_with_one_text_and_their_own_scraped_infos_are_both_stored():
    pages = {name: read("Same", scraped=True, infos=[{"content": name}]) for name in "ab"}
    assert outcomes(run({}, pages)) == each("ab", "added")


@pytest.mark.parametrize(
    "known, answers, more, heir",
    [
        pytest.param(KNOWN, {"a": status(503)}, {}, "a", id="it is only down"),
        pytest.param(KNOWN, {"a": moved("z", "temporary")}, {}, "z", id="it redirects to the copy"),
        pytest.param(KNOWN, {"a": status(503)}, {"store": "vs_new"}, "z", id="the store lacks it"),
        pytest.param(first_crawl(SITE, store="vs"), {"a": status(503)}, {"store": "vs"}, "a", id="the store has it"),
        pytest.param(MEMBERS_KNOWN, {"a": status(503)}, {}, "z", id="its login is dropped"),
        pytest.param(KNOWN, {}, {"store": "vs_new"}, "a", id="it was read"),
    ],
)
def test_a_kept_page_gives_way_to_its_copy_only_if_it_cannot_stand_in_for_it(known, answers, more, heir):
    night = run(known, SITE | {"z": SITE["a"]} | answers, **more)
    assert [path for path in "az" if record(night, path).stored] == [heir]


def test_a_kept_page_outside_a_narrower_scope_gives_way_to_its_copy():
    narrow = Scope(ROOT + "docs/", ROOT + "docs/", kind="path")
    pages = {"": None, "docs/": read(prose("docs"), links="a docs/a"), "docs/a": SITE["a"]}
    assert record(run(KNOWN, pages, scope=narrow), "docs/a").outcome == "added"


def test_of_two_stored_pages_the_one_that_had_the_text_keeps_it():
    assert outcomes(run(KNOWN, SITE | {"a": SITE["b"]}))["b"] == "unchanged"


def test_a_url_is_first_seen_when_it_first_gives_a_page():
    data = replace(gather({}, {"a": SITE["a"], "z": status(404)}, at=5), now=9)
    assert record(reconcile(data), "a").first_seen == 5
    assert record(reconcile(data), "z").first_seen == 0


def test_a_page_that_was_already_past_the_depth_takes_its_new_one():
    known = first_crawl({"b": read("B", links="a"), "a": SITE["a"]}, ["b"])
    deeper = {"b": read("B", links="c"), "c": read("C", links="a"), "a": SITE["a"]}
    assert record(run(known, deeper, ["b"], depth_limit=1), "a").depth == 3


def test_a_page_in_doubt_names_the_page_that_links_to_it_now():
    night = run(KNOWN, {"b": read(prose("b"), links="a"), "a": status(403)}, ["b"])
    assert record(night, "a").via == ROOT + "b"
