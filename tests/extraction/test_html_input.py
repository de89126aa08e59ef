"""Pages as people and old servers save them, and bytes that are no page at all."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.document import PageInput
from sitecrawler.extraction.formats import find_format
from sitecrawler.extraction.html import extract_page

CLEAN = """<!doctype html>
<html><head><title>Café</title></head><body>
<nav><a href="/">Home</a></nav>
<main><h1>Café “Moulin”</h1>
<p>Crème brûlée
costs 5 €.</p>
<pre>
one

  two
</pre></main></body></html>"""
TEXT = "# Café “Moulin”\n\nCrème brûlée costs 5 €.\n\n```\none\n\n  two\n```"
QUICK = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def text_of(body, content_type="text/html"):
    return extract_page(body, content_type, "https://example.com/").document.text


@pytest.mark.parametrize(
    "body, content_type",
    [
        (CLEAN.encode(), ""),
        (CLEAN.encode(), "text/html; charset=nonsense"),
        (CLEAN.encode("utf-8-sig"), "text/html; charset=iso-8859-1"),
        (CLEAN.replace("\n", "\r\n").encode(), "text/html"),
        (CLEAN.encode("utf-16"), "text/html"),
        (CLEAN.encode("cp1252"), "text/html"),
        (CLEAN.encode("cp1252"), 'TEXT/HTML; Charset="ISO-8859-1"'),
        (re.sub(r"</?\w+|href", lambda name: name[0].upper(), CLEAN).encode(), "text/html"),
    ],
    ids=["undeclared", "unknown charset", "BOM", "CRLF", "UTF-16", "code page", "Latin-1 label", "upper case"],
)
def test_the_way_a_page_was_saved_does_not_change_its_text(body, content_type):
    assert text_of(body, content_type) == TEXT


@pytest.mark.parametrize(
    "declaration, content_type",
    [
        ('<meta charset="shift_jis">', "text/html"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', ""),
        ('<meta charset="utf-8">', "text/html; charset=shift_jis"),
    ],
)
def test_declared_encodings(declaration, content_type):
    markup = f"{declaration}<p>営業時間</p>"
    assert decode(markup.encode("shift_jis"), content_type) == markup


@pytest.mark.parametrize("content_type", ["application/xhtml+xml", "text/html"])
def test_self_closed_xhtml_tags_lose_no_text(content_type):
    body = b"""<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js" />
    </head><body><iframe src="a"/><textarea/><select/><video/><nav/><button/><p>One<br/>two</p></body></html>"""
    assert text_of(body, content_type) == "One  \ntwo"


def test_cdata_in_xhtml_is_text():
    assert text_of(b"<pre><![CDATA[a <b> c]]></pre>", "application/xhtml+xml") == "```\na <b> c\n```"


@pytest.mark.parametrize("content_type", ["text/plain", "Text/Markdown; charset=utf-8"])
def test_text_is_taken_as_it_stands(content_type):
    body = b"\xef\xbb\xbf\r\n  a <b>\r\n\r\n  c\r\n"
    document = find_format(body, content_type).extract(PageInput(body, content_type, "")).document
    assert (document.text, document.parser) == ("  a <b>\n\n  c", "text")


TAGS = (
    "a area aside base blockquote body br button caption code dd dialog div dl embed footer form frame frameset h1 h2 "
    "header iframe img li main math meta nav noscript p pre script select span sup svg table tbody td template "
    "textarea th time title tr ul xmp input label ruby rt slot i del figure"
)
ATTRIBUTES = [
    *("", "", "/", "href", "href=#", "href=//[", "src=?file=pdf", "class", "class=footer", "class=sidebar", "id=root"),
    *("role=main", "rowspan=0", "colspan=3", "colspan=²", "shadowrootmode=open", "readonly", "class=cookie-bar"),
    *("name=date content=2024-13-45", "http-equiv=refresh content=;", "class=sr-only", "rel=author"),
    *("role=tab aria-controls=root", "role=tabpanel", "role=table", "role=row", "role=cell", "role=checkbox"),
    *("type=radio id=root", "for=root", "type=checkbox checked", "class=line", "class=code", "class=ln", "srcdoc=a"),
    *("class=line-through", "style=white-space:pre", "class=note", "class=logo", "class=tabs", "class=fa-times"),
]
PIECES = st.one_of(
    st.builds("<{} {}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)),
    st.builds("</{}>".format, st.sampled_from(TAGS.split())),
    st.sampled_from(["We use cookies. " * 50, "".join(f"<div class=c{n}>x</div>" for n in range(30)), "<![CDATA["]),
    st.text(max_size=5),
)
KEYS = st.sampled_from(["@graph", "@id", "@type", "author", "name", "headline", "datePublished", "mainEntity"])
JSON = st.recursive(
    st.sampled_from([None, 1, True, "", "Article", "\ud800"]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=4),
    max_leaves=8,
)
CONTENT_TYPES = st.sampled_from(["", "text/html", "application/xhtml+xml", "text/plain", "text/html; charset=utf-16"])


def assert_storable_and_stable(body, content_type, keep_links=False):
    first, second = (
        extract_page(body, content_type, "https://example.com/", keep_links=keep_links, footer=True, anchors=True)
        for _ in range(2)
    )
    assert first == second
    stored = f"{first.document.text}{first.document.title}{first.document.author}{first.footer}{''.join(first.links)}"
    assert stored.encode(errors="replace").decode() == stored


@QUICK
@given(st.binary(), CONTENT_TYPES)
def test_no_bytes_raise(body, content_type):
    assert_storable_and_stable(body, content_type)


@QUICK
@given(st.lists(PIECES, min_size=5, max_size=30).map("".join), st.booleans())
def test_no_tag_soup_raises(markup, keep_links):
    assert_storable_and_stable(markup.encode(), "text/html", keep_links)


@QUICK
@given(st.dictionaries(KEYS, JSON, max_size=3))
def test_no_linked_data_raises(data):
    markup = f'<script type="application/ld+json">{json.dumps({"@type": "Article", **data})}</script>'
    assert_storable_and_stable(markup.encode(), "text/html")
