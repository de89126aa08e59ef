"""What a run tells its user: the problems that fail it, its warnings, and its advice."""

from collections import Counter

import pytest

from sitecrawler.config import chromium
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, http_error, limit
from sitecrawler.model.records import PageRecord
from sitecrawler.reconcile.advice import advice_for, causes, what_the_site_said
from tests.stage.nights import (
    HOME,
    KNOWN,
    MAINTENANCE,
    MEMBERS_KNOWN,
    MEMBERS_SITE,
    ROOT,
    SIGN_IN,
    SITE,
    SOFT_404,
    because,
    each,
    failed,
    first_crawl,
    moved,
    piped,
    read,
    record,
    reply,
    run,
    sitemap_of,
    status,
    summary_of,
)
from tests.stage.website import prose

GONE = each("abcd", status(404, "No such page."))
CUT = read("Only this.")
REMOVING = {"remove": ".staff"}
MATCHED = {"rules": ("remove .staff",)}


def problems(answers, known=KNOWN, **more):
    return " | ".join(problem.message for problem in summary_of(known, SITE | answers, **more).problems)


def warnings(answers, known=KNOWN, **more):
    return summary_of(known, SITE | answers, **more).warnings


def told(answers, known=KNOWN, **more):
    return " | ".join(warnings(answers, known, **more))


def test_a_good_night_has_nothing_to_tell():
    summary = summary_of(KNOWN, SITE)
    assert summary.complete
    assert summary.problems == summary.warnings == []


def test_the_counts_are_of_what_the_dumps_have():
    answers = {"a": status(503), "b": status(404), "x.pdf": read("X", kind="pdf"), "y.png": None}
    summary = summary_of(MEMBERS_KNOWN, SITE | answers | {"z": read("Z", noindex=True)})
    assert (summary.pages, summary.pdfs) == (8, 1)
    assert summary.skipped_by == {"file_type": 1, "robots": 1}


def test_a_failed_run_has_one_problem_and_no_warning():
    summary = summary_of(KNOWN, {"": status(503, "Oops")})
    assert [problem.message for problem in summary.problems] == [
        f"Cannot crawl {ROOT}: HTTP 503 Service Unavailable. The site answered “Oops”. "
        "If the fault passes, waiting is enough: the next run asks again. Earlier results are unchanged."
    ]
    assert summary.warnings == []


@pytest.mark.parametrize(
    "start, advice",
    [
        (failed(Code.CHALLENGE), "To pass the bot wall"),
        (status(403, MAINTENANCE), "Waiting is enough: the first run after the maintenance"),
        (failed(Code.ROBOTS_TXT, "disallowed"), "the robots option"),
    ],
)
def test_a_failed_run_names_the_way_out(start, advice):
    assert advice in problems({"": start})


def test_a_login_wall_on_the_start_page_asks_for_a_new_login():
    assert "Renew the login" in problems({"": read(SIGN_IN, form=True)}, MEMBERS_KNOWN, login="cookie")


def test_a_login_wall_is_the_only_problem_of_its_night():
    answers = GONE | {"e": status(401, "Who are you?")}
    summary = summary_of(MEMBERS_KNOWN, MEMBERS_SITE | answers, login="cookie")
    [problem] = summary.problems
    assert problem.message.startswith(f"The login was not accepted for 1 stored page, such as {ROOT}e: ")
    assert "The site answered “Who are you?” Renew the login" in problem.message


def test_mass_damage_quotes_the_site_and_says_what_force_would_do():
    message = problems(GONE | {"e": status(503, "Busy")})
    assert message.startswith("4 pages would be removed or lose over half of their text. That is over 30% of the 10")
    assert "The site answered “No such page.”" in message
    assert message.endswith("A run with force would remove 4 pages.")


def test_force_may_replace_pages_or_do_both():
    cuts = {name: read(f"Only {name}.") for name in "efgh"}
    assert problems(cuts).endswith("A run with force would replace 4 pages with what the site now gives.")
    assert "would remove 4 pages, and replace 1 page with" in problems(GONE | {"e": CUT})


def test_a_site_that_is_mostly_down_only_needs_waiting():
    assert problems(each("abcdef", status(503, "Busy"))) == (
        "6 of the stored pages could not be read, and keep their last good text: HTTP 503 Service Unavailable (6). "
        "The site answered “Busy”. If the fault passes, waiting is enough: the next run asks again. "
        "A run with force would change none of them."
    )


def test_only_the_answers_of_the_pages_that_failed_are_quoted():
    too_big = failed(Code.MAX_SIZE, "skipped", saying="Big")
    assert "The site answered “Busy”." in problems(each("abcdef", status(503, "Busy")) | {"g": too_big})


def test_a_default_limit_fails_the_run_and_the_users_own_does_not():
    cut = {"unfetched": {"z": limit(Code.MAX_PAGES)}}
    assert problems({"z": None}, **cut).startswith("The default max_pages cut the crawl short.")
    assert problems({"z": None}, options={"max_pages": 10}, **cut) == ""


def test_a_model_that_cannot_work_fails_the_run_and_one_miss_is_a_warning():
    missed = {"a": SITE["a"] | {"missed": because(Code.MODEL_MISSED, "no answer")}}
    unusable = {"a": SITE["a"] | {"missed": because(Code.MODEL_UNUSABLE, "a wrong key")}}
    assert problems(unusable) == "Focus could not work: a wrong key."
    assert problems(missed) == ""
    assert "Focus missed the links and infos of 1 page: no answer." in warnings(missed)


def test_a_fault_of_our_own_fails_the_run():
    assert problems({"a": failed(Code.INTERNAL_ERROR)}) == f"1 URL could not be handled, such as {ROOT}a: as given."


def test_a_page_in_doubt_is_a_warning_that_quotes_it():
    assert warnings({"a": status(403, "No."), "b": status(503, "Busy")}) == [
        "Not complete: 2 URLs could not be read: HTTP 403 Forbidden (1); HTTP 503 Service Unavailable (1).",
        "The site answered “No.” If the fault passes, waiting is enough: the next run asks again. "
        "A run with force would remove 1 page.",
    ]


def test_a_bot_wall_before_a_new_page_has_its_remedy_and_no_word_of_force():
    _, advice = warnings({"z": failed(Code.CHALLENGE)})
    assert advice.startswith("To pass the bot wall")
    assert "force" not in advice


@pytest.mark.parametrize(
    "answers, more",
    [
        pytest.param({"a": status(503)}, {}, id="a page is down"),
        pytest.param(GONE, {}, id="mass damage"),
        pytest.param(each("abcdef", status(403)), {}, id="most pages fail"),
        pytest.param({"a": status(401)}, {"login": "cookie"}, id="a login wall"),
        pytest.param(each("ab", read(MAINTENANCE)), {"force": True}, id="force has removed the pages"),
    ],
)
def test_no_advice_follows_where_a_problem_gives_it_or_there_is_none(answers, more):
    [warning] = warnings(answers, **more)
    assert warning.startswith("Not complete")


def test_sitemaps_that_were_not_read_are_named_and_then_counted():
    sitemaps = {f"sitemap:{number}.xml": status(503) for number in range(6)} | {"sitemap:good.xml": sitemap_of("a")}
    lines = warnings(sitemaps, unfetched={"sitemap:more.xml": limit(Code.MAX_SITEMAPS)})
    assert lines[0] == f"The sitemap {ROOT}0.xml was not read: HTTP 503 Service Unavailable."
    assert lines[5:] == ["2 more sitemaps could not be read."]


def test_pages_that_left_the_dumps_with_their_login_are_counted():
    assert "Left out of the dumps, the local index and exports: 1 kept page" in told({"a": status(503)}, MEMBERS_KNOWN)


def test_pipelines_that_have_stopped_editing_are_named():
    edited = {"a": piped(prose("a"), prose("redacted"))}
    known = first_crawl(SITE | edited)
    assert warnings({}, known) == ["Pipelines had edited 1 page, and in this run edited none."]
    assert warnings(edited, known) == []


def test_a_select_that_matches_nothing_is_named():
    lines = warnings({"a": read(prose("a"), selected=False)}, options={"select": "main"})
    assert lines == ["select (main) matched no text on 1 page, read as usual."]


def test_each_remove_that_matches_nothing_is_named():
    lines = warnings({"a": read(prose("a"), how=MATCHED)}, options={"remove": ".staff, .typo"})
    assert lines == ["remove (.typo) matches nothing on any page."]


def test_a_remove_is_not_blamed_by_a_failed_run_or_one_that_read_no_web_page():
    assert warnings({"": read(SIGN_IN)}, options=REMOVING) == []
    assert summary_of({}, {"": read("A file", kind="pdf", parser="pdf")}, options=REMOVING).warnings == []


def test_a_remove_that_matched_on_a_kept_page_still_matches():
    known = first_crawl(SITE | {"a": read(prose("a"), how=MATCHED)})
    assert "remove" not in told({"a": status(503)}, known, options=REMOVING)


@pytest.mark.parametrize(
    "before, after, has_slipped",
    [
        pytest.param(read("Team", how=MATCHED), read("Team Ann"), True, id="its text is now stored"),
        pytest.param(read("Team", how=MATCHED), read("Team"), False, id="the site took the part away"),
        pytest.param(read("Team", how=MATCHED), read("Teams", how=MATCHED), False, id="it still matches"),
        pytest.param(read("Team"), read("Teams"), False, id="it never matched"),
        pytest.param(read("Team", served="", how=MATCHED), read("Teams"), False, id="nothing was measured"),
        pytest.param(None, read("Team"), False, id="the page is new"),
    ],
)
def test_a_remove_that_no_longer_matches_is_named(before, after, has_slipped):
    lines = told({"a": after}, first_crawl(SITE | {"a": before}), options=REMOVING)
    assert (f"remove (.staff) no longer matches on 1 page, such as {ROOT}a." in lines) == has_slipped


@pytest.mark.parametrize(
    "kind, options, is_named", [("page", REMOVING, True), ("pdf", REMOVING, False), ("page", {}, False)]
)
def test_a_kept_page_that_a_new_selector_has_not_reached_is_named(kind, options, is_named):
    known = first_crawl(SITE | {"a": read(prose("a"), kind=kind, how={"recipe": "older"})})
    lines = told({"a": status(503)}, known, options=options)
    assert ("may not have been applied to 1 kept page" in lines) == is_named


def test_files_on_other_hosts_are_counted_by_host():
    assert "left out: cdn.test (2), b.test (1)." in told({}, pdf_hosts={"b.test": 1, "cdn.test": 2})


def test_pages_that_need_the_browser_say_how_to_get_it():
    shell = {"z": read("", no_text=because(Code.NEEDS_JAVASCRIPT))}
    assert "set render to auto" in told(shell, options={"render": "never"})
    assert chromium.HOW_TO_INSTALL in told(shell)
    assert chromium.NO_SANDBOX_REMEDY in told({"z": failed(Code.NO_SANDBOX)})


@pytest.mark.parametrize(
    "code, rendered, remedy",
    [
        (Code.UNFINISHED, False, " To run their JavaScript, set render to auto."),
        (Code.UNFINISHED, True, ""),
        (Code.SCANS_UNREAD, False, " To read scans, set ocr to auto."),
        (Code.SCANS_LANGUAGE, False, " A language is a package such as tesseract-ocr-deu."),
    ],
)
def test_a_partial_page_has_the_remedy_for_what_it_lacks(code, rendered, remedy):
    partial = {"z": read("Z", partial=because(code), rendered=rendered)}
    lines = warnings(partial, options={"render": "never", "ocr": "never"})
    assert lines == [f"Partial: 1 URL could not be read whole: as given (1).{remedy}"]


def test_a_start_url_that_leads_to_another_site_says_so():
    new = "https://new.test/"
    summary = summary_of({}, {"": moved(new), new: HOME}, scope=Scope(ROOT, new))
    assert summary.warnings == [f"{ROOT} redirects to {new}, which was crawled instead."]


def advice(answers, **more):
    return advice_for(record(run(KNOWN, SITE | answers, **more), "a"))


WAIT = "If the fault passes, waiting is enough: the next run asks again."


def test_the_advice_for_one_page():
    assert advice({"a": status(503)}) == f"{WAIT} A run with force would not change it."
    assert advice({"a": SOFT_404}) == f"{WAIT} A run with force would remove it."
    assert advice(each(SITE, None), scope=Scope(ROOT, ROOT, include=("/typo",))) == "A run with force would remove it."


def test_there_is_no_advice_for_a_page_that_is_not_kept_or_was_not_asked_for():
    assert advice({"a": status(403)}, force=True) == ""
    assert advice({"a": None}) == ""


def test_causes_are_grouped_by_kind_and_the_rarest_are_not_listed():
    assert causes(Counter([because(Code.TLS, "one"), because(Code.TLS, "two")])) == "one (2)"
    assert causes(Counter(map(http_error, range(400, 406)))).endswith("(1); others")


def test_the_commonest_answer_is_quoted_and_an_unquotable_one_is_not():
    def said(*replies):
        return what_the_site_said(PageRecord(ROOT, "kept", reply=one) for one in replies)

    assert said(reply("Rare"), reply("Often"), reply("Often")) == "The site's answers include “Often”."
    assert said(None, reply("")) == ""


def test_a_page_without_text_is_not_partial():
    assert summary_of({}, {"z": read("")}).partial == 0


def test_a_login_wall_is_shown_by_a_stored_page():
    step = {"0": moved("1?token=abc", "temporary"), "1?token=abc": read(SIGN_IN)}
    message = problems(step | {"a": status(401)}, links=[*SITE, "0"], login="cookie")
    assert f"such as {ROOT}a: " in message


def test_a_selector_is_not_missed_on_a_page_that_is_not_stored():
    assert warnings({"z": read("", how={"recipe": "older"}), "a": read("A", how=MATCHED)}, options=REMOVING) == []


BARRED = failed(Code.ROBOTS_TXT, "disallowed")


@pytest.mark.parametrize(
    "pages, is_told",
    [
        pytest.param(each("xyz", BARRED), True, id="most of the site"),
        pytest.param(each("x", BARRED), False, id="a page"),
        pytest.param(each(["cart", "admin", "search"], BARRED), False, id="pages that nobody would read"),
        pytest.param(each("xyz", failed(Code.FILE_TYPE, "skipped")), False, id="by another rule"),
        pytest.param({"a": SITE["a"]} | each(["a?x", "a?y", "a?z"], BARRED), False, id="views of a page"),
        pytest.param({"a.php": SITE["a"]} | each(["a.php?x", "a.php?y", "a.php?z"], BARRED), True, id="a script's"),
        pytest.param({"?p": SITE["a"]} | each(["?p&x", "?p&y", "?p&z"], BARRED), False, id="views of a script's page"),
        pytest.param({"a": read("A", noindex=True)} | each(["a?x", "a?y"], BARRED), True, id="of a noindex page"),
    ],
)
def test_the_user_is_told_when_robots_rules_keep_most_of_the_content_out(pages, is_told):
    lines = " ".join(summary_of({}, pages).warnings)
    assert ("rules for robots kept most of it out" in lines) == is_told


@pytest.mark.parametrize("paths, named", [("a", f"{ROOT}a."), ("abcd", f"{ROOT}a and 3 more.")])
def test_stored_pages_that_turn_noindex_are_named(paths, named):
    assert f"now marked noindex: {named}" in told({path: read(prose(path), noindex=True) for path in paths})


def test_a_page_that_was_never_stored_is_not_named_for_its_noindex():
    assert warnings({"z": read("Z", noindex=True)}) == []


def test_pages_that_robots_txt_removes_were_not_kept_out():
    assert warnings(each(SITE, BARRED), force=True) == []
