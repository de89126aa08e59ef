import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitecrawler import OptionError, company_name
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope

BASE = "https://example.com/docs/guide?x=1"
PIECES = [
    *"/ // . .. ? & = # % %2e %2F %41 %zz : @ \\ ; [ ] - a B é 例 www. :80 :443 .pdf".split(),
    *["http://", "https://example.com", "utm_source=x", ";jsessionid=1", " ", "\t", "\n", "\0", "\ud800"],
]
links = st.one_of(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.text(max_size=20))
segments = st.lists(st.sampled_from(["docs", "docs-old", "a", "B"]), max_size=3).map(
    lambda parts: "/" + "/".join(parts)
)


@pytest.mark.parametrize(
    "link, url",
    [
        ("intro#top", "https://example.com/docs/intro"),
        (" \n../a\tb ", "https://example.com/ab"),
        ("\\\\other.test\\x", "https://other.test/x"),
        ("HTTP://Bücher.test:80/Ä b", "http://xn--bcher-kva.test/%C3%84%20b"),
        ("?utm_source=a&page=2&PHPSESSID=1f", "https://example.com/docs/guide?page=2"),
        ("/a;jsessionid=1F?sid=7&sessionid=KEY12", "https://example.com/a?sid=7&sessionid=KEY12"),
        ("/a?sid=0123456789abcdef0123456789abcdef&sessionid=abc123", "https://example.com/a"),
        ("/a%2fb?q=a+b%20c&flag", "https://example.com/a%2fb?q=a+b%20c&flag"),
        ("https://user:secret@example.com/", "https://example.com/"),
        *[(link, None) for link in ("mailto:a@example.com", "javascript:go()", "file:///a", "http://[", "http://a b/")],
    ],
)
def test_links_resolve_as_in_a_browser(link, url):
    assert urls.resolve(BASE, link) == url


def test_what_makes_two_spellings_one_page():
    same = ["http://www.example.com/%7Ea?b=1&a=%c3%a9", "https://example.com/~a?a=%C3%A9&b=1"]
    different = ["/a", "/A", "/a/", "/a?x=1&x=2", "/a?x=2&x=1", "/a%2Fb", "/a/b", ":8443/a"]
    assert len(set(map(urls.key, same))) == 1
    assert len({urls.key(f"https://example.com{end}") for end in different}) == len(different)


@settings(max_examples=1500)
@given(links)
def test_normalising_never_raises_and_is_idempotent(link):
    url = urls.resolve(BASE, link)
    assert urls.resolve_all(BASE, [link]) == ([url] if url else [])
    if url:
        assert urls.resolve("http://elsewhere.test/", url) == url
        assert url.isascii() and "#" not in url.removesuffix(urls.route(url))
        assert urls.key(f"{urls.origin(url)}/{urls.key(url).partition('/')[2]}") == urls.key(url)
    if typed := urls.from_typed(link):
        assert urls.from_typed(typed) == typed


@settings(max_examples=500)
@given(links, st.sampled_from(["host", "path", "subdomains"]))
def test_scope_admits_no_other_domain(link, kind):
    url = urls.resolve(BASE, link)
    if url and Scope(BASE, BASE, kind).refusal(url) is None:
        host = urls.hostname(url).removesuffix(".")
        assert host in ("example.com", "www.example.com") or (kind == "subdomains" and host.endswith(".example.com"))


@given(segments, segments)
def test_path_scope_is_a_prefix_of_whole_segments(start, path):
    scope = Scope(f"https://example.com{start}", f"https://example.com{start}", "path")
    wanted, given = (list(filter(None, text.split("/"))) for text in (start, path))
    assert (scope.refusal(f"http://www.example.com{path}") is None) == (given[: len(wanted)] == wanted)


def test_globs_and_hosts():
    scope = Scope(
        BASE, BASE, "subdomains", include=("/docs/*", "/café*"), exclude=("*?print=1",), pdf_hosts=("cdn.test",)
    )
    assert [scope.refusal(urls.resolve(BASE, link)) for link in ("/docs/a", "/café", "//eu.example.com/docs/a")] == [
        None
    ] * 3
    assert scope.refusal("https://cdn.test/docs/a.pdf") is None
    assert scope.refusal("https://example.com/docs/a?print=1").code.family == "exclude"
    assert scope.refusal("https://example.com/blog").code.family == "include"
    assert scope.refusal("https://badexample.com/docs/a").code.family == "scope"
    assert scope.refusal("https://example.com:8443/docs/a").code.family == "scope"


@pytest.mark.parametrize(
    "url",
    [
        "www.example.com",
        "https://app.example.com/x",
        "example.co.uk",
        "EXAMPLE.com.au",
        "example.github.io",
        "a.example.test",
    ],
)
def test_company_name(url):
    assert company_name(url) == "example"


def test_company_name_of_what_is_no_domain():
    assert company_name("http://127.0.0.1:8000") == "127.0.0.1"
    with pytest.raises(OptionError):
        company_name("not a domain")


def test_a_glob_with_many_stars_does_not_backtrack_for_ever():
    assert Scope(BASE, BASE, exclude=("*-*-*-*-*-*-*.html",)).refusal("https://example.com/" + "a-" * 900) is None


def test_pages_named_like_files_and_a_sections_pdfs():
    scope = Scope(BASE, BASE, "path", pdf_hosts=("example.com",))
    assert scope.refusal("https://example.com/uploads/a.pdf") is None and scope.refusal("https://example.com/uploads/")
    assert [
        bool(Scope(BASE, BASE).refusal(f"https://example.com/{path}"))
        for path in ("wiki/Node.js", "Array.map", "app.js")
    ] == [False, False, True]
