"""Crawls with a login: one that has expired, and one that the user has dropped."""

import pytest

from sitecrawler.model.reasons import Code
from sitecrawler.model.records import MissingAnswer
from tests.stage.nights import (
    FOREIGN_WALL,
    KNOWN,
    MAINTENANCE,
    MEMBERS_KNOWN,
    MEMBERS_SITE,
    NEXT_YEAR,
    SIGN_IN,
    SITE,
    each,
    failed,
    first_crawl,
    moved,
    read,
    record,
    run,
    soft_404,
    status,
    stub,
    text_of,
    without,
)
from tests.stage.website import prose

FORM = read(SIGN_IN, form=True)
TO_Z = {"a": moved("z", "temporary")}


def as_member(answers, known=MEMBERS_KNOWN, links=SITE, **more):
    return run(known, MEMBERS_SITE | answers, links, login="cookie", **more)


def leading_to(path, answer):
    """Page a redirects to a page that was stored before, so that only where it leads can speak of a login."""
    known = first_crawl(MEMBERS_SITE | {path: answer}, login="cookie")
    return as_member({"a": moved(path, "temporary"), path: answer}, known)


@pytest.mark.parametrize(
    "answers",
    [
        pytest.param({"a": status(401)}, id="401"),
        pytest.param({"a": status(403)}, id="403"),
        pytest.param({"a": FORM}, id="a form"),
        pytest.param(each("ab", read(FOREIGN_WALL, form=True)), id="a form in any language"),
        pytest.param({"a": moved("https://sso.elsewhere.test/", "temporary")}, id="a redirect to another site's login"),
        pytest.param({"a": moved("login"), "login": read("")}, id="a redirect to a login page without text"),
        pytest.param({"a": moved("login"), "login": status(503)}, id="a redirect to a login page that is down"),
        pytest.param({"a": stub("login")}, id="a page that forwards to the login"),
        pytest.param(TO_Z | {"z": status(401)}, id="a redirect to a refusal"),
        pytest.param({"a": status(404, SIGN_IN)}, id="a 404 that asks for a login"),
        pytest.param({"a": status(404, SIGN_IN * 30, form=True)}, id="a 404 with the form"),
    ],
)
def test_a_login_wall_fails_the_run_and_only_force_removes_the_page(answers):
    tonight = as_member(answers)
    assert tonight.login_walls
    assert record(tonight, "a").code is Code.LOGIN_PAGE
    assert record(as_member(answers, tonight.records, at=NEXT_YEAR), "a").outcome == "kept"

    forced = as_member(answers, force=True)
    assert record(forced, "a").outcome == "removed"
    assert not forced.login_walls


@pytest.mark.parametrize(
    "answers",
    [
        pytest.param({"a": status(404)}, id="404"),
        pytest.param({"a": status(400, "Sorry.")}, id="400"),
        pytest.param({"a": status(404, SIGN_IN * 80)}, id="a 404 that mentions the login"),
        pytest.param({"a": status(404, "Not found", form=True)}, id="a 404 on a site with the form on every page"),
        pytest.param({"a": status(503, SIGN_IN)}, id="503"),
        pytest.param({"a": failed(Code.CHALLENGE) | {"status": 403}}, id="a bot wall"),
        pytest.param({"a": read("Something went wrong.")}, id="an error"),
        pytest.param(each("ab", read(MAINTENANCE)), id="maintenance"),
        pytest.param(each("abc", read(text_of("shared", 3000))), id="a shared text that may be an edit"),
        pytest.param({"a": moved("a")}, id="a redirect loop"),
        pytest.param({"z": status(401)}, id="a page that was never stored"),
    ],
)
def test_what_is_no_login_wall(answers):
    assert not as_member(answers).login_walls


@pytest.mark.parametrize(
    "path, answer, is_login_page",
    [
        ("z", read(SIGN_IN), True),
        ("z", read(FOREIGN_WALL, form=True), True),
        ("z", read(SIGN_IN * 40, form=True), True),
        ("login", read(FOREIGN_WALL), True),
        ("z", read(FOREIGN_WALL), False),
        ("z", read(SIGN_IN * 40), False),
        ("z", read("Not found", form=True), False),
        ("z", read(text_of("article", 1000), form=True), False),
        ("login", read(text_of("how to", 1000)), False),
    ],
)
def test_a_login_page_is_known_by_its_text_and_then_by_its_address(path, answer, is_login_page):
    assert bool(leading_to(path, answer).login_walls) == is_login_page


@pytest.mark.parametrize(
    "answer, missing, is_wall",
    [
        (status(403), MissingAnswer(404), True),
        (status(403), MissingAnswer(403), False),
        (status(403, "Forbidden"), MissingAnswer(403), False),
        (status(403, SIGN_IN, form=True), MissingAnswer(403), True),
    ],
)
def test_a_403_needs_the_form_where_missing_pages_give_one_too(answer, missing, is_wall):
    assert bool(as_member({"a": answer}, missing=missing).login_walls) == is_wall


def test_a_stored_login_form_may_come_to_refuse():
    known = first_crawl(MEMBERS_SITE | {"a": FORM}, login="cookie")
    assert not as_member({"a": status(401)}, known).login_walls


def test_a_login_wall_does_not_remove_an_unlinked_page_although_missing_pages_show_it_too():
    night = as_member({"a": soft_404(SIGN_IN)}, links=without("a", SITE))
    assert record(night, "a").code is Code.LOGIN_PAGE
    assert not record(night, "a").held_back


def test_behind_a_login_wall_no_page_is_removed_or_gets_shorter():
    shorter, longer = read(prose("c")[:-20]), read(prose("d") + " More.")
    night = as_member({"a": FORM, "b": status(404), "c": shorter, "d": longer})
    assert [record(night, path).outcome for path in "bcde"] == ["kept", "kept", "changed", "unchanged"]


def test_a_page_that_gets_longer_is_replaced_although_less_was_served_around_it():
    longer = read(prose("d") + " More.", served="Little")
    assert record(as_member({"a": FORM, "d": longer}), "d").outcome == "changed"


def test_a_cut_by_the_users_options_goes_through_behind_a_login_wall():
    cut = read("Only this.", served=prose("c"), how={"recipe": "other"})
    assert record(as_member({"a": FORM, "c": cut}), "c").outcome == "changed"


def test_without_a_login_a_permanent_redirect_to_a_login_page_is_in_doubt():
    assert record(run(KNOWN, SITE | {"a": moved("login")}), "a").outcome == "kept"


def test_a_page_that_refuses_goes_at_once_when_the_login_is_dropped():
    gone = record(run(MEMBERS_KNOWN, SITE | {"a": status(401)}), "a")
    assert gone.outcome == "removed"
    assert gone.detail.endswith("it was read with a login, and this run has none")


def test_a_page_that_is_down_leaves_the_dumps_until_the_login_is_back():
    down = {"a": status(503)}
    dropped = run(MEMBERS_KNOWN, SITE | down)
    assert record(dropped, "a").stored
    assert not record(dropped, "a").is_document
    assert record(as_member(down, dropped.records), "a").is_document


def test_a_renewed_login_is_not_a_dropped_one():
    assert record(run(MEMBERS_KNOWN, SITE | {"a": status(503)}, login="renewed"), "a").is_document


@pytest.mark.parametrize("read_with, sent, is_listed", [("", "", True), ("one", "one", True), ("one", "", False)])
def test_a_listing_that_is_down_keeps_its_infos_unless_their_login_is_dropped(read_with, sent, is_listed):
    listing = read("", infos=[{"content": "A price"}], how={"login": read_with})
    night = run(first_crawl({"a": listing}), {"a": status(503)}, login=sent)
    assert record(night, "a").is_document == is_listed


def test_a_redirect_to_a_new_login_page_is_a_login_wall_and_that_page_is_not_stored():
    night = as_member(TO_Z | {"z": FORM})
    assert night.login_walls == 1
    assert not record(night, "z").stored


def test_a_page_that_is_held_back_does_not_keep_its_copy_out():
    night = as_member({"a": FORM, "c": read(prose("c")[:-20]), "z": SITE["c"]}, links=[*SITE, "z"])
    assert record(night, "z").outcome == "added"
