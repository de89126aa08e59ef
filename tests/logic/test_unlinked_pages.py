"""Stored pages that have lost their links, and files whose addresses change."""

from dataclasses import replace

import pytest

from sitecrawler.model.reasons import Code, limit
from sitecrawler.model.records import MissingAnswer, PageRecord
from tests.stage.nights import (
    HOME,
    KNOWN,
    MAINTENANCE,
    ROOT,
    SIGN_IN,
    SITE,
    SOFT_404,
    because,
    failed,
    first_crawl,
    key_of,
    moved,
    outcomes,
    read,
    record,
    run,
    sitemap_of,
    soft_404,
    status,
    without,
)
from tests.stage.website import prose

MAP = "sitemap:map.xml"
COPIES_START = MissingAnswer(200, is_start_page=True)
REST = without("a", SITE)


def pdf(text):
    return read(text, kind="pdf", parser="pdf")


def unlinked(answers, known=KNOWN, links=REST, **more):
    """The outcome of page a, to which the start page no longer links, and which answers as a missing page does."""
    return record(run(known, SITE | {"a": SOFT_404} | answers, links, **more), "a").outcome


@pytest.mark.parametrize(
    "answers, missing, outcome",
    [
        ({"a": status(403)}, None, "kept"),
        ({"a": status(503)}, MissingAnswer(503), "kept"),
        ({"a": failed(Code.BLOCK_PAGE) | {"status": 403}}, MissingAnswer(403), "kept"),
        ({"a": read("")}, MissingAnswer(200), "kept"),
        ({"a": moved("b", "temporary")}, MissingAnswer(302, "a.test/"), "kept"),
        ({"a": moved("oops", "temporary"), "oops": SOFT_404}, None, "removed"),
        ({"a": None}, MissingAnswer(404), "kept"),
    ],
)
def test_an_unlinked_page_goes_at_once_only_if_it_answers_as_a_missing_one(answers, missing, outcome):
    assert unlinked(answers, missing=missing) == outcome


@pytest.mark.parametrize(
    "answer, outcome",
    [
        (sitemap_of("b"), "removed"),
        (status(404), "removed"),
        (status(503), "kept"),
        (sitemap_of("b") | {"left_out": {Code.MAX_PAGES: 1}}, "kept"),
    ],
)
def test_a_sitemap_that_was_not_read_whole_may_still_list_a_page(answer, outcome):
    assert unlinked({MAP: answer}) == outcome


def test_so_may_one_that_a_limit_kept_out():
    assert unlinked({}, unfetched={MAP: limit(Code.MAX_SITEMAPS)}) == "kept"


@pytest.mark.parametrize("others", [{"b": status(503)}, {MAP: status(403)}])
def test_a_failure_where_the_page_was_never_linked_does_not_keep_it(others):
    assert unlinked(others) == "removed"


def test_a_sitemap_that_only_has_a_passing_remark_does_not_keep_it():
    assert unlinked({MAP: sitemap_of("b") | {"reason": because(Code.TIMEOUT)}}) == "removed"


@pytest.mark.parametrize(
    "sitemaps, outcome",
    [
        ({MAP: status(403)}, "kept"),
        ({MAP: sitemap_of("b")}, "removed"),
        ({"sitemap:index.xml": status(403)}, "kept"),
        ({MAP: sitemap_of("b"), "sitemap:other.xml": status(403)}, "removed"),
        ({"b": status(403)}, "removed"),
    ],
)
def test_a_page_that_only_a_sitemap_listed_stays_while_that_cannot_be_read(sitemaps, outcome):
    known = first_crawl(SITE | {MAP: sitemap_of("a")}, REST)
    assert unlinked(sitemaps, known) == outcome


class TestAPageBehindTwoListingsThatAreNotStored:
    known = first_crawl(SITE | {"one": read("", links="two"), "two": read("", links="a")}, [*REST, "one"])

    @pytest.mark.parametrize(
        "first, outcome",
        [
            (status(503), "kept"),
            (moved("b", "temporary"), "kept"),
            (moved("b"), "removed"),
            (status(404), "removed"),
            (failed(Code.NOT_FOUND), "removed"),
            (read(""), "removed"),
        ],
    )
    def test_stays_while_the_first_cannot_be_read(self, first, outcome):
        assert unlinked({"one": first}, self.known, [*REST, "one"]) == outcome

    def test_stays_on_the_second_night_too(self):
        down = {"one": status(503)}
        known = run(self.known, SITE | down | {"a": SOFT_404}, [*REST, "one"]).records
        assert unlinked(down, known, [*REST, "one"]) == "kept"


class TestAPageThatAnotherStoredPageLinkedTo:
    linking = read(prose("b"), links="a")
    known = first_crawl(SITE | {"b": linking}, REST)

    def test_goes_with_that_page(self):
        assert unlinked({"b": status(404)}, self.known) == "removed"

    def test_goes_with_that_page_if_both_have_lost_their_links(self):
        assert unlinked({"b": SOFT_404}, self.known, without("ab", SITE)) == "removed"

    def test_stays_while_that_page_is_down(self):
        assert unlinked({"b": status(503)}, self.known) == "kept"

    def test_stays_while_that_page_links_to_it_though_it_has_lost_its_own_links(self):
        assert unlinked({"b": self.linking}, self.known, without("ab", SITE)) == "kept"

    def test_goes_if_that_page_is_down_and_had_dropped_the_link(self):
        known = self.known | {key_of("b"): KNOWN[key_of("b")]}
        assert unlinked({"b": status(503)}, known) == "removed"


HOME_NOW = read(prose("home") + " Visitor 12.", "Home")


@pytest.mark.parametrize(
    "answer, missing, outcome",
    [
        pytest.param(read(prose("home") + " Visitor 13.", "Home"), COPIES_START, "kept", id="with a part that varies"),
        pytest.param(read(prose("home") + " Visitor 12.", "Other"), COPIES_START, "kept", id="with another title"),
        pytest.param(read(prose("home") + " More.", "Other"), COPIES_START, "changed", id="only the opening"),
        pytest.param(read(prose("edited"), "Home"), COPIES_START, "changed", id="only the title"),
        pytest.param(HOME_NOW, MissingAnswer(404), "removed", id="missing pages answer otherwise"),
    ],
)
def test_a_page_that_gives_the_start_page_is_in_doubt_where_missing_pages_do(answer, missing, outcome):
    assert record(run(KNOWN, SITE | {"": HOME_NOW, "a": answer}, missing=missing), "a").outcome == outcome


def test_a_page_that_always_had_the_text_that_the_start_page_now_has_is_a_duplicate():
    assert record(run(KNOWN, SITE | {"": SITE["a"]}, missing=COPIES_START), "a").code is Code.DUPLICATE


def test_such_a_page_stays_if_the_start_page_is_not_stored():
    start = read(prose("a"), noindex=True)
    assert record(run(KNOWN, SITE | {"": start}, missing=COPIES_START), "a").outcome == "unchanged"


def test_where_missing_pages_copy_the_start_page_any_page_may_have_no_text():
    assert outcomes(run(KNOWN, SITE | {"a": read(""), "z": HOME}, missing=COPIES_START))["z"] == "duplicate"
    assert outcomes(run(KNOWN, SITE | {"": read(""), "a": read("New.")}, missing=COPIES_START))["a"] == "changed"


@pytest.mark.parametrize(
    "old, new, outcome",
    [
        ("p.pdf", "p.pdf?v=2", "removed"),
        ("p.pdf?Signature=one", "p.pdf?Signature=two", "removed"),
        ("p.pdf?token=one", "p.pdf?token=two", "unchanged"),
        ("download?v=1", "download?v=2", "unchanged"),
    ],
)
def test_which_addresses_are_editions_of_one_file(old, new, outcome):
    night = run(first_crawl({old: pdf("First")}), {old: pdf("First"), new: pdf("Second")}, [new])
    assert record(night, old).outcome == outcome


@pytest.mark.parametrize(
    "old, new, links",
    [
        pytest.param(pdf("First"), pdf("Second"), ["p.pdf?v=1", "p.pdf?v=2"], id="both are linked"),
        pytest.param(pdf("First"), pdf("Second"), [], id="neither is linked"),
        pytest.param(pdf("First"), read("Second", kind="pdf", noindex=True), ["p.pdf?v=2"], id="the new is not stored"),
        pytest.param(pdf("First"), read("Second"), ["p.pdf?v=2"], id="the new is a web page"),
        pytest.param(read("First"), pdf("Second"), ["p.pdf?v=2"], id="the old is a web page"),
    ],
)
def test_when_an_old_edition_stays(old, new, links):
    night = run(first_crawl({"p.pdf?v=1": old}), {"p.pdf?v=1": old, "p.pdf?v=2": new}, links)
    assert record(night, "p.pdf?v=1").outcome == "unchanged"


SIGNED = "view?signature=abc"


def stored_paths(target, answer, known=None, kind="temporary", links=("get",)):
    """What is stored when the link /get redirects to `target`."""
    night = run(known or {}, {"get": moved(target, kind), target: answer}, links)
    return [path for path in outcomes(night) if record(night, path).stored]


def test_a_file_behind_a_temporary_redirect_is_stored_under_its_link():
    night = run(
        {}, {"get": moved("step", "temporary"), "step": moved("f.pdf", "temporary"), "f.pdf": pdf("F")}, ["get"]
    )
    assert outcomes(night) == {"get": "added"}


def test_so_is_one_that_has_lost_its_link():
    assert stored_paths("f.pdf", pdf("F"), first_crawl({"get": pdf("F")}), links=[]) == ["get"]


def test_a_file_behind_a_permanent_redirect_is_stored_where_it_is():
    assert stored_paths("f.pdf", pdf("F"), kind="permanent") == ["f.pdf"]


def test_a_file_that_is_also_linked_or_stored_where_it_is_stays_known_there():
    answers = {"get": moved("f.pdf", "temporary"), "f.pdf": pdf("F")}
    assert "f.pdf" in outcomes(run({}, answers))
    assert outcomes(run(first_crawl({"f.pdf": pdf("F")}), answers, ["get"]))["f.pdf"] == "unchanged"


def test_a_download_whose_target_is_gone_is_removed_and_one_that_is_down_is_kept():
    known = first_crawl({"get": pdf("F")})
    assert stored_paths("f.pdf", status(404), known) == []
    assert stored_paths("f.pdf", status(503), known) == ["get"]


def test_a_page_is_stored_under_its_link_only_if_the_target_is_signed():
    assert stored_paths(SIGNED, SITE["a"]) == ["get"]
    assert stored_paths("view", SITE["a"]) == ["view"]


def test_a_login_page_behind_a_one_time_code_is_not_stored():
    assert stored_paths(SIGNED, read(SIGN_IN)) == []


def test_nor_is_a_much_shorter_page_behind_one():
    night = run(first_crawl({"get": SITE["a"]}), {"get": moved(SIGNED, "temporary"), SIGNED: read("Hei.")}, ["get"])
    assert outcomes(night) == {"get": "kept", SIGNED: "failed"}


def test_a_signed_page_that_was_stored_is_no_login_page():
    known = first_crawl({SIGNED: read(SIGN_IN)})
    night = run(known, {"get": moved(SIGNED, "temporary"), SIGNED: read(SIGN_IN)}, ["get"])
    assert record(night, SIGNED).outcome == "unchanged"


def test_a_start_url_that_redirects_to_a_signed_page_is_stored_there():
    assert outcomes(run({}, {"": moved(SIGNED, "temporary"), SIGNED: HOME})) == {SIGNED: "added"}


def test_a_signed_page_stays_under_its_link_on_later_nights():
    answers = {"get": moved(SIGNED, "temporary"), SIGNED: SITE["a"]}
    assert outcomes(run(first_crawl({"get": SITE["a"]}), answers, ["get"])) == {"get": "unchanged"}


def test_a_target_that_was_known_and_never_stored_is_dropped():
    answers = {"get": moved("f.pdf", "temporary"), "f.pdf": pdf("F")}
    assert outcomes(run(first_crawl({"f.pdf": status(503)}), answers, ["get"])) == {"get": "added"}


def test_an_unlinked_page_stays_while_missing_pages_speak_of_maintenance():
    assert unlinked({"a": soft_404(MAINTENANCE)}) == "kept"


def test_an_unlinked_page_goes_if_it_redirects_to_another_site_as_missing_pages_do():
    away = moved("https://elsewhere.test/", "temporary")
    assert unlinked({"a": away}, missing=MissingAnswer(302, "elsewhere.test/")) == "removed"


def test_referrers_that_form_a_loop_do_not_keep_a_page():
    known = KNOWN | {
        key_of("a"): replace(KNOWN[key_of("a")], via=ROOT + "loop"),
        key_of("loop"): PageRecord(ROOT + "loop", "empty", via=ROOT + "loop"),
    }
    assert unlinked({}, known) == "removed"
