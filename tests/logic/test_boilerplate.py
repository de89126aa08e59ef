"""What a site repeats: a statement stays with the pages that it is about."""

from dataclasses import replace

import pytest

from sitecrawler.model.records import Surrounding
from sitecrawler.model.summary import Boilerplate
from sitecrawler.reconcile.decide import reconcile
from tests.stage.nights import (
    TEXTS,
    digest,
    each,
    first_crawl,
    gather,
    key_of,
    outcomes,
    path_of,
    read,
    record,
    run,
    status,
)
from tests.stage.website import prose

TAGLINE, OFFER, RECALL = "Bikes since 1990.", "Free delivery in May.", "This model is recalled."
MENU = "Home Shop Contact"
INNER = list("abcdefghi")
ALL = ["", *INNER]


def page(name, *parts, outside=True, links=False, place="top", **more):
    """A page whose own text is `prose(name)`, with `parts` before it."""
    surroundings, start = [], 0
    for part in parts:
        surroundings.append(Surrounding(part, place, start, start + len(part), outside, links))
        start += len(part) + 2
    return read("\n\n".join([*parts, prose(name)]), surroundings=tuple(surroundings), **more)


def site(having, part, paths=ALL, **more):
    return {path: page(path, part, **more) if path in list(having) else page(path) for path in paths}


def stored_text(night, path):
    version = record(night, path).version
    text = version.as_stored(TEXTS[version.text_key])
    assert digest(text) == version.sha256
    return text


def having(part, night):
    """The paths of the pages whose stored text has it."""
    stored = sorted(path_of(key) for key, one in night.records.items() if one.stored)
    return [path for path in stored if part in stored_text(night, path)]


WITH_TAGLINE = first_crawl(site(ALL, TAGLINE))
WITH_APPENDIX = first_crawl(site(INNER, TAGLINE))
WITH_MENU = first_crawl(site(ALL, MENU, links=True))


@pytest.mark.parametrize("paths", [ALL, INNER, ALL[:-1]])
def test_a_text_on_nearly_every_page_is_stored_once_with_the_start_page(paths):
    night = run({}, site(paths, TAGLINE))
    assert having(TAGLINE, night) == [""]
    assert stored_text(night, "").count(TAGLINE) == 1
    assert night.boilerplate == [Boilerplate(TAGLINE, len(paths))]


@pytest.mark.parametrize("paths", [INNER[:2], INNER[:8], ALL[:8]])
def test_a_notice_on_some_pages_stays_there(paths):
    night = run({}, site(paths, RECALL))
    assert having(RECALL, night) == paths
    assert not night.boilerplate


def test_three_pages_are_too_few_to_learn_from():
    assert having(TAGLINE, run({}, site(ALL, TAGLINE, ALL[:3]))) == ALL[:3]


def test_a_box_at_the_contents_edge_is_boilerplate_only_if_the_start_page_has_it_too():
    assert having(OFFER, run({}, site(INNER, OFFER, outside=False))) == INNER
    assert having(OFFER, run({}, site(ALL, OFFER, outside=False))) == [""]


def test_a_notice_where_a_promotion_stood_stays_on_its_pages():
    night = run(WITH_TAGLINE, site(ALL, TAGLINE) | site("ab", RECALL, "ab"))
    assert having(RECALL, night) == ["a", "b"]


def test_so_it_does_if_the_start_page_has_it_too():
    night = run(WITH_TAGLINE, site(ALL, TAGLINE) | site(ALL, RECALL, ALL[:3]))
    assert having(RECALL, night) == ALL[:3]


def test_boilerplate_stays_so_while_four_fifths_of_the_pages_have_it_or_until_force():
    assert having(TAGLINE, run(WITH_TAGLINE, site(INNER[:8], TAGLINE))) == [""]
    assert having(TAGLINE, run(WITH_TAGLINE, site(INNER[:7], TAGLINE))) == INNER[:7]
    assert having(TAGLINE, run(WITH_TAGLINE, site(INNER[:8], TAGLINE), force=True)) == INNER[:8]


def test_a_notice_that_was_never_boilerplate_does_not_become_so_by_staying():
    pages = site(INNER[:8], RECALL)
    assert having(RECALL, run(first_crawl(pages), pages)) == INNER[:8]


@pytest.mark.parametrize(
    "read_pages, expected",
    [
        pytest.param(site(ALL, OFFER, ALL[:3]), [""], id="the start page and two more"),
        pytest.param(site(ALL, OFFER, ALL[:2]), ALL[:2], id="and one more"),
        pytest.param(site(ALL, OFFER, ALL[:3], place="side"), ALL[:3], id="in another place"),
        pytest.param({"": read("")} | site(ALL, OFFER, INNER[:4]), INNER[:4], id="one section"),
    ],
)
def test_under_a_limit_a_new_text_is_boilerplate_only_where_the_old_one_stood(read_pages, expected):
    assert having(OFFER, run(WITH_TAGLINE, read_pages, INNER)) == expected


def test_a_list_of_links_on_a_third_of_the_pages_is_stored_nowhere():
    assert having(MENU, run({}, site(ALL, MENU, links=True))) == []
    assert having(MENU, run({}, site(INNER[:4], MENU, links=True))) == []
    assert having(MENU, run({}, site(INNER[:3], MENU, links=True))) == INNER[:3]


def test_a_list_of_links_on_fewer_stays():
    paths = [*ALL, *"jklmn"]
    assert having(MENU, run({}, site(ALL[:4], MENU, paths, links=True))) == ALL[:4]


def test_links_at_the_contents_edge_go_only_if_the_start_page_and_nearly_all_have_them():
    assert having(MENU, run({}, site(ALL, MENU, links=True, outside=False))) == []
    assert having(MENU, run({}, site(INNER, MENU, links=True, outside=False))) == INNER


def test_links_stay_where_other_pages_have_their_own_in_that_place():
    pages = site("abcde", "Bikes", links=True) | site("fghi", "Helmets", "fghi", links=True)
    assert having("Bikes", run({}, pages)) == list("abcde")


def test_a_menu_stays_out_however_few_pages_still_have_it():
    assert having(MENU, run(WITH_MENU, site("a", MENU, links=True))) == []


@pytest.mark.parametrize("place, expected", [("top", []), ("side", ALL[:2])])
def test_under_a_limit_two_pages_show_a_new_menu_where_the_old_one_stood(place, expected):
    night = run(WITH_MENU, site(ALL, "Home Sale", ALL[:2], links=True, place=place), INNER)
    assert having("Home Sale", night) == expected


def test_without_a_stored_start_page_the_text_stays_on_the_first_page_that_has_it():
    assert having(TAGLINE, run({}, site(ALL, TAGLINE) | {"": read("")})) == ["a"]


def test_a_page_that_has_nothing_else_keeps_it():
    bare = read(TAGLINE, surroundings=page("a", TAGLINE)["version"].surroundings)
    assert having(TAGLINE, run({}, site(ALL, TAGLINE) | {"a": bare})) == ["", "a"]


@pytest.mark.parametrize("how", [{"selected": True}, {"scraped": True}, {"parser": "pdf"}])
def test_what_the_user_chose_and_what_is_no_web_page_is_left_alone(how):
    assert having(TAGLINE, run({}, site(ALL, TAGLINE) | {"a": page("a", TAGLINE, **how)})) == ["", "a"]


def test_pages_that_are_not_stored_are_no_evidence():
    hidden = {path: page(path, noindex=True) for path in "xyz"}
    assert having(TAGLINE, run({}, site(ALL, TAGLINE) | hidden)) == [""]


def test_a_kept_page_stays_as_it_is():
    night = run(WITH_TAGLINE, site(ALL, TAGLINE) | {"a": status(503)})
    assert record(night, "a").outcome == "kept"
    assert record(night, "a").version == WITH_TAGLINE[key_of("a")].version


def test_a_new_promotion_changes_only_the_start_page():
    night = run(WITH_TAGLINE, site(ALL, OFFER))
    assert record(night, "").outcome == "changed"
    assert outcomes(night) == each(INNER, "unchanged")


def test_an_edit_beside_the_boilerplate_is_a_change():
    night = run(WITH_TAGLINE, site(ALL, TAGLINE) | {"a": page("edited", TAGLINE)})
    assert stored_text(night, "a") == prose("edited")


def test_pages_that_differ_only_by_boilerplate_are_stored_once():
    assert record(run({}, site(ALL, TAGLINE) | {"z": page("a")}), "z").outcome == "duplicate"


def test_a_text_of_pages_that_may_not_go_to_the_store_is_not_copied_to_the_start_page():
    known = first_crawl(site(INNER, TAGLINE), store="one")
    assert having(TAGLINE, run(known, site(INNER, TAGLINE), links=[], store="one")) == [""]
    assert TAGLINE not in stored_text(run(known, site(INNER, TAGLINE), links=[], store="two"), "")
    assert having(TAGLINE, run(known, site(INNER, TAGLINE), links=[])) == [""]


def test_a_page_whose_text_cannot_be_loaded_is_left_whole():
    data = replace(gather({}, site(ALL, TAGLINE)), texts=lambda keys: [None] * len(keys))
    assert record(reconcile(data), "a").version.taken_out == ()


@pytest.mark.parametrize(
    "start, holds_it",
    [
        pytest.param(page(""), True, id="as before"),
        pytest.param(page("", how={"recipe": "other"}), False, id="with new options"),
        pytest.param(page("", how={"edited_by": ("Redact",)}), False, id="with a pipeline"),
    ],
)
def test_a_run_that_reads_the_start_page_alone_keeps_what_that_holds_of_the_others(start, holds_it):
    night = run(WITH_APPENDIX, {"": start}, INNER)
    assert (TAGLINE in stored_text(night, "")) == holds_it


def test_but_not_once_the_others_are_gone():
    assert having(TAGLINE, run(WITH_APPENDIX, {"": page("")} | each(INNER, status(404)), force=True)) == []


def test_nor_once_the_login_is_dropped():
    known = first_crawl(site(INNER, TAGLINE) | {"": page("", how={"login": "cookie"})})
    assert having(TAGLINE, run(known, {"": page("")}, INNER)) == []


def test_without_a_stored_start_page_a_page_near_to_it_is_preferred():
    pages = site(ALL, TAGLINE) | {"": read(""), "b": page("b", TAGLINE) | {"links": "a"}}
    assert having(TAGLINE, run({}, pages, INNER[1:])) == ["b"]


def test_a_page_without_boilerplate_is_stored_as_it_was_read():
    assert record(run({}, {"a": page("a")}), "a").version == page("a")["version"]


def test_a_start_page_may_be_new_in_a_run_that_reads_no_other():
    known = first_crawl(site(INNER, TAGLINE) | {"": read("")})
    assert record(run(known, {"": page("")}, INNER), "").outcome == "added"


def test_links_are_no_successor_to_a_text():
    assert having(MENU, run(WITH_TAGLINE, site(ALL, MENU, ALL[:3], links=True), INNER)) == ALL[:3]
