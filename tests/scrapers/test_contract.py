import datetime

import pytest

from sitecrawler import OptionError
from sitecrawler.custom_scrapers.contract import run_scraper
from sitecrawler.custom_scrapers.registry import Scraper, load_registry
from tests.stage.website import page, prose, with_etag

ARTICLE = {"content": "Text"}


def scraped(answer, tags=None):
    def mine(html, url):
        return answer

    return run_scraper(Scraper(mine, ""), "", "https://a.test/", tags)


@pytest.mark.parametrize(
    "links, are_candidates",
    [
        ({"/a"}, False),
        (["/a"], False),
        ({"Read": "/a"}, True),
        ({"text": "Read", "url": "/a"}, True),
        ([{"text": "Read", "url": "/a"}], True),
    ],
)
def test_every_form_of_links(links, are_candidates):
    found = scraped(({}, links, []))
    assert (list(found.links), found.links_are_candidates, found.errors) == (["/a"], are_candidates, [])


@pytest.mark.parametrize(
    "answer, field",
    [
        (ARTICLE, "(article, links, infos)"),
        (("Text", [], []), "article must"),
        (({"content": ["Text"]}, [], []), "article.content"),
        (({**ARTICLE, "publish_date": "2024-13-01"}, [], []), "article.publish_date"),
        ((ARTICLE, "/a", []), "links must"),
        ((ARTICLE, [None], []), "each of links"),
        ((ARTICLE, [], [{"tag": "fees"}]), "each of infos"),
        ((ARTICLE, [], [{"tag": "news", "content": "x"}]), "'news'"),
    ],
)
def test_a_wrong_shape_names_the_scraper_and_the_field(answer, field):
    [error] = scraped(answer, ["fees"]).errors
    assert "mine" in error and field in error


def test_the_parts_are_independent():
    found = scraped(({**ARTICLE, "publish_date": datetime.date(2024, 5, 6), "author": ""}, {"/a"}, "wrong"))
    assert (found.document.publish_date, found.document.author, list(found.links)) == ("2024-05-06", None, ["/a"])


def test_the_most_specific_key_wins_and_the_users_map_comes_first(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "custom_scraper_map = {'WWW.Example.com:8080': min, '*.example.com': max,"
        "'*.eu.example.com': sum, '*.qq.com': abs}"
    )
    registry = load_registry(str(file))
    hosts = [
        "example.com",
        "www.example.com:81",
        "a.example.com",
        "a.eu.example.com",
        "mp.weixin.qq.com",
        "news.ycombinator.com",
    ]
    assert [registry.find(f"https://{host}/").name for host in hosts] == [
        "min",
        "min",
        "max",
        "sum",
        "abs",
        "hacker_news",
    ]
    assert registry.find("https://badexample.com/") is None


@pytest.mark.parametrize(
    "source, message",
    [("def (", "SyntaxError"), ("", "custom_scraper_map"), ("custom_scraper_map = {'a.test': 1}", "a.test")],
)
def test_a_bad_file_is_named(tmp_path, source, message):
    (file := tmp_path / "mine.py").write_text(source)
    with pytest.raises(OptionError, match=f"SITECRAWLER_SCRAPERS.*{message}"):
        load_registry(str(file))


SCRAPER = """
import os, time
from bs4 import BeautifulSoup
from words import PREFIX

async def mine(html, url):
    name = BeautifulSoup(html, "html.parser").title.string
    print("a stray print")
    if name == "home":
        return {}, {"/a", "/b", "/c", "/d", "/general", "http://away.test/"}, [{"tag": "size", "content": "five"}]
    {"raises": lambda: 1 / 0, "hangs": lambda: time.sleep(600), "crashes": lambda: os._exit(1)}.get(name, int)()
    return None if name == "general" else ({"title": name, "content": PREFIX + name, "screenshot": "/no/file"}, [], [])

custom_scraper_map = {"127.0.0.1": mine}
"""


def test_a_scraper_in_a_crawl(site, product, tmp_path):
    (tmp_path / "mine.py").write_text(SCRAPER), (tmp_path / "words.py").write_text("PREFIX = 'First '")
    product.env["SITECRAWLER_SCRAPERS"] = str(tmp_path / "mine.py")
    product.settings["SITECRAWLER_PARSE_TIMEOUT"] = 3
    site["/"] = page("home", "/menu")
    site.routes |= {f"/{name}": with_etag(page(name)) for name in [*"abcd", "general"]}
    first = product.crawl(site.url)
    assert first.paths(site) == {"/a", "/b", "/c", "/d", "/general"} and not site.hits("/menu")
    assert prose("general") in first.pages[f"{site.url}/general"]
    assert first.records[f"{site.url}/"]["infos"] == [{"tag": "size", "content": "five"}]
    record = first.records[f"{site.url}/a"]
    assert (record["author"], record["parser"], record["screenshot"]) == ("127.0.0.1", "mine", "/no/file")
    assert record["publish_date"] == record["fetched_at"][:10]
    (tmp_path / "words.py").write_text("PREFIX = 'Edited, '")
    site["/b"], site["/c"], site["/d"] = page("raises"), page("hangs"), page("crashes")
    second = product.crawl(site.url, expect=1)  # most of its pages fail
    assert second.pages == first.pages | {f"{site.url}/a": "Edited, a"}
    for path, reason in {"/b": "raised ZeroDivisionError", "/c": "did not finish", "/d": "crashed"}.items():
        assert second.detail(site.url + path).startswith(f"kept: the scraper mine {reason}")
    shown = product.command("parse", site.url)
    assert all(part in shown for part in ("mine", f"{site.url}/general", "size: five"))


def test_a_wrong_article_on_the_start_page_costs_that_page_alone(site, product, tmp_path):
    site.hub(1)
    (tmp_path / "mine.py").write_text(
        "def mine(html, url): return None if url.endswith('p0') else ({'publish_date': '3 May'}, ['/p0'], [])\n"
        "custom_scraper_map = {'127.0.0.1': mine}"
    )
    product.env["SITECRAWLER_SCRAPERS"] = str(tmp_path / "mine.py")
    result = product.crawl(site.url)
    assert result.paths(site) == {"/p0"} and "article.publish_date" in result.detail(f"{site.url}/")
