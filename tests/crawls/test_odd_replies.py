"""Replies that break the rules of HTTP, and queries in old encodings. The real Chromium says what is right."""

import gzip
from contextlib import suppress

import brotli

from tests.stage.http import Reply
from tests.stage.website import page, prose

OK = b"HTTP/1.1 200 OK\r\n"
HTML = b"Content-Type: text/html\r\nConnection: close\r\n"


def reply(fields, pack=bytes, status=OK, wire=lambda whole: [whole]):
    """`SIZE` in the fields stands for the body's length."""

    def make(name):
        body = pack(page(name).encode())
        return Reply(raw=wire(status + HTML + fields.replace(b"SIZE", b"%d" % len(body)) + b"\r\n\r\n" + body))

    return make


def chunked(body):
    return b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)


def twice(body):
    return brotli.compress(gzip.compress(body))


SHOWN = {
    "length-twice": reply(b"Content-Length: SIZE\r\ncontent-length: SIZE"),
    "length-listed": reply(b"Content-Length: SIZE, SIZE"),
    "length-no-number": reply(b"Content-Length: unknown"),
    "length-and-chunks": reply(b"Content-Length: 9\r\nTransfer-Encoding: chunked", chunked),
    "lengths-and-chunks": reply(b"Transfer-Encoding: chunked\r\nContent-Length: 9\r\nContent-Length: 8", chunked),
    "chunked-twice": reply(b"Transfer-Encoding: chunked\r\nTransfer-Encoding: Chunked", chunked),
    "identity": reply(b"Transfer-Encoding: identity\r\nContent-Length: SIZE\r\nContent-Encoding: UTF-8"),
    "names": reply("‘X-By’: shop\r\nX Y: 1\r\n: 2\r\nX-Control: a\x01b".encode()),
    "space": reply(b"Content-Encoding : gzip", gzip.compress),
    "no-colon": reply(b"No colon here\r\nContent-Length: SIZE"),
    "folded": reply(b"Content-Encoding:\r\n\tgzip", gzip.compress),
    "bare-newlines": reply(b"A: 1", wire=lambda whole: [whole.replace(b"\r\n", b"\n")]),
    "long": reply(b"X-Policy: " + b"a" * 200_000),
    "many": reply(b"\r\n".join(b"X-%d: 1" % n for n in range(5000))),
    "status": reply(b"A: 1", status=b"\r\nhttp/1.1  200\r\n"),
    "hints": reply(b"No colon", status=b"HTTP/1.1 103 Early Hints\r\nLink : </a>\r\n\r\n" + OK),
    "bytewise": reply(b"A : 1", wire=lambda whole: [whole[at : at + 1] for at in range(len(whole))]),
    "x-gzip": reply(b"Content-Encoding: x-gzip", gzip.compress),
    "stacked": reply(b"Content-Encoding: gzip, br", twice),
    "stacked-lines": reply(b"Content-Encoding: gzip\r\nContent-Encoding: br", twice),
    "after-gzip": reply(b"Content-Encoding: gzip", lambda body: gzip.compress(body) + b"<!-- cached -->"),
    "after-br": reply(b"Content-Encoding: br", lambda body: brotli.compress(body) + b"<!-- cached -->"),
}
REFUSED = {
    "two-lengths": (reply(b"Content-Length: SIZE\r\nContent-Length: 99999"), "two different lengths"),
    "too-long": (reply(b"X-Policy: " + b"a" * 600_000), "over 256 KB"),
    "nul": (reply(b"A: \0"), "not HTTP"),
    "not-gzip": (reply(b"Content-Encoding: gzip"), "damaged"),
}
# A browser shows what it has of these.
CUT_SHORT = {
    "short-length": (reply(b"Content-Length : 99999\r\nContent-Length: 99999"), "not completed"),
    "short-chunks": (
        reply(b"Content-Length: SIZE\r\nTransfer-Encoding: chunked", lambda body: chunked(body)[:-5]),
        "not completed",
    ),
    "short-stack": (reply(b"Content-Encoding: gzip, br", lambda body: twice(body)[:-9]), "cut short"),
}
# The encoding, a link, and what is asked for.
QUERIES = [
    ("windows-1252", "/é?town=Málaga €&x=%C3%A9#é", "/%C3%A9?town=M%E1laga%20%80&x=%C3%A9"),
    ("iso-8859-1", "/lacking?q=&#26481;", "/lacking?q=%26%2326481%3B"),
    ("shift_jis", "/jis?q=表示", "/jis?q=%95\\%8E%A6"),
    ("utf-16", "/wide?q=é", "/wide?q=%C3%A9"),
]


def serve(site):
    replies = SHOWN | {name: make for name, (make, _) in (REFUSED | CUT_SHORT).items()}
    for name, make in replies.items():
        site[f"/{name}"] = make(name)
    for encoding, link, target in QUERIES:
        markup = page(encoding).replace("</body>", f'<a id="go" href="{link}">On</a></body>')
        site[f"/{encoding}"] = Reply(markup.encode(encoding), type=f"text/html; charset={encoding}")
        site[target] = page(f"after {encoding}")
    site["/"] = page("home", *(f"/{name}" for name in [*replies, *(query[0] for query in QUERIES)]))


def test_a_crawl_reads_what_a_browser_does_and_nothing_that_is_cut_short(site, product):
    serve(site)
    result = product.crawl(site.url, expect=None)
    assert [name for name in SHOWN if prose(name) not in result.pages.get(f"{site.url}/{name}", "")] == []
    for name, (_, told) in (REFUSED | CUT_SHORT).items():
        assert f"{site.url}/{name}" not in result.pages and told in result.detail(f"{site.url}/{name}")
    assert {target for *_, target in QUERIES} <= result.paths(site)


def test_chromium_agrees(site, tab):
    from playwright.sync_api import Error

    serve(site)
    for encoding, _, target in QUERIES:
        tab.goto(f"{site.url}/{encoding}")
        assert tab.evaluate("go.pathname + go.search") == target
    shown = set()
    for name in SHOWN | REFUSED:
        with suppress(Error):
            tab.goto(f"{site.url}/{name}", timeout=5000)
            if prose(name) in tab.inner_text("body"):
                shown.add(name)
    assert shown == set(SHOWN)
