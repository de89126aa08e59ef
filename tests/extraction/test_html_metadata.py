"""What a page says of itself, and where it leads."""

import json

import pytest

from sitecrawler.extraction.html import extract_page


def extract(markup, **options):
    return extract_page(markup.encode(), "text/html", "https://example.com/", **options)


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_what_is_not_said_is_none_but_the_language_is_guessed():
    document = extract("<p>The mill opened on 3 May 1998 and has ground flour ever since.</p>").document
    assert (document.title, document.author, document.publish_date, document.language) == (None, None, None, "en")


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Stone ground flour</title>",
        "<title>Stone ground flour | Mill</title><h1>Mill</h1>",
        "<title>Buy the best flour online - Mill</title><h1>Stone ground\n flour</h1>",
        "<title>Stone ground flour</title><h1>1. Overview</h1><h1>2. Details</h1>",
        '<meta property="og:site_name" content="Mill"><title>Mill | Stone ground flour</title>',
        '<meta property="og:title" content="Stone ground flour">',
        "<svg><title>Logo</title></svg><h1>Stone ground flour</h1>",
        linked({"@type": "Article", "headline": "Stone ground flour"}),
    ],
)
def test_title(markup):
    assert extract(markup).document.title == "Stone ground flour"


@pytest.mark.parametrize(
    "markup",
    [
        '<meta name="Author" content="Ada Miller">',
        linked([{"@type": "NewsArticle", "author": [{"name": "Ada Miller"}]}]),
        linked({"@graph": [{"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Ada Miller"}]}),
        '<meta property="article:author" content="https://example.com/ada"><a rel="author" href="/a">Ada Miller</a>',
        "<h1>Flour</h1><p>By Ada Miller | Baking</p>",
    ],
)
def test_author(markup):
    assert extract(markup).document.author == "Ada Miller"


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="article:published_time" content="2024-03-19T23:00-08:00">',
        linked({"@type": "BlogPosting", "dateModified": "2025-01-01", "datePublished": "2024-03-19"}),
        '<time itemprop="datePublished" datetime="2024-03-19">Tuesday</time>',
        '<h1>Flour</h1><p>Posted <time datetime="2024-03-19T10:00Z">last week</time></p>',
        *(
            f"<h1>Flour</h1><p>{day}</p>"
            for day in ("Posted on March 19th, 2024", "19. März 2024", "19.03.2024", "3/19/2024", "2024年3月19日")
        ),
    ],
)
def test_date(markup):
    assert extract(markup).document.publish_date == "2024-03-19"


@pytest.mark.parametrize(
    "markup",
    [
        '<meta name="date" content="2024-02-31">',
        '<meta property="article:modified_time" content="2024-03-19">',
        "<h1>Flour</h1><p>03/04/2024</p>",
        "<h1>Flour</h1><p>The fair in the square opens its gates on March 19, 2024 at noon.</p>",
        "<h1>Flour</h1><footer>March 19, 2024</footer>",
    ],
)
def test_a_date_that_is_impossible_ambiguous_or_of_something_else_is_none(markup):
    assert extract(markup).document.publish_date is None


@pytest.mark.parametrize("markup", ['<html lang="pt-BR">', '<meta property="og:locale" content="pt_BR">'])
def test_language(markup):
    assert extract(markup).document.language == "pt-BR"


def test_links_are_raw_distinct_and_from_the_whole_page():
    page = extract(
        """<meta http-equiv="Refresh" content="0; URL='/moved'">
        <nav><a href="/a#top">A</a><a href=" /a ">A</a><a href="#top">Top</a><a name="x"></a></nav>
        <footer><a href="b?x=1&amp;y=2">B</a><a href="/#!/c">C</a><a href="#/d">D</a></footer>
        <map><area href="/area"></map><iframe src="/viewer.html?file=%2Ffees.pdf#page=2"></iframe>
        <embed src="/get?id=1"><object data="/e" type="application/pdf"></object>
        <embed src="/intro.swf"><object data="/logo" type="image/svg+xml"></object><img src="/photo.png">"""
    )
    assert page.links == [
        *("/a", "b?x=1&y=2", "/#!/c", "/moved", "/area"),
        *("/viewer.html?file=%2Ffees.pdf", "/fees.pdf", "/get?id=1", "/e", "/"),
    ]


def test_a_frameset_gives_its_frames():
    page = extract('<script></script><frameset><frame src="menu.html"><frame src="main.html"></frameset>')
    assert page.links == ["menu.html", "main.html"] and not page.needs_javascript


def test_anchors_are_given_on_request():
    markup = '<a href="/a"></a><a href="/a#x">Our\n flour</a><a href="/b"><img alt="Bread"></a>'
    assert extract(markup, anchors=True).anchors == {"/a": "Our flour", "/b": "Bread"}
    assert extract(markup).anchors == {}


def test_directions_for_crawlers():
    page = extract(
        '<base href="/v2/"><link rel="Canonical" href="flour"><meta name="ROBOTS" content="noindex">'
        '<meta name="SiteCrawler" content="nofollow"><meta name="otherbot" content="none">'
    )
    assert (page.base, page.canonical, page.robots) == ("/v2/", "flour", ["noindex", "nofollow"])
