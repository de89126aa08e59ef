"""What comes out of a user's pipelines is what is stored."""

import hashlib
import json
import zlib

import pytest
from redis import Redis

from sitecrawler.config.environment import Environment
from sitecrawler.state.connection import connect
from tests.stage.http import Reply
from tests.stage.product import wait_for
from tests.stage.website import page, with_etag

SECRET = "<p>The key is SECRET.</p>"


def test_edits_and_drops_reach_the_dumps_the_store_the_feed_and_redis(site, product, openai, redis, tmp_path):
    site["/"], site["/a"] = page("home", "/a", "/private"), with_etag(page("a", extra=SECRET))
    site["/private"], site["/b"] = page("private", "/b"), page("b")
    # Neither a high number nor a low one for a built-in pipeline lets a page be recorded first.
    product.use("ITEM_PIPELINES", "DropPrivate")
    product.settings["ITEM_PIPELINES"] |= {
        "tests.stage.components.Redact": 9999,
        "sitecrawler.pipelines.RecordPipeline": 20,
    }
    result = product.finish(product.start(site.url, "-O", str(tmp_path / "feed.json"), vector_store="vs_standin"))
    assert result.paths(site) == {"/", "/a", "/b"} and result.report["complete"]
    assert (
        result.detail(f"{site.url}/private") == "skipped: dropped by tests.stage.components.DropPrivate: it is private"
    )
    edited = result.records[f"{site.url}/a"]
    assert "[redacted]" in edited["text"] and edited["sha256"] == hashlib.sha256(edited["text"].encode()).hexdigest()
    assert edited | {"screenshot": None} in json.loads((tmp_path / "feed.json").read_text())
    openai.assert_holds(set(result.pages))
    with Redis.from_url(redis.url) as raw:
        texts = [zlib.decompress(text) for text in raw.hvals(*raw.keys("*:texts"))]
    assert len(texts) == 3 and not any(b"SECRET" in text for text in [*texts, *openai.contents.values()])


def test_a_new_pipeline_reaches_every_stored_page_exactly_once(site, product, sync, openai):
    paths = site.hub(8)
    odd = ["/same", "/down", "/unlinked", "/private", "/private-down"]
    site["/"] = page("home", *paths, *odd)
    site.routes |= {path: with_etag(page(path, extra=SECRET)) for path in odd}
    sync()
    site["/"] = page("home", *paths, *set(odd) - {"/unlinked"})
    sync(max_age="1h")
    site["/down"] = site["/private-down"] = Reply(status=500)
    product.use("ITEM_PIPELINES", "Redact", "Sign")
    sync(max_age="1h")
    product.use("ITEM_PIPELINES", "Redact", "Sign", "DropPrivate")
    openai.uploads = 0
    for _ in range(2):
        result = sync()
        assert result.paths(site) == {"/", *paths, *odd[:3]} and openai.uploads == 0
        assert {(r["text"].count("Signed for"), r["title"].count("!")) for r in result.records.values()} == {(1, 1)}
    openai.assert_holds(set(result.pages))
    assert "SECRET" not in str(openai.searchable())


def test_pages_whose_removal_is_held_back_are_edited_too(site, product):
    paths = site.hub(4)
    site.routes |= {path: page(path, extra=SECRET) for path in paths}
    product.crawl(site.url)
    site.routes |= dict.fromkeys(paths, Reply(status=404))
    product.use("ITEM_PIPELINES", "Redact")
    pages = product.crawl(site.url, expect=1).pages
    assert len(pages) == 5 and "SECRET" not in str(pages)


def test_a_page_that_no_pipeline_changed_is_still_fetched_conditionally(site, product):
    site["/"], site["/a"] = page("home", "/a"), with_etag(page("a"))
    product.use("ITEM_PIPELINES", "Redact")
    assert product.crawl(site.url).pages == product.crawl(site.url).pages
    assert [request.headers["If-None-Match"] for request in site.log if request.target == "/a"] == [None, '"1"']


def test_copies_stay_duplicates_when_a_pipeline_adds_the_url_and_become_so_when_it_makes_them_equal(site, product):
    site["/"], site["/a"], site["/copy"] = page("home", "/a", "/copy", "/redacted"), *[page("a", extra=SECRET)] * 2
    site["/redacted"] = page("a", extra=SECRET.replace("SECRET", "[redacted]"))
    for pipeline, paths in (("Redact", {"/", "/a"}), ("Sign", {"/", "/a", "/redacted"})):
        product.use("ITEM_PIPELINES", pipeline)
        assert product.crawl(site.url).paths(site) == paths


@pytest.mark.parametrize(
    "fault, told",
    [("none", "returned None"), ("url", "changed the url"), ("number", "title"), ("surrogate", "which is not text")],
)
def test_an_item_that_cannot_be_stored_fails_the_run_under_the_pipelines_name(site, product, fault, told):
    site.hub(1)
    product.env["FAULT"] = fault
    product.use("ITEM_PIPELINES", "Redact", "Spoil")
    result = product.crawl(site.url, expect=1)
    assert "The pipeline tests.stage.components.Spoil" in result.output and told in result.output and not result.pages


@pytest.mark.parametrize("name", ["FailsToOpen", "FailsToClose"])
def test_a_pipelines_oserror_is_not_taken_for_the_disk(site, product, name):
    site.hub(1)
    product.use("ITEM_PIPELINES", name)
    code, output = product.start(site.url).wait()
    assert code == 1 and f"Error: The pipeline tests.stage.components.{name} raised" in output
    assert "Make room" not in output and name in product.command("status", expect=1)


def test_workers_pass_each_text_on_once_between_them(site, product, redis, tmp_path):
    paths = site.hub(24)
    site.routes |= {path: Reply(page(f"text {n % 3}"), delay=0.1) for n, path in enumerate(paths)}
    home = site.routes["/"]
    site["/"] = lambda _: wait_for(lambda: any(redis.zcard(key) == 2 for key in redis.keys("*:workers"))) or home
    jobs = [product.start(site.url, "-O", str(tmp_path / f"{n}.json"), concurrency=1) for n in range(2)]
    assert jobs[0].wait()[0] == 0 and len(product.finish(jobs[1]).pages) == 4
    assert sum(len(json.loads((tmp_path / f"{n}.json").read_text())) for n in range(2)) == 4
    assert site.hits("/robots.txt") == 2, "both workers fetched pages"


@pytest.mark.parametrize("own_server", [True, False])
def test_scrapy_redis_own_pipeline(site, product, request, own_server):

    site.hub(2)
    if own_server:
        request.getfixturevalue("redis")
    product.settings["ITEM_PIPELINES"] = {"scrapy_redis.pipelines.RedisPipeline": 300}
    code, output = product.start(site.url).wait()
    assert code == 0, output
    with connect(Environment.read(product.env)) as redis:
        urls = {json.loads(item)["url"] for item in redis.lrange("site:items", 0, -1)}
    assert urls == {site.url + path for path in ("/", "/p0", "/p1")}
