import json

import pytest

from sitecrawler.discovery import urls
from sitecrawler.extraction.html import extract_page
from sitecrawler.model.reasons import Code
from tests.stage.website import html, page, prose

APP = '<script src="/app.js"></script>'
ARTICLE = json.dumps({"@type": "Article", "articleBody": prose("body", 300)})


def read(markup, **options):
    return extract_page(markup.encode(), "text/html; charset=utf-8", "https://example.com/", **options)


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        (f"<div>Loading offices...</div>{APP}", Code.UNFINISHED),
        (f'<ul aria-busy="true"></ul>{APP}', Code.UNFINISHED),
        (f'<a href="#">Load more</a>{APP}', Code.MORE_ENTRIES),
        (f"<button>Show more results</button>{APP}", Code.MORE_ENTRIES),
        (f"<script>window.STATE = {json.dumps({'content': prose('body', 300)})}</script>", Code.UNFINISHED),
        (f'<script type="application/ld+json">{ARTICLE}</script>', Code.WITHHELD),
        (f'<p>{prose("body", 300)}</p><script type="application/ld+json">{ARTICLE}</script>{APP}', None),
        ("<div>Loading…</div>", None),
        ('<button onclick="more()">Load more</button>', Code.MORE_ENTRIES),
        (f'<div role="button"><i aria-busy="true"></i></div><div id="toc-container">Loading...</div>{APP}', None),
        (f"<button>Load 2 more images</button>{APP}", None),
        ('<div>Loading…</div><script src="/analytics.js"></script>', None),
        (f"<h2>Loading</h2><pre><span>Loading...</span></pre><p>It prints <code>Loading...</code></p>{APP}", None),
        (f'<div class="post-likes"><span>Loading...</span></div><div hidden>Loading…</div>{APP}', None),
        (
            f'<a href="/page/2">Load more</a><button>Show more</button><form><button>Load more</button></form>{APP}',
            None,
        ),
    ],
)
def test_signs_that_a_page_is_partial(extra, code):
    found = read(page("intro", extra=extra))
    assert (found.partial and found.partial.code) == code and prose("intro") in found.document.text


@pytest.mark.parametrize(
    ("code", "target"),
    [
        ("// English\nwindow.location.href = 'https://example.com/en/';", "https://example.com/en/"),
        ('setTimeout(function () { location.replace("/en/"); }, 3000);', "/en/"),
        ("if (innerWidth < 600) location = '/mobile'", None),
        ("function back() { location = '/list' }", None),
        ("setTimeout(() => location = '/logout', 900000)", None),
        ("location = '/' + navigator.language", None),
    ],
)
def test_only_a_plain_redirect_is_followed_without_the_browser(code, target):
    found = read(html(f"<p>Welcome to the shop.</p><script>{code}</script>"))
    assert found.leads_to == target and found.links == ([target] if target else [])


@pytest.mark.parametrize(
    ("code", "is_kept", "is_partial"),
    [
        ('function go() { location.href = "/map" }', True, False),
        ("if (top != self) top.location = self.location", True, False),
        ("if (innerWidth < 600) { location = '/mobile' }", True, True),
        ('var u = "/new"; window.location = u', False, False),
    ],
)
def test_a_short_page_is_dropped_only_if_it_sends_everyone_on(code, is_kept, is_partial):
    found = read(html(f"<p>We look forward to hearing from you.</p><script>{code}</script>"))
    assert (bool(found.document.text), bool(found.partial)) == (is_kept, is_partial)


def test_a_rendered_page_is_judged_by_what_was_served():
    markup = html(f'<p>{prose("tabs")}</p><a href="#!one">1</a><a href="/find?q=é">2</a>{APP}')
    served = markup.encode("cp1252"), "text/html; charset=windows-1252"
    assert read(markup, rendered=True, served=served).links == ["/find?q=%E9"]


def test_a_link_to_a_heading_is_not_another_route():
    links = '<div id="app"></div><h2 id="fees">Fees</h2><a href="#/a?id=fees">1</a><a href="#/b?id=7">2</a>'
    assert read(html(links + APP), rendered=True).links == ["#/a", "#/b?id=7"]
    assert read(html(links + '<script src="docsify.js"></script>'), rendered=True).links == ["#/a", "#/b"]


def test_routes_resolve_against_the_document():
    found = urls.resolve_all("https://example.com/app/?b=1&a=2#/x/y", ["#/z#part", "next", "#/", "/#top"])
    assert list(map(urls.key, found)) == [
        *("example.com/app/?a=2&b=1#/z", "example.com/app/next", "example.com/app/?a=2&b=1", "example.com/")
    ]


def test_the_sidebar_of_a_rendered_manual_is_a_menu():
    entries = '<ul><li><p><a href="#/a">Install</a></p><li><p><a href="#/b">Usage</a></p></ul>'
    sidebar = f'<aside class="sidebar"><h1><a href="/">Manual</a></h1><div class="sidebar-nav">{entries}</div></aside>'
    content = "<section><article><h1>Usage</h1><p>Run it twice.</p></article></section>"
    assert (
        read(html(f"<main>{sidebar}{content}</main>{APP}"), rendered=True).document.text == "# Usage\n\nRun it twice."
    )
