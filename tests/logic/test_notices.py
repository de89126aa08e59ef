"""The words, headers and titles by which notices and bot walls are known."""

import pytest

from sitecrawler.discovery.challenges import declared_challenge, titled_challenge, titled_refusal
from sitecrawler.discovery.notices import notice_in
from sitecrawler.discovery.robots_txt import refuses_ai_input
from sitecrawler.model.reasons import Code


@pytest.mark.parametrize(
    "text, notice",
    [
        ("This page doesn’t exist.", "missing"),
        ("Not found. Try logging in, or sign in again.", "missing"),
        ("We'll be right back", "maintenance"),
        ("Wartungsarbeiten", "maintenance"),
        ("系统维护中", "maintenance"),
        ("Your session has expired.", "login"),
        ("Members-only content", "login"),
        ("This page is for members only.", "login"),
        ("You are not logged in.", "login"),
        ("Scheduled maintenance", "maintenance"),
        ("Maintenance mode is on", "maintenance"),
        ("Wine tasting at eight. Members only, 12 EUR.", ""),
        ("Войдите, чтобы продолжить", "login"),
        ("502 Bad Gateway", "error"),
        ("Error establishing a database connection", "error"),
        ("A catalog in print, on terror, for 14040 EUR", ""),
        ("", ""),
    ],
)
def test_what_a_short_text_speaks_of(text, notice):
    assert notice_in(None, text) == notice


def test_a_title_counts_and_a_long_text_is_no_notice():
    assert notice_in("Down for maintenance", "x" * 2999) == "maintenance"
    assert notice_in("Down for maintenance", "x" * 3000) == ""


def test_a_long_text_may_still_end_by_asking_for_a_login():
    assert notice_in(None, "x" * 3000 + " Subscribe to continue.") == "login"
    assert notice_in(None, "Subscribe to continue. " + "x" * 3000) == ""


@pytest.mark.parametrize("text", ["Garden maintenance", "Our members meet on Fridays.", "Prices\nLog in"])
def test_an_ordinary_word_or_a_link_announces_no_wall(text):
    assert notice_in(None, text) not in ("login", "maintenance")


def declared(headers, body=b""):
    return declared_challenge(lambda name: headers.get(name, ""), body)


@pytest.mark.parametrize(
    "name, value, maker",
    [
        ("cf-mitigated", "challenge", "Cloudflare"),
        ("x-amzn-waf-action", " Captcha ", "AWS WAF"),
        ("x-vercel-mitigated", "challenge", "Vercel"),
    ],
)
def test_a_header_names_a_bot_walls_maker(name, value, maker):
    assert declared({name: value}).code is Code.CHALLENGE
    assert maker in declared({name: value}).message
    assert declared({name: "allow"}) is None


def test_anubis_is_known_by_its_script_and_an_article_about_it_is_not():
    assert "Anubis" in declared({}, b'<script type="application/json" id="anubis_challenge">').message
    assert declared({}, b'<code>&lt;script id="anubis_challenge"&gt;</code>') is None


@pytest.mark.parametrize(
    "title",
    ["Just a moment...", "Making sure you’re not a bot!", "Attention Required! | Cloudflare", "Are you a robot?"],
)
def test_a_short_page_with_a_challenges_title_is_a_bot_wall(title):
    assert titled_challenge(title, "Wait.").code is Code.CHALLENGE
    assert titled_challenge(title, "x" * 3000) is None


@pytest.mark.parametrize("title", [None, "Just a moment", "Are you a robot? A history of the captcha", "Access denied"])
def test_other_titles_are_not(title):
    assert titled_challenge(title, "Text") is None


def test_a_refusal_is_a_block_page_which_only_puts_a_page_in_doubt():
    assert titled_refusal("Access Denied", "No.").code is Code.BLOCK_PAGE
    assert titled_refusal("Access Denied", "x" * 1000) is None
    assert titled_refusal("Access denied: how to mend it", "Text") is None
    assert titled_refusal(None, "Text") is None


NO, YES = "Content-Signal: search=yes, ai-input=no", "Content-Signal: ai-input=yes, ai-train=no"


@pytest.mark.parametrize(
    "lines, refuses",
    [
        (["User-agent: *", NO], True),
        ([NO], True),
        (["user-agent: *", "CONTENT-SIGNAL: AI-INPUT = NO"], True),
        (["User-agent: SiteCrawler/1.0", "", "User-agent: other", NO], True),
        (["User-agent: *", YES, "User-agent: sitecrawler", NO], True),
        (["User-agent: *", NO, "Content-Signal: ai-train=no"], True),
        (["User-agent: *", NO, "User-agent: sitecrawler", YES], False),
        (["User-agent: *", "Allow: /", "User-agent: other", NO], False),
        (["User-agent: *", YES], False),
        (["User-agent: *", f"# {NO}"], False),
        ([], False),
    ],
)
def test_robots_txt_refuses_ai_input_by_our_group_or_else_that_for_all(lines, refuses):
    assert refuses_ai_input("\n".join(lines)) == refuses
