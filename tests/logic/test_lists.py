"""Lists of pages: a user's file, sitemaps, feeds and Markdown."""

import gzip
import io

import pytest

from sitecrawler.cli.url_list import read_url_list
from sitecrawler.config.options import Options
from sitecrawler.errors import OptionError
from sitecrawler.extraction.plain_text import extract_text
from sitecrawler.extraction.sitemaps import is_sitemap, read_sitemap

A, B = "https://example.com/a?x=1,2", "https://example.com/über"


def read(data: bytes):
    file = io.BytesIO(data)
    file.name = "pages.txt"
    return read_url_list(file)


@pytest.mark.parametrize(
    "data",
    [
        f"{A}\n{B}".encode(),
        f"\ufeff# Policies\r\n{A}\r\n\r\n  {B}  # new\r\n".encode(),
        f"{A}\r{B}\r".encode("utf-16"),
        f'"{A}"\n“{B}”,\n,,\n'.encode(),
        f"{A}\tRefunds\n{B}\tAbout\n".encode(),
        f'Title,URL\n"Refunds, returns","{A}"\nNone yet,\nAbout,{B}\n'.encode(),
        f"sep=;\nAddress;Status\n{A};200\n{B};200\n".encode(),
        f'Page,URL\nIssue # 4,"{A}"\n# Old,https://example.com/c\n#1 seller,{B}\n'.encode(),
        f"url\n{A}\n{B}\n".encode(),
        f"{A}\n{B}\n".encode("cp1252"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(data):
    assert read(data) == [A, B]


@pytest.mark.parametrize(
    "data, message",
    [
        (b"# nothing\n", "lists no URL"),
        (b"PK\3\4\0\0", "is not text"),
        (b"https://example.com/a\n/b\n", "line 2: .*'/b'"),
        (b"https://example.com/a https://example.com/b", "line 1"),
        (b"https://example.com/a,https://example.com/b", "line 1"),
        (b"ftp://me:secret@example.com/a", "found 'ftp://example.com/a'"),
    ],
)
def test_what_is_no_list_is_named(data, message):
    with pytest.raises(OptionError, match=message):
        read(data)


def test_urls_as_text_keep_their_commas_and_must_be_of_the_site():
    assert Options.parse({"url": "example.com", "urls": f"{A},{B}"}).urls == (A, B)
    assert Options.parse({"url": "example.com", "urls": "a.example.com", "scope": "subdomains"}).urls
    with pytest.raises(OptionError, match=r"https://other\.org/b is of another site"):
        Options.parse({"url": "example.com", "urls": ["www.example.com/a", "other.org/b"]})
    with pytest.raises(OptionError, match=r"^Bad urls: a list may have 100,000 URLs"):
        Options.parse({"url": "example.com", "urls": [A] * 100_001})


RSS = """<?xml version="1.0"?><rss version="2.0"><channel><link>/home</link><atom:link href="/feed" rel="self"/>
<item><description><![CDATA[<html><link href="/style"><item>]]></description><link><![CDATA[/a]]></link></item>
<item><enclosure url="/b.mp3"/><guid isPermaLink="true">https://example.com/b?x=1&amp;copy=2</guid></item>
<item><guid isPermaLink="false">https://example.com/?p=3</guid></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><link href="/home"/><entry><link rel="replies" href="/c"/>
<link href='/a'/></entry><entry xml:lang="en"><link href="/b?x=1&copy=2" rel="alternate"/></entry></feed>"""
RDF = """<rdf:RDF xmlns:rdf="r"><channel><link>/home</link><items/></channel><item rdf:about="a"><link>/a</link></item>
<item><link> /b?x=1&amp;copy=2 </link></item></rdf:RDF>"""
PLAIN = "https://example.com/a\r\nhttps://example.com/b?x=1&copy=2"


@pytest.mark.parametrize("body", [RSS.encode(), ATOM.encode("utf-16"), gzip.compress(RDF.encode()), PLAIN.encode()])
def test_a_feed_lists_its_entries_and_nothing_else(body):
    assert is_sitemap(body)
    assert read_sitemap(body, "https://example.com/feed").entries == PLAIN.split()


@pytest.mark.parametrize(
    "body", [b"<!DOCTYPE html><p>An <rss> feed", b"# Feeds\n<rss >", b"https://example.com\nis our address", b""]
)
def test_a_page_about_feeds_is_no_feed(body):
    assert not is_sitemap(body)


def test_markdown_gives_its_title_and_its_links_but_not_those_in_code():
    text = b"""---\ntitle: x\n---\n# The *guide*\n\n[One](one.md "1"), [two][2], ![a picture](p.png), `[no](no.md)`
and https://example.com/bare.\n\n```\n[no](never.md)\n```\n\n# Second\n\n[2]: /two\n"""
    page = extract_text(text, "text/plain", "https://example.com/guide.md")
    assert (page.document.title, page.links) == ("The guide", ["one.md", "/two", "https://example.com/bare"])
    assert page.document.text == text.decode().strip()
    assert not extract_text(text, "text/plain", "https://example.com/notes.txt").links
