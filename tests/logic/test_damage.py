"""Mass damage: what counts as lost text, whose change a cut is, and what is held back."""

import pytest

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, Reason, limit
from sitecrawler.model.records import Validators
from sitecrawler.reconcile.provenance import has_changed, is_cut_by_site, is_our_change
from tests.stage.nights import (
    HOME,
    KNOWN,
    NEXT_WEEK,
    ROOT,
    SITE,
    each,
    first_crawl,
    moved,
    outcomes,
    piped,
    read,
    record,
    recovered,
    run,
    status,
    text_of,
    without,
)
from tests.stage.website import prose

NEW_OPTIONS = {"recipe": "other"}
GONE = each("abcd", status(404))
LONG, SHORT = text_of("long", 1000), text_of("long", 100)


def lines(name, numbers=range(6)):
    return "\n".join(prose(f"{name}{number}", 12) for number in numbers)


def is_sites_cut(before, after):
    return is_cut_by_site(before["version"], after["version"])


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(read(SHORT), id="the site cut it"),
        pytest.param(read(SHORT, how=NEW_OPTIONS), id="on a night with new options"),
        pytest.param(read(SHORT, served=LONG), id="the words are served in markup that hides them"),
        pytest.param(read(SHORT, served=LONG * 3, how=NEW_OPTIONS), id="an error's trace took its place"),
        pytest.param(read(SHORT, served=LONG + "!"), id="new markup and a small edit"),
    ],
)
def test_a_cut_is_the_sites(after):
    assert is_sites_cut(read(LONG), after)


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(read(LONG[:500]), id="half is left"),
        pytest.param(read(SHORT, served=LONG, how=NEW_OPTIONS), id="new options"),
        pytest.param(read(SHORT, served=LONG + " Tuesday", how=NEW_OPTIONS), id="new options and a small edit"),
        pytest.param(piped(LONG, SHORT), id="a pipeline"),
        pytest.param(piped(LONG + " Tuesday", SHORT), id="a pipeline and a small edit"),
    ],
)
def test_a_cut_is_not_the_sites(after):
    assert not is_sites_cut(read(LONG), after)


def test_a_cut_counts_where_nothing_was_measured_before():
    unmeasured = read(LONG, served="", how={"recipe": ""})
    assert is_sites_cut(unmeasured, read(SHORT, served=SHORT))


@pytest.mark.parametrize(("etag", "is_sites"), [('"1"', False), ('"2"', True)])
def test_where_nothing_was_measured_an_unchanged_etag_clears_the_site(etag, is_sites):
    unmeasured = read(LONG, served="", how={"recipe": ""}, validators=Validators('"1"'))
    assert is_sites_cut(unmeasured, read(SHORT, validators=Validators(etag))) == is_sites


def test_a_pipelines_cut_is_none_where_the_extracted_text_is_as_it_was():
    assert not is_sites_cut(read(LONG, served=""), piped(LONG, SHORT))


@pytest.mark.parametrize(
    "before, after, is_ours",
    [
        (read(LONG), piped(LONG, SHORT), True),
        (piped(LONG, SHORT), read(LONG), True),
        (read(LONG), read(SHORT, served=LONG, how=NEW_OPTIONS), True),
        (read(LONG), read(SHORT, how=NEW_OPTIONS), False),
        (read(LONG), read(LONG, title="A new title"), False),
        (piped(LONG, LONG[:900]), read(SHORT, served=LONG), False),
        (read(LONG, served=""), read(SHORT, served="", how=NEW_OPTIONS), False),
    ],
)
def test_a_change_is_ours_only_if_the_same_words_were_served_and_read_in_a_new_way(before, after, is_ours):
    assert is_our_change(before["version"], after["version"]) == is_ours


def test_a_recovered_page_has_not_changed_if_the_pipeline_gives_its_text_again():
    assert not has_changed(read(SHORT)["version"], piped(LONG, SHORT)["version"])


def test_two_pages_are_never_mass_damage():
    known = first_crawl(each("a", SITE["a"]) | each("b", SITE["b"]))
    assert outcomes(run(known, each("ab", status(404)))) == each("ab", "removed")


def test_under_a_limit_the_share_is_of_the_pages_that_were_checked():
    night = run(KNOWN, each("abc", status(404)), links=SITE, unfetched=each("defghi", limit(Code.MAX_PAGES)))
    assert night.checked == 4
    assert night.is_held_back


def test_pages_that_the_users_rules_judge_count_as_checked():
    night = run(KNOWN, without("abc", SITE), scope=Scope(ROOT, ROOT, exclude=("/a", "/b", "/c")))
    assert night.checked == 10
    assert not night.is_held_back


def test_pages_that_the_site_refuses_to_be_asked_for_count_as_checked_and_failed():
    night = run(KNOWN, {}, links=SITE, unfetched=each(SITE, limit(Code.LONG_WAIT)))
    assert night.checked == 10
    assert night.mostly_failed


def test_a_page_that_does_not_answer_counts_as_checked():
    assert run(KNOWN, SITE | {"a": status(503)}).checked == 10


def test_pages_that_move_without_redirects_are_no_damage():
    night = run(KNOWN, SITE | {"a": status(404), "new/a": SITE["a"]})
    assert night.damaged == 0


def test_a_recovered_page_that_moves_under_a_pipeline_is_no_damage():
    night = run(recovered(KNOWN), SITE | {"a": status(404), "new/a": piped(LONG, prose("a"))})
    assert night.damaged == 0


@pytest.mark.parametrize(
    "answers, damaged",
    [
        pytest.param({"a": moved("z"), "z": read(prose("z"))}, 0, id="a new page of its own"),
        pytest.param({"a": moved("z"), "z": read("Hello.")}, 1, id="a much shorter one"),
        pytest.param({"a": moved("b")}, 1, id="a page that was there before"),
        pytest.param({"a": moved("z"), "b": moved("z"), "z": read(prose("z"))}, 2, id="one page for both"),
    ],
)
def test_a_redirect_is_a_move_only_to_a_new_page_of_its_own(answers, damaged):
    assert run(KNOWN, SITE | answers).damaged == damaged


class TestHalfOfAPagesLinesOnNewPages:
    known = first_crawl({name: read(lines(name)) for name in "abcd"} | {"index": read("Posts")})

    def night(self, pages):
        return run(self.known, GONE | {"index": read("Posts")} | pages)

    def test_are_a_move(self):
        night = self.night({f"new/{name}": read(lines(name, range(1, 7))) for name in "abcd"})
        assert not night.is_held_back

    def test_fewer_are_not(self):
        night = self.night({f"new/{name}": read(lines(name, range(4, 10))) for name in "abcd"})
        assert night.is_held_back

    def test_a_page_may_be_split_and_keep_a_part(self):
        firsts = {name: read(lines(name, [0, 1])) for name in "abcd"}
        seconds = {f"{name}/2": read(lines(name, [2, 3])) for name in "abcd"}
        assert not self.night(firsts | seconds).is_held_back

    def test_an_old_index_that_quotes_each_page_is_no_reason_to_let_them_go(self):
        index = read("\n".join(map(lines, "abcd")))
        assert self.night({"index": index}).is_held_back


def test_lines_of_the_template_on_a_new_page_are_no_move():
    template = lines("template", range(20))
    known = first_crawl({name: read(f"{lines(name)}\n{template}") for name in "abcd"})
    assert run(known, GONE | {"new": read(template)}).damaged == 4


PARKED = {"": read(prose("for sale"), "This domain is for sale"), "offer": read(prose("offer"))}


def test_a_parked_domain_adds_and_replaces_nothing():
    night = run(KNOWN, each(SITE, status(404)) | PARKED)
    assert record(night, "").version == HOME["version"]
    assert not record(night, "offer").stored
    assert record(night, "a").code is Code.NOT_FOUND


@pytest.mark.parametrize(
    "known, answers",
    [
        pytest.param(KNOWN, each(SITE, status(404)) | {"": HOME}, id="the title is as it was"),
        pytest.param(KNOWN, SITE | GONE, id="many pages are left"),
        pytest.param(KNOWN, each(SITE, status(503)), id="nothing would be removed"),
        pytest.param(KNOWN, each(SITE, moved("offer")), id="the pages lead to a new one"),
        pytest.param(without(["a.test/"], KNOWN), each(SITE, status(404)), id="no start page was stored"),
        pytest.param(KNOWN, each(SITE, status(404)) | {"": read("")}, id="the start page only has links"),
    ],
)
def test_new_pages_are_added_unless_the_domain_seems_parked(known, answers):
    assert record(run(known, PARKED | answers), "offer").outcome == "added"


def test_a_start_page_that_comes_to_have_only_links_is_no_sign_of_a_parked_domain():
    known = first_crawl(SITE | {"": read(prose("home"), "Home")})
    night = run(known, each(SITE, status(404)) | PARKED | {"": read("")})
    assert record(night, "offer").outcome == "added"


def test_a_kept_page_says_what_force_would_do_with_it():
    cut, doubted, down = read("Only this."), status(403), status(503)
    night = run(KNOWN, SITE | GONE | {"e": cut, "f": doubted, "g": down})
    assert [record(night, path).if_forced for path in "aefgh"] == ["removed", "replaced", "removed", "", ""]


def test_force_would_remove_the_pages_that_a_mistyped_glob_leaves_out():
    night = run(KNOWN, {}, scope=Scope(ROOT, ROOT, include=("/typo",)))
    assert record(night, "a").held_back
    assert record(night, "a").if_forced == "removed"


def test_a_page_that_is_held_back_with_a_good_text_is_no_longer_in_doubt():
    doubted = run(KNOWN, SITE | {"e": status(403)}).records
    night = run(doubted, SITE | GONE | {"e": read("Only this.")})
    assert record(night, "e").held_back
    assert record(night, "e").doubt_since == 0


def test_doubts_that_end_together_are_held_back_and_stay_ended():
    refusing = SITE | each("abcd", status(403))
    night = run(run(KNOWN, refusing).records, refusing, at=NEXT_WEEK)
    assert night.is_held_back
    assert record(night, "a").doubt_since == 1


def test_pages_that_turn_noindex_are_damage_although_they_still_have_their_text():
    hidden = {name: read(prose(name), noindex=True) for name in "abcd"}
    assert run(KNOWN, SITE | hidden).is_held_back


def test_a_cut_that_has_waited_its_week_does_not_wait_again_because_it_was_held_back():
    known = first_crawl(SITE | {"e": read(prose("e"), rendered=True)})
    part = {"e": read("Only this.", partial=Reason(Code.UNFINISHED, "unfinished"))}
    night = run(run(known, SITE | part).records, SITE | part | GONE, at=NEXT_WEEK)
    assert record(night, "e").held_back
    assert record(night, "e").doubt_since == 1
