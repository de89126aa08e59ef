"""Whole crawls into the stand-in's store."""

import itertools
import time

import pytest
from redis import Redis

from tests.stage.http import Reply
from tests.stage.openai_standin import API_KEY, STORE, error
from tests.stage.quick_runs import pass_time
from tests.stage.website import page, pdf, prose, with_etag


def writes(openai):
    return [call for call in openai.log if call.method != "GET"]


def test_each_document_becomes_one_file_recorded_in_redis(site, sync, openai, redis):
    site["/"], site["/a"], site["/t.pdf"] = page("home", "/a", "/t.pdf"), page("a"), pdf("Terms.")
    redis.set(f"{site.url}/a", "another program's")
    began, result = int(time.time()), sync()
    openai.assert_holds(set(result.pages))
    for file_id, entry in openai.entries[STORE].items():
        url = redis.get(file_id)
        assert (
            openai.contents[file_id].decode().startswith(url) and result.pages[url] in openai.contents[file_id].decode()
        )
        assert {name: entry["attributes"][name] for name in ("url", "kind", "sha256")}.items() <= result.records[
            url
        ].items()
        assert began <= redis.zscore("vs_files", file_id) <= time.time()
        assert redis.get(url) == ("another program's" if url.endswith("/a") else file_id)
    assert redis.get(site.url) == redis.get(f"{site.url}/") and API_KEY not in result.output


@pytest.mark.parametrize(
    "key, store, named",
    [("sk-wrong", STORE, "OPENAI_API_KEY"), ("", STORE, "OPENAI_API_KEY"), (API_KEY, "vs_none", "vs_none")],
)
def test_the_key_and_the_store_are_checked_before_the_first_request(site, product, key, store, named):
    product.env["OPENAI_API_KEY"] = key
    assert named in product.crawl(site.url, expect=1, vector_store=store).output and not site.log


def test_an_unchanged_site_costs_nothing_and_a_304_still_leads_on(site, sync, openai, redis):
    site["/"], site["/hub"] = with_etag(page("home", "/hub")), with_etag(page("hub", "/child"))
    tokens = itertools.count()
    site["/child"] = lambda _: Reply(
        page("child", extra=f"<!-- {next(tokens)} -->"), headers={"ETag": f'"{next(tokens)}"'}
    )
    before = sync().pages
    redis.zadd("vs_files", dict.fromkeys(redis.zrange("vs_files", 0, -1), 1000))
    site.log.clear(), openai.log.clear()
    result = sync()
    assert result.pages == before and result.report["counts"]["unchanged"] == 3 and not writes(openai)
    assert sum("If-None-Match" in request.headers for request in site.log) == 3
    assert redis.zcount("vs_files", time.time() - 60, "+inf") == 3
    site.log.clear()
    sync(keep_links=True)
    assert not any("If-None-Match" in request.headers for request in site.log)


def test_a_changed_page_never_drops_out_a_gone_one_leaves_and_a_broken_one_stays(site, sync, openai, redis):
    site.hub(6)
    site["/p2"], site["/deep"] = page("p2", "/deep"), page("deep")
    urls, gone = set(sync().pages), f"{site.url}/p0"
    gone_file, broken_file = redis.get(gone), redis.get(f"{site.url}/p2")
    redis.zadd("vs_files", {broken_file: 1000})
    site["/"] = page("home", "/p1", "/p2", "/p3", "/p4")
    site["/p0"], site["/p1"], site["/p2"], openai.history = Reply(status=410), page("edited"), Reply(status=503), []
    result = sync()
    outcomes = [result.outcome(f"{site.url}/{path}")["outcome"] for path in ("p0", "p1", "p2", "p5", "deep")]
    assert outcomes == ["removed", "changed", "kept", "unchanged", "unchanged"]
    openai.assert_holds(urls - {gone})
    assert all(searchable >= urls - {gone} for searchable in openai.history)
    assert (redis.get(gone), redis.get(gone_file), redis.zscore("vs_files", gone_file)) == (None, None, None)
    assert redis.zscore("vs_files", broken_file) == 1000


def test_a_mass_disappearance_waits_for_force_and_a_dry_run_changes_nothing(site, sync, product, openai, redis):
    def state():
        read = {"string": redis.get, "set": redis.smembers, "hash": raw.hgetall}
        read["zset"] = lambda key: redis.zrange(key, 0, -1, withscores=True)
        files = {path: path.read_bytes() for path in product.data.glob("*.*") if path.is_file()}
        return files, {
            key: read[redis.type(key)](key) for key in redis.keys("*") if ":rate:" not in key and ":pace" not in key
        }

    paths, raw = site.hub(8), Redis.from_url(redis.url)
    before = sync().pages
    site.routes |= dict.fromkeys(paths[2:], Reply(status=404))
    result = sync(expect=1)
    assert result.pages == before and "force" in result.output
    site["/p0"], site["/new"], was = page("edited", "/new"), page("new"), state()
    openai.log.clear()
    output = sync(dry_run=True, force=True).output
    assert f"removed: {site.url}/p7" in output and "2 to upload, 7 to delete" in output
    assert state() == was and not writes(openai)
    openai.assert_holds(set(sync(force=True).pages))
    assert len(openai.files) == 4
    raw.close()


def test_lost_redis_is_rebuilt_from_the_store_with_the_texts_of_pages_that_are_down(site, sync, openai, redis):
    site.hub(5)
    foreign, before = openai.add_foreign_file(), sync().pages
    redis.flushall()
    site["/"], site["/p0"], site["/p1"] = page("home", "/p1", "/p2", "/p3"), Reply(status=404), Reply(status=500)
    openai.uploads = 0
    del before[f"{site.url}/p0"]
    assert sync().pages == before and openai.uploads == 0
    openai.assert_holds(set(before), foreign=1)
    assert foreign in openai.files and redis.zcard("vs_files") == 5


@pytest.mark.parametrize("verdict, reason", [("failed", "not supported"), ("in_progress", "sync_timeout")])
def test_the_old_version_stays_until_the_new_one_is_indexed(site, sync, product, openai, verdict, reason):
    site.hub(2)
    urls, url = set(sync().pages), f"{site.url}/p0"
    site["/p0"] = page("edited")
    openai.verdict = lambda text: verdict if prose("edited") in text else "completed"
    result = sync(expect=1, sync_timeout=0.3)
    assert url in result.output and reason in result.detail(url) and reason in product.command("why", url)
    openai.assert_holds(urls)
    assert prose("p0") in openai.searchable()[url][0]


def test_a_spent_quota_stops_at_once_and_the_dump_is_written(site, sync, openai):
    site.hub(60)
    openai.before = lambda r: error(429, "You exceeded your quota.", "insufficient_quota") if r.body else None
    result = sync(expect=1)
    assert len(result.pages) == 61 and "quota" in result.output and len(writes(openai)) <= 12


def test_killed_in_the_sync_the_same_command_finishes_it_without_crawling(site, product, sync, openai):
    site.hub(2)
    openai.after = lambda request: job.kill() if request.target.endswith("file_batches") else None
    job = product.start(site.url, vector_store=STORE)
    assert job.wait()[0] == -9
    openai.after = lambda request: None
    site.log.clear()
    openai.assert_holds(set(sync().pages))
    assert openai.uploads == 3 and not site.log and not product.servers()


def test_max_age_skips_the_crawl_only_for_the_same_content_and_store(site, sync, product, openai, redis):
    site.hub(2)
    sync()
    redis.zadd("vs_files", dict.fromkeys(redis.zrange("vs_files", 0, -1), 1000))
    product.dumps()[0].unlink()
    site.log.clear(), openai.log.clear()
    assert len(sync(max_age="1h").pages) == 3 and not site.log and len(openai.log) == 1
    assert redis.zcount("vs_files", time.time() - 60, "+inf") == 3
    sync(max_age="1h", depth=1)
    assert site.hits("/") == 1
    product.crawl(site.url, max_age="1h", depth=1, vector_store="Second store")
    assert site.hits("/") == 2 and [len(entries) for entries in openai.entries.values()] == [3, 3]


def test_one_file_for_the_whole_site(site, sync, product, openai, redis):
    site.hub(3)
    sync()
    sync(upload="site")
    openai.assert_holds({f"{site.url}/"})
    assert next(product.data.glob("*.txt")).read_text() in openai.contents[redis.get(site.url)].decode()


def test_cleanup_and_forget_remove_only_their_own(site, other, sync, product, openai, redis):
    site.hub(2), other.hub(0)
    foreign, old = openai.add_foreign_file(), f"{site.url}/p0"
    urls = set(sync().pages) | set(product.crawl(other.url, vector_store=STORE).pages)
    redis.zadd("vs_files", {redis.get(old): 1000, foreign: 1000})
    assert old in product.command("cleanup", "--older-than", "30d", "--dry-run")
    assert old in product.command("forget", site.url, "--dry-run")
    openai.assert_holds(urls, foreign=1)
    product.command("cleanup", "--older-than", "30d")
    openai.assert_holds(urls - {old}, foreign=1)
    assert any(old in dump.read_text() for dump in product.dumps()), "it was read a moment ago"
    pass_time(redis, 31 * 86400)
    redis.zadd("vs_files", {redis.get(f"{site.url}/p1"): 1000})
    product.command("cleanup", "--older-than", "30d")
    assert not any(f"{site.url}/p1" in dump.read_text() for dump in product.dumps())
    assert old in sync(max_age="1d").pages
    product.command("forget", site.url)
    openai.assert_holds({f"{other.url}/"}, foreign=1)
    port = site.url.rpartition(":")[2]
    assert not redis.keys(f"*[:_]{port}*") and not list(product.data.glob(f"*_{port}.*"))
    assert set(redis.zrange("vs_files", 0, -1)) == {foreign, redis.get(other.url)}
