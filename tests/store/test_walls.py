"""Bot walls, maintenance and logins that end: what stays stored, and what the user is told."""

import json

import pytest

import sitecrawler
from sitecrawler.cli.why import story_lines
from tests.stage.http import Reply
from tests.stage.quick_runs import ROOT, pass_time, quick_job, quick_run
from tests.stage.website import html, notice, page, plain, prose, redirect

DAY = 86400
PAGES = {f"p{n}": f"p{n}" for n in range(11)}
NOINDEX = '<meta name="robots" content="noindex,nofollow">'
MAINTENANCE = notice("Scheduled maintenance", "We are down for maintenance until six.")


def challenge(title, status=200, head="", headers=None):
    return Reply(html(f"<h1>{title}</h1><p>This takes a few seconds.</p>", head, title), status, headers=headers or {})


CHALLENGES = [
    ("Cloudflare", challenge("Hetkinen", 403, headers={"cf-mitigated": "challenge"})),
    ("Cloudflare", challenge("Just a moment...", 403, NOINDEX)),
    ("AWS WAF", Reply(status=202, headers={"x-amzn-waf-action": "challenge"})),
    ("AWS WAF", challenge("Hetkinen", 405, headers={"x-amzn-waf-action": "captcha"})),
    ("Vercel", challenge("Hetkinen", 429, headers={"x-vercel-mitigated": "challenge"})),
    ("Vercel", challenge("Vercel Security Checkpoint")),
    ("Anubis", challenge("Hetkinen", head=NOINDEX + '<script id="anubis_challenge" type="application/json"></script>')),
    ("Anubis", challenge("Making sure you&#39;re not a bot!", head=NOINDEX)),
    ("DDoS-Guard", challenge("DDoS-Guard", 403)),
]


@pytest.fixture
def run(product, redis, here):
    here()

    def run(pages=PAGES, linked=None, missing=lambda path: 404, **options):
        return quick_run(quick_job(redis.url, product.data, **options), pages, linked, missing)

    return run


def held(openai):
    return {url.removeprefix(ROOT): text for url, [text] in openai.searchable().items()}


def rows(product):
    report = json.loads((product.data / "shop.test.report.json").read_bytes())
    return {row["url"].removeprefix(ROOT): row for row in report["urls"]}


def all_said(summary):
    return " ".join([*(problem.message for problem in summary.problems), *summary.warnings])


def test_each_challenge_is_named_and_outlasts_both_time_and_force(run, openai, redis, product):
    run()
    before = held(openai)
    walls = {f"p{n}": reply for n, (_, reply) in enumerate(CHALLENGES)}
    for force in (False, False, True):
        summary = run(PAGES | walls, force=force)
        assert held(openai) == before and "bot wall" in all_said(summary) and "noindex" not in all_said(summary)
        for path, (maker, _) in zip(walls, CHALLENGES, strict=True):
            row = rows(product)[path]
            assert (row["outcome"], row["reason"]) == ("kept", "soft_error/challenge") and maker in row["detail"], path
        pass_time(redis, 30 * DAY)


def test_a_challenge_at_the_start_page_or_on_a_new_page_is_not_stored(run, openai):
    anubis = CHALLENGES[6][1]
    summary = run({"": anubis}, noindex=False)
    assert summary.site_failed and "Anubis" in all_said(summary) and not held(openai)
    summary = run(PAGES | {"new": anubis}, noindex=False, force=True)
    assert not summary.complete and set(held(openai)) == {"", *PAGES}


def test_a_challenge_for_robots_txt_is_not_called_an_outage(site, product):
    site.fallback = CHALLENGES[4][1]
    output = product.crawl(site.url, expect=1).output
    assert "Vercel's bot wall, even for robots.txt" in output and "overloaded" not in output


@pytest.mark.parametrize("status", [200, 404, 503])
def test_maintenance_at_every_address_removes_nothing_even_by_force(run, openai, redis, product, status):
    run()
    before, closed = held(openai), Reply(MAINTENANCE.body, status)
    for force in (False, True):
        # A cache still gives the start page.
        summary = run({}, list(PAGES), lambda path: closed, force=force)
        assert summary.problems and held(openai) == before
        assert "maintenance" in all_said(summary) and "aiting is enough" in all_said(summary)
        assert not [row for row in rows(product).values() if "not_found" in row.get("reason", "")]
        pass_time(redis, 8 * DAY)
        summary = run({"": closed}, missing=lambda path: closed, force=force)
        assert summary.site_failed and "maintenance" in all_said(summary) and held(openai) == before
    summary = run()
    assert summary.complete and summary.uploaded == 0


def test_a_first_crawl_during_maintenance_is_not_complete(run, openai):
    assert run({"": MAINTENANCE}, missing=lambda path: MAINTENANCE).site_failed and not held(openai)
    summary = run({}, list(PAGES), lambda path: MAINTENANCE)
    assert not summary.complete and "maintenance" in all_said(summary) and set(held(openai)) == {""}
    assert run().complete and set(held(openai)) == {"", *PAGES}


@pytest.mark.parametrize(
    "wall", [401, redirect("/login", 302), notice("Members only", "Please sign in.")], ids=["401", "302", "200"]
)
def test_an_expired_login_fails_the_run_at_once_and_its_pages_go_only_by_force(run, openai, redis, wall):
    run(login=True)
    before = held(openai)
    expired = PAGES | dict.fromkeys(["p0", "p1", "p2"], wall) | {"login": notice("Sign in", "Your password?")}
    for _ in range(2):
        [problem] = run(expired | {"p3": 410}, list(PAGES), login=True).problems
        assert "Renew the login" in problem.message and "3 stored pages" in problem.message
        assert held(openai) == before
        pass_time(redis, 30 * DAY)
    run(expired, list(PAGES), login=True, force=True)
    assert held(openai) == {path: text for path, text in before.items() if path not in ("p0", "p1", "p2")}


def test_the_report_and_why_say_what_the_site_answered_and_what_force_would_do(run, product):
    run()
    summary = run(PAGES | {"p0": notice("Oops", "Please log in to our database."), "p1": 500})
    assert "A run with force would remove 1 page." in all_said(summary)
    doubted, down = rows(product)["p0"], rows(product)["p1"]
    assert doubted["answered"].startswith("Oops") and "our database" in doubted["answered"]
    assert "waiting is enough" in doubted["advice"] and "force would remove it" in doubted["advice"]
    assert "force would not change it" in down["advice"]
    assert not {"answered", "advice"} & rows(product)["p2"].keys()
    [story] = sitecrawler.why(ROOT + "p0")
    assert (story.answered, story.advice) == (doubted["answered"], doubted["advice"])
    printed = "\n".join(story_lines(story.url, [story]))
    assert story.answered in printed and story.advice in printed


def test_a_limited_run_that_meets_only_404s_removes_none_until_force_reaches_them(run, openai, product):
    run()
    before, gone = held(openai), dict.fromkeys(PAGES, 404)
    for _ in range(3):
        assert run(gone, max_pages=4).awaits_force and held(openai) == before
    held_back = {path for path, row in rows(product).items() if "force would remove it" in row.get("advice", "")}
    assert len(held_back) == 3 and not run(gone, max_pages=4, force=True).problems
    assert before.keys() - held(openai).keys() == held_back


def test_unread_has_every_kept_page_and_a_content_signal_is_passed_on(site, product, here):
    here()
    paths = site.hub(9)
    site["/robots.txt"] = plain("User-agent: *\nContent-Signal: search=yes, ai-input=no\nAllow: /\n")
    site["/"], site["/notes.txt"] = page("home", *paths, "/notes.txt"), plain(prose("notes"))
    options = {"allow_private": True, "delay": 0, "max_size": "20KB", "settings": product.settings}
    first = sitecrawler.crawl(site.url, **options)
    assert not first.unread and [line for line in first.warnings if "Content-Signal: ai-input=no" in line]

    site["/robots.txt"] = plain("User-agent: *\nContent-Signal: ai-train=no, ai-input=yes\nAllow: /\n")
    site["/p0"], site["/p1"], site["/p2"] = notice("Oops", "An error."), Reply(status=500), CHALLENGES[6][1]
    site["/notes.txt"] = plain(prose("notes", 9000))  # it has grown past max_size
    result = sitecrawler.crawl(site.url, **options)
    assert result.unread.keys() == {site.url + path for path in ("/p0", "/p1", "/p2", "/notes.txt")}
    assert result.counts["kept"] == 4 and "Content-Signal" not in str(result.warnings)
    assert prose("notes") in {one.url: one.text for one in result.documents()}[f"{site.url}/notes.txt"]


LONG = page("guide", "/p2", extra=f"<p>{prose('more', 300)}</p>")


@pytest.mark.parametrize(
    ("shown", "why"),
    [
        (notice("Coming soon", "Something big is brewing."), "placeholder"),
        (Reply(LONG[: len(LONG) * 3 // 4] + "<b>Fatal</b>: out of memory"), "breaks off"),
    ],
)
def test_a_placeholder_or_a_page_that_breaks_off_waits_a_week(run, openai, redis, product, shown, why):
    run(PAGES | {"p1": Reply(LONG)})
    whole = held(openai)["p1"]
    for _ in range(2):
        run(PAGES | {"p1": shown})
        assert held(openai)["p1"] == whole
        assert why in rows(product)["p1"]["detail"]
    pass_time(redis, 8 * DAY)
    run(PAGES | {"p1": shown})
    assert held(openai)["p1"] != whole


@pytest.mark.parametrize(("title", "menu"), [("Withdrawn: Guide", ""), ("Withdrawn", '<a href="/p2">Next</a>')])
def test_a_short_text_that_keeps_a_link_or_a_word_of_the_title_is_an_edit(run, openai, title, menu):
    run(PAGES | {"p1": Reply(LONG)})
    run(PAGES | {"p1": notice(title, f"Ask at the desk. {menu}")})
    assert "Ask at the desk." in held(openai)["p1"]


@pytest.mark.parametrize("upload", ["page", "site"])
def test_a_members_text_that_is_read_back_from_the_store_stays_out_of_the_dumps(run, redis, product, upload):
    run(login=True, upload=upload)
    redis.flushall()
    run(PAGES | {"p1": 503}, upload=upload)
    dump = (product.data / "shop.test.json").read_text()
    assert prose("p2") in dump and prose("p1") not in dump
