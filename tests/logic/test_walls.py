"""Walls: what a site gives in place of a page is never stored."""

import pytest

from sitecrawler.model.reasons import Code
from sitecrawler.model.records import MissingAnswer
from tests.stage.nights import (
    DAY,
    FOREIGN_WALL,
    KNOWN,
    MAINTENANCE,
    NEXT_WEEK,
    SIGN_IN,
    SITE,
    SOFT_404,
    each,
    failed,
    first_crawl,
    moved,
    outcomes,
    read,
    record,
    recovered,
    run,
    soft_404,
    status,
    text_of,
    without,
)
from tests.stage.website import prose

PAGE_LENGTH = 8000
LONG_SITE = {name: read(text_of(name, PAGE_LENGTH)) for name in SITE}
LONG_KNOWN = first_crawl(LONG_SITE)
CLOSED = read(MAINTENANCE)
ERROR = "Something went wrong."


def saying(words, length, name="filler"):
    return read(f"{words} {text_of(name, length)}"[:length])


def fate(answers, known=LONG_KNOWN, site=LONG_SITE, **more):
    """The outcome of page a: tonight, after a week, and under force."""
    tonight = run(known, site | answers, **more)
    next_week = run(tonight.records, site | answers, at=NEXT_WEEK, **more)
    forced = run(known, site | answers, force=True, **more)
    return tuple(record(night, "a").outcome for night in (tonight, next_week, forced))


AN_EDIT = ("changed", "unchanged", "changed")
NEVER_STORED = ("kept", "removed", "removed")
STORED_BY_FORCE = ("kept", "removed", "changed")
STORED_IN_A_WEEK = ("kept", "changed", "changed")
KEPT_UNTIL_FORCE = ("kept", "kept", "removed")
ALWAYS_KEPT = ("kept", "kept", "kept")


@pytest.mark.parametrize(
    "paths, answer, expected",
    [
        pytest.param("a", saying(SIGN_IN, 399), NEVER_STORED, id="a tiny notice"),
        pytest.param("a", saying(SIGN_IN, 400), STORED_BY_FORCE, id="a longer notice"),
        pytest.param("a", saying(ERROR, 399), STORED_BY_FORCE, id="a tiny text that only mentions an error"),
        pytest.param("a", saying(ERROR, 3000), AN_EDIT, id="too long for a notice"),
        pytest.param("abcdef", saying("", 399), KEPT_UNTIL_FORCE, id="a tiny text on most pages"),
        pytest.param("ab", saying("", 399), STORED_BY_FORCE, id="a tiny text on a few"),
        pytest.param("ab", saying("", 3500), STORED_BY_FORCE, id="a shared text under half of the page"),
        pytest.param("ab", saying(SIGN_IN, 999), NEVER_STORED, id="a short shared notice"),
        pytest.param("ab", saying(SIGN_IN, 1000), STORED_BY_FORCE, id="a longer shared notice"),
        pytest.param("ab", saying("", PAGE_LENGTH), AN_EDIT, id="two pages that were merged"),
        pytest.param("abc", saying("", PAGE_LENGTH), STORED_IN_A_WEEK, id="a long text on three pages"),
        pytest.param("a", read(FOREIGN_WALL, form=True), NEVER_STORED, id="a new password field"),
        pytest.param("a", read(text_of("new", 3000), form=True), AN_EDIT, id="a long page with a password field"),
        pytest.param("a", CLOSED, NEVER_STORED, id="one page speaks of maintenance"),
        pytest.param("ab", CLOSED, KEPT_UNTIL_FORCE, id="two do"),
        pytest.param("abcde", CLOSED, ALWAYS_KEPT, id="most do"),
        pytest.param("ab", saying(MAINTENANCE, 1500), STORED_BY_FORCE, id="an article about maintenance"),
        pytest.param("a", status(404, MAINTENANCE), KEPT_UNTIL_FORCE, id="maintenance with a 404"),
        pytest.param("a", status(403, MAINTENANCE), KEPT_UNTIL_FORCE, id="maintenance with a 403"),
        pytest.param("a", status(503, MAINTENANCE), ALWAYS_KEPT, id="maintenance with a 503"),
        pytest.param("a", soft_404(MAINTENANCE), KEPT_UNTIL_FORCE, id="maintenance at made-up addresses too"),
        pytest.param("a", soft_404(MAINTENANCE * 40), NEVER_STORED, id="a not-found page that mentions it"),
        pytest.param(SITE, soft_404(MAINTENANCE * 20), ALWAYS_KEPT, id="a long notice at every address"),
        pytest.param("a", failed(Code.CHALLENGE), ALWAYS_KEPT, id="a bot wall"),
    ],
)
def test_what_becomes_of_a_page_behind_a_wall(paths, answer, expected):
    assert fate(each(paths, answer)) == expected


@pytest.mark.parametrize("words", ["Sorry.", MAINTENANCE * 40])
def test_any_other_404_is_believed_at_once(words):
    assert record(run(KNOWN, SITE | {"a": status(404, words)}), "a").outcome == "removed"


def test_a_shared_text_under_3000_characters_is_stored_only_by_force_however_short_the_pages_were():
    assert fate(each("abc", saying("", 450)), KNOWN, SITE) == STORED_BY_FORCE


@pytest.mark.parametrize(
    "paths, answer, code",
    [
        ("a", read(ERROR), Code.NOTICE),
        ("ab", read(FOREIGN_WALL), Code.BLOCK_PAGE),
        ("ab", CLOSED, Code.MAINTENANCE),
        ("abc", saying(ERROR, 450), Code.BLOCK_PAGE),
    ],
)
def test_the_reason_names_the_kind_of_wall(paths, answer, code):
    assert record(run(KNOWN, SITE | each(paths, answer)), "a").code is code


def opening_alike(paths, length):
    return {path: saying(prose("apology", 20), length, path) for path in paths}


def test_pages_that_shrink_and_begin_alike_are_in_doubt():
    assert fate(opening_alike("abc", 6000)) == STORED_IN_A_WEEK
    assert fate(opening_alike("ab", 2000)) == STORED_BY_FORCE


def test_pages_that_only_gain_a_banner_are_edited():
    assert fate(opening_alike("abc", PAGE_LENGTH)) == AN_EDIT


def test_a_page_that_gains_the_banner_with_which_a_wall_begins_is_edited():
    assert fate(opening_alike("bcd", 6000) | opening_alike("a", PAGE_LENGTH)) == AN_EDIT


def test_pages_that_always_began_alike_may_shrink():
    known = first_crawl(opening_alike("abc", PAGE_LENGTH))
    assert fate(opening_alike("abc", 6000), known, {}) == AN_EDIT


def test_an_opening_stays_suspect_on_one_page_alone():
    known = run(LONG_KNOWN, LONG_SITE | opening_alike("bcd", 6000)).records
    assert record(run(known, LONG_SITE | opening_alike("a", 6000)), "a").outcome == "kept"


def test_a_long_shared_text_stays_suspect_on_one_page_alone():
    shared = saying("", PAGE_LENGTH)
    known = run(LONG_KNOWN, LONG_SITE | each("abc", shared)).records
    assert record(run(known, LONG_SITE | {"a": shared}), "a").outcome == "kept"


def test_force_does_not_store_a_wall_that_several_pages_showed_and_one_still_does():
    known = run(LONG_KNOWN, LONG_SITE | each("ab", saying(SIGN_IN, 450))).records
    assert record(run(known, LONG_SITE | {"a": saying(SIGN_IN, 450)}, force=True), "a").outcome == "removed"


def test_pages_that_the_users_options_make_alike_show_no_wall():
    alike = {name: read("Contact us.", served=prose(name), how={"recipe": "other"}) for name in "abc"}
    assert record(run(KNOWN, SITE | alike), "a").outcome == "changed"


def test_a_recovered_notice_that_is_read_again_is_no_wall():
    pages = SITE | {"a": read(SIGN_IN)}
    night = run(recovered(first_crawl(pages)), pages | each("bc", read(SIGN_IN)))
    assert record(night, "a").outcome == "unchanged"


def test_a_shared_text_is_seen_after_redis_was_lost():
    assert record(run(recovered(KNOWN), SITE | each("ab", read(FOREIGN_WALL))), "a").outcome == "kept"


def test_a_new_reference_on_a_page_is_no_wall_although_other_pages_come_to_share_its_text():
    known = first_crawl(SITE | {"a": read("Closed, see 1234567.")})
    night = run(known, SITE | each("abc", read("Closed, see 7654321.")))
    assert [record(night, path).outcome for path in "ab"] == ["changed", "kept"]


@pytest.mark.parametrize(
    "before, after, outcome",
    [
        pytest.param(read("Opening hours."), read(SIGN_IN, form=True), "kept", id="a form and words of a login"),
        pytest.param(read("Opening hours."), read(SIGN_IN), "kept", id="the words alone"),
        pytest.param(read("Opening hours."), read("New hours.", form=True), "changed", id="the form alone"),
        pytest.param(read("Please log in."), read(SIGN_IN, form=True), "changed", id="it always spoke of a login"),
        pytest.param(read(prose("a"), form=True), read("Sold.", form=True), "changed", id="it always had the form"),
        pytest.param(read(prose("a"), served=""), read("Sold.", form=True), "changed", id="it may have had the form"),
    ],
)
def test_when_a_password_field_shows_a_wall(before, after, outcome):
    assert record(run(first_crawl({"a": before}), {"a": after}), "a").outcome == outcome


def test_a_short_page_that_turns_into_a_longer_login_wall_is_stored_only_by_force():
    wall = read(f"{SIGN_IN} {text_of('terms', 500)}", form=True)
    assert fate({"a": wall}, KNOWN, SITE) == STORED_BY_FORCE


def test_a_new_text_waits_a_week_of_its_own():
    refused = run(KNOWN, SITE | {"a": status(403)}).records
    walled = SITE | {"a": read(ERROR)}
    first = run(refused, walled, at=NEXT_WEEK)
    second = run(first.records, walled, at=NEXT_WEEK + 6 * DAY)
    third = run(second.records, walled, at=NEXT_WEEK + 7 * DAY)
    assert [record(night, "a").outcome for night in (first, second, third)] == ["kept", "kept", "removed"]


@pytest.mark.parametrize("between", [status(403), status(503), None])
def test_a_walls_week_goes_on_through_other_bad_nights(between):
    walled = SITE | {"a": read(ERROR)}
    known = run(KNOWN, walled).records
    known = run(known, SITE | {"a": between}, at=3 * DAY).records
    assert record(run(known, walled, at=NEXT_WEEK), "a").outcome == "removed"


def test_force_does_not_store_a_suspect_text_that_nothing_links_to():
    night = run(LONG_KNOWN, LONG_SITE | {"a": saying(ERROR, 500)}, without("a", SITE), force=True)
    assert record(night, "a").outcome == "removed"


class TestAPageThatLeftTheStoreBehindAWall:
    def left_behind(self, wall):
        known = run(LONG_KNOWN, LONG_SITE | {"a": wall}).records
        return run(known, LONG_SITE | {"a": wall}, at=NEXT_WEEK)

    def comes_back(self, wall, answer, **more):
        return record(run(self.left_behind(wall).records, LONG_SITE | {"a": answer}, **more), "a").stored

    def test_is_reported_with_what_it_answered(self):
        night = self.left_behind(read(ERROR))
        assert night.unseen.total() == 1
        assert str(record(night, "a").reply) == ERROR

    def test_does_not_come_back_with_that_wall(self):
        assert not self.comes_back(read(ERROR), read(ERROR))
        assert not self.comes_back(read(SIGN_IN), read(SIGN_IN), force=True)

    def test_nor_with_a_long_reference_added(self):
        assert not self.comes_back(read(ERROR), read(f"{ERROR} https://a.test/reference/{'1' * 40}"))

    def test_nor_with_another_ending(self):
        assert not self.comes_back(saying(ERROR + prose("sorry"), 900), saying(ERROR + prose("sorry"), 900, "other"))

    def test_nor_after_a_night_without_an_answer(self):
        known = run(self.left_behind(read(ERROR)).records, LONG_SITE | {"a": status(503)}).records
        assert not record(run(known, LONG_SITE | {"a": read(ERROR)}), "a").stored

    def test_nor_with_a_second_wall_that_it_has_shown_since(self):
        known = run(self.left_behind(read(ERROR)).records, LONG_SITE | each("ab", read(SIGN_IN))).records
        assert not record(run(known, LONG_SITE | {"a": read(SIGN_IN)}), "a").stored

    def test_comes_back_with_another_text(self):
        assert self.comes_back(read(ERROR), read("Sold."))

    def test_comes_back_with_a_much_longer_text_that_begins_alike(self):
        assert self.comes_back(saying(ERROR, 500), saying(ERROR, 5000))

    def test_comes_back_by_force_if_the_wall_may_be_the_page(self):
        assert self.comes_back(saying(ERROR, 500), saying(ERROR, 500), force=True)


def test_a_new_page_with_a_doubtful_text_waits_as_long_as_the_stored_ones():
    pages = LONG_SITE | each("abcz", saying("", PAGE_LENGTH))
    tonight = run(LONG_KNOWN, pages)
    assert record(tonight, "z").outcome == "failed"
    assert record(run(tonight.records, pages, at=NEXT_WEEK), "z").outcome == "duplicate"


@pytest.mark.parametrize(
    "paths, text, stored",
    [
        ("xyz", SIGN_IN, 0),
        ("xyz", MAINTENANCE, 0),
        ("xy", SIGN_IN, 0),
        ("xy", SIGN_IN * 30, 1),
        ("xyz", SIGN_IN * 30, 0),
        (["x?next=1", "x?next=2", "x?next=3"], SIGN_IN, 1),
        ("xyz", ERROR, 1),
        ("xyz", SIGN_IN * 80, 1),
    ],
)
def test_on_a_first_crawl_several_paths_with_a_few_lines_about_a_login_or_maintenance_are_a_wall(paths, text, stored):
    night = run({}, each(paths, read(text)))
    assert sum(record(night, path).stored for path in paths) == stored
    assert bool(night.unseen) == (stored == 0)


def test_on_a_first_crawl_redirects_to_one_notice_show_a_wall():
    night = run({}, each("xy", moved("closed", "temporary")) | {"closed": CLOSED})
    assert record(night, "closed").code is Code.MAINTENANCE


def test_a_stored_login_page_stays_when_new_pages_show_its_text():
    known = first_crawl({"login": read(SIGN_IN)})
    night = run(known, each(["login", "x", "y"], read(SIGN_IN)))
    assert outcomes(night) == {"login": "unchanged", "x": "failed", "y": "failed"}


@pytest.mark.parametrize(
    "pages, missing, fails",
    [
        pytest.param({"": CLOSED}, MissingAnswer(200), True, id="it is all that the site gives"),
        pytest.param({"": CLOSED} | SITE, MissingAnswer(404), False, id="it leads to pages"),
        pytest.param({"": CLOSED}, None, False, id="only that page was asked for"),
        pytest.param({"": read(SIGN_IN)}, MissingAnswer(404), True, id="it only asks for a login"),
        pytest.param({"": read(ERROR)}, MissingAnswer(404), False, id="it announces no wall"),
    ],
)
def test_a_first_crawl_fails_on_a_maintenance_page(pages, missing, fails):
    assert bool(run({}, pages, missing=missing).failure) == fails


@pytest.mark.parametrize("kind", ["temporary", "permanent"])
def test_pages_that_redirect_to_a_maintenance_page_are_kept(kind):
    answers = each("ab", moved("closed", kind)) | {"closed": CLOSED}
    assert fate(answers) == KEPT_UNTIL_FORCE
    assert not record(run(KNOWN, SITE | answers), "closed").stored


def test_pages_that_redirect_to_a_wall_for_a_week_are_removed():
    assert fate({"a": moved("oops", "temporary"), "oops": read(ERROR)}) == NEVER_STORED
    assert fate(each("ab", moved("oops", "temporary")) | {"oops": read(FOREIGN_WALL)}) == NEVER_STORED


def test_force_believes_a_redirect_to_a_text_that_may_be_the_page():
    night = run(LONG_KNOWN, LONG_SITE | {"a": moved("z", "temporary"), "z": saying(ERROR, 500)}, force=True)
    assert record(night, "a").detail == "redirects; believed under force"


def test_pages_that_are_merged_for_good_show_no_wall():
    night = run(KNOWN, SITE | each("abc", moved("z")) | {"z": read(prose("z"))})
    assert [record(night, path).outcome for path in "az"] == ["removed", "added"]


def test_temporary_redirects_to_a_stored_page_do_not_make_its_text_suspect():
    night = run(KNOWN, SITE | each("abc", moved("d", "temporary")) | {"z": SITE["d"]})
    assert record(night, "z").outcome == "duplicate"


@pytest.mark.parametrize(
    "answers, is_wall",
    [
        pytest.param(each(SITE, soft_404(FOREIGN_WALL)), True, id="at every address"),
        pytest.param(each("abcdefgh", soft_404(FOREIGN_WALL)), True, id="at nearly every one"),
        pytest.param(each("abcdefg", soft_404(FOREIGN_WALL)), False, id="at many"),
        pytest.param(each(SITE, soft_404("Not found")), False, id="it says not found"),
        pytest.param(each(SITE, soft_404("Not found")) | {"a": soft_404("Hm.")}, False, id="most say not found"),
        pytest.param(each(SITE, soft_404("Hm.")) | {"a": soft_404("Not found")}, False, id="this one says not found"),
        pytest.param(each(SITE, status(403, "Hm.")) | {"a": soft_404("Hm.")}, False, id="the others refuse"),
        pytest.param(each(SITE, SOFT_404) | {"a": soft_404("Hm.")}, False, id="the others' texts are unknown"),
        pytest.param(each(SITE, status(404)) | each("abc", soft_404("Hm.")), True, id="broken links do not count"),
        pytest.param(each(SITE, read("A", kind="pdf")) | each("abc", soft_404("Hm.")), True, id="nor do files"),
    ],
)
def test_the_text_for_a_made_up_url_is_a_wall_if_nearly_all_links_give_it(answers, is_wall):
    code = record(run(KNOWN, SITE | answers), "a").code
    assert code is (Code.BLOCK_PAGE if is_wall else Code.SOFT_404)


def test_pages_that_the_site_has_deleted_and_unlinked_show_no_wall():
    night = run(KNOWN, each(SITE, soft_404(FOREIGN_WALL)), links=[])
    assert record(night, "a").code is Code.SOFT_404


def test_a_wall_at_every_address_does_not_remove_an_unlinked_page():
    night = run(KNOWN, each(SITE, soft_404(FOREIGN_WALL)), without("a", SITE))
    assert record(night, "a").outcome == "kept"


def test_under_a_limit_the_site_is_closed_if_most_of_the_pages_that_were_asked_for_are():
    night = run(KNOWN, {"a": status(404, MAINTENANCE)}, links=SITE, force=True)
    assert record(night, "a").outcome == "kept"


def test_force_finds_nothing_to_remove_at_a_new_url_under_maintenance():
    night = run(KNOWN, SITE | {"z": status(404, MAINTENANCE)}, force=True)
    assert night.unseen.total() == 1


def test_pages_that_only_begin_alike_and_keep_half_of_their_text_are_stored_in_a_week_however_short():
    site = {name: read(text_of(name, 500)) for name in SITE}
    assert fate(opening_alike("abc", 300), first_crawl(site), site) == STORED_IN_A_WEEK


def test_a_long_shared_text_is_seen_after_redis_was_lost():
    night = run(recovered(LONG_KNOWN), LONG_SITE | each("abc", saying("", PAGE_LENGTH)))
    assert record(night, "a").outcome == "kept"


def test_pages_that_differed_only_by_an_id_may_change_together():
    known = first_crawl({path: read(f"Order {path}123456 is open.") for path in "abc"})
    night = run(known, {path: read(f"Order {path}123456 is on its way.") for path in "abc"})
    assert outcomes(night) == each("abc", "changed")


def test_a_new_page_that_stored_ones_redirect_to_is_not_stored_if_it_is_a_wall():
    shared = each("ab", moved("z", "temporary")) | {"z": read(FOREIGN_WALL)}
    notice = {"a": moved("z"), "z": CLOSED}
    assert not record(run(KNOWN, SITE | shared), "z").stored
    assert not record(run(KNOWN, SITE | notice), "z").stored


def test_force_stores_what_may_be_the_page_at_the_end_of_an_unlinked_pages_redirect():
    answers = {"a": moved("z", "temporary"), "z": saying(ERROR, 500)}
    assert record(run(LONG_KNOWN, LONG_SITE | answers, without("a", SITE), force=True), "z").stored


def test_pages_that_are_only_down_do_not_speak_of_maintenance():
    night = run(KNOWN, each(SITE, status(503)) | each("ab", CLOSED), force=True)
    assert record(night, "a").outcome == "removed"
