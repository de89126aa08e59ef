"""How the sync treats OpenAI's API: its limits, its lists and its oddities."""

import itertools
import json
import time

import pytest

from sitecrawler import StoreError
from sitecrawler.destinations.openai import sync as sync_module
from sitecrawler.destinations.openai.api import Api, base_url
from sitecrawler.state.clocks import MinuteLimit, holding
from tests.stage.http import Reply, json_reply
from tests.stage.openai_standin import STORE, error
from tests.stage.quick_runs import ROOT, quick_job, quick_run

PAGES = {f"p{n}": f"p{n}" for n in range(3)}
URLS = {ROOT, *(ROOT + path for path in PAGES)}


@pytest.fixture
def run(product, redis, here):
    here()
    return lambda pages=PAGES, **options: quick_run(quick_job(redis.url, product.data, **options), pages)


def test_a_large_store_is_listed_once_for_all_its_sites(run, openai, redis):
    for _ in range(1200):
        openai.add_foreign_file()
    run()
    openai.log.clear()
    assert run({f"p{n}": f"p{n}" for n in range(29)}, url="https://second.test/").uploaded == 30
    assert len(openai.log) < 50 and not openai.calls("GET", f"{STORE}/files")
    redis.flushall()
    run()
    openai.log.clear()
    assert run({f"p{n}": f"p{n}" for n in range(29)}, url="https://second.test/").uploaded == 0
    assert len(openai.log) < 5 and redis.zcard("vs_files") == 34


def test_batches_and_lists_stay_within_their_sizes(run, openai):
    pages = {f"p{n}": f"p{n}" for n in range(510)}
    assert run(pages).files == 511
    assert [len(json.loads(call.body)["files"]) for call in openai.calls("POST", "file_batches")] == [500, 11]
    assert run(pages).uploaded == 0


def test_the_rate_limit_is_shared_through_redis(redis):
    one, two = (MinuteLimit(redis, "limit", 10) for _ in range(2))
    assert (one.take(6), two.take(4)) == (0, 0)
    assert 50 < two.take(1) <= 62 and redis.zcard("limit") == 10


def test_retry_after_is_honoured(run, openai):
    refusals = iter([error(429, "Slow down.", "rate_limit_exceeded", **{"Retry-After": "1"})])
    openai.before = lambda request: next(refusals, None) if request.target.endswith("file_batches") else None
    assert not run().problems
    first, second = openai.calls("POST", "file_batches")
    assert second.at - first.at > 0.9


def test_an_upload_whose_answer_is_lost_leaves_no_orphan(run, openai):
    uploads = itertools.count(1)
    openai.after = lambda r: Reply(hang_up=True) if r.target == "/v1/files" and r.body and next(uploads) == 2 else None
    assert not run().problems and openai.uploads == 5
    openai.assert_holds(URLS)


def test_a_server_that_ignores_batches_gets_files_singly(run, openai):
    counts = dict.fromkeys(("total", "completed", "in_progress", "failed", "cancelled"), 0)
    hollow = json_reply({"id": "vsfb_0", "status": "completed", "file_counts": counts})
    openai.before = lambda request: hollow if request.target.endswith("file_batches") else None
    assert not run().problems
    openai.assert_holds(URLS)


def test_a_removed_file_that_is_still_listed_is_not_adopted(run, openai, redis):
    run()
    ghost = dict(openai.entries[STORE][redis.get(ROOT + "p0")])
    run(PAGES | {"p0": "edited"})
    openai.entries[STORE][ghost["id"]] = ghost
    assert run().uploaded == 1 and redis.get(ROOT + "p0") in openai.files


def test_an_expired_store_is_named(run, openai):
    expired = json_reply({"id": STORE, "status": "expired", "file_counts": {"total": 0}})
    openai.before = lambda request: expired
    with pytest.raises(StoreError, match="expired"):
        run()
    assert len(openai.log) == 1


def test_a_site_file_past_the_limit_is_refused_and_the_old_files_stay(run, openai, monkeypatch):
    run()
    monkeypatch.setattr(sync_module, "MAX_FILE_BYTES", 1000)
    assert "upload=page" in run(upload="site").problems[0].message
    openai.assert_holds(URLS)


def test_a_named_store_is_made_once_even_if_the_answer_is_lost(run, openai):
    openai.after = lambda r: Reply(hang_up=True) if r.target == "/v1/vector_stores" and r.body else None
    assert run(vector_store="Knowledge").vector_store == run(vector_store="Knowledge").vector_store
    assert len(openai.stores) == 2


def test_a_urls_key_names_the_latest_file_and_goes_only_with_it(run, openai, redis):
    run()
    second = run(vector_store="Second").vector_store
    latest = redis.get(ROOT + "p0")
    assert latest in openai.entries[second]
    run(PAGES | {"p0": 404})
    assert redis.get(ROOT + "p0") == latest
    run({"p1": "p1", "p2": "p2"}, vector_store="Second")
    assert redis.get(ROOT + "p0") is None and len(openai.files) == 6
    assert redis.zcount("vs_files", time.time() - 60, "+inf") == 6


def test_a_list_that_never_ends_is_given_up(run, openai):
    same = json_reply({"data": [{"id": "file-1", "filename": "a.md"}], "has_more": True})
    openai.before = lambda request: same if request.target.startswith("/v1/files?") else None
    assert "same page" in run().problems[0].message


def test_an_outage_is_ridden_out_for_sync_timeout_also_while_polling(run, openai):
    failures = itertools.count()
    openai.before = lambda r: error(502, "Down.") if "file_batches/" in r.target and next(failures) < 9 else None
    assert not run().problems and next(failures) > 9
    openai.before = lambda request: error(502, "Down.") if request.body else None
    assert "keeps failing" in run(PAGES | {"p0": "edited"}, sync_timeout=0.2).problems[0].message


def test_retry_after_on_a_503_holds_every_call(run, openai):
    refusals = iter([error(503, "Overloaded.", **{"Retry-After": "1"})])
    openai.before = lambda request: next(refusals, None) if request.target.endswith("file_batches") else None
    assert not run().problems
    first, *later = openai.log[openai.log.index(openai.calls("POST", "file_batches")[0]) :]
    assert later[0].at - first.at > 0.9


@pytest.mark.parametrize("ending", ["file_batches", f"{STORE}/files"])
def test_an_attach_whose_answer_is_lost_is_not_repeated(run, openai, ending):
    if ending != "file_batches":
        openai.before = lambda request: error(400, "No batches.") if request.target.endswith("file_batches") else None
    openai.after = lambda request: Reply(hang_up=True) if request.body and request.target.endswith(ending) else None
    assert not run().problems and len(openai.calls("POST", ending)) == (1 if ending == "file_batches" else 4)
    openai.assert_holds(URLS)


def test_twins_in_a_store_are_healed(run, openai, redis):
    run()
    twin, entries = redis.get(ROOT + "p0"), list(openai.entries[STORE].values())
    listing = json_reply({"data": [*entries, openai.entries[STORE][twin]], "has_more": False})
    openai.before = lambda request: listing if f"{STORE}/files?" in request.target else None
    assert run().uploaded == 1 and len(openai.calls("DELETE", f"{STORE}/files/{twin}")) == 2
    openai.assert_holds(URLS)


def test_the_word_expired_in_one_files_refusal_ends_nothing(run, openai):
    openai.before = lambda r: error(400, "The upload expired.") if b"shop.test/p0\n" in r.body else None
    assert list(run().upload_failures) == [ROOT + "p0"] and len(openai.searchable()) == 3


def test_a_stuck_files_last_error_is_shown(run, openai):
    def verdict(_):
        for entry in openai.entries[STORE].values():
            entry["last_error"] = {"code": "server_error", "message": "The embedder is away."}
        return "in_progress"

    openai.verdict = verdict
    assert "The embedder is away" in run(sync_timeout=0.2).problems[0].message


def test_a_key_without_access_to_files_is_refused_before_the_crawl_in_the_apis_words(run, openai):
    openai.before = lambda r: (
        error(401, "Missing scopes: api.files.read.") if r.target.startswith("/v1/files") else None
    )
    with pytest.raises(StoreError, match="Missing scopes"):
        run()


def test_an_empty_base_url_is_unset(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    assert base_url() == "https://api.openai.com/v1"


def test_a_socks_proxy_gets_a_message(here, monkeypatch):
    here()
    monkeypatch.setenv("all_proxy", "socks4://me:hunter2@127.0.0.1:1")
    with pytest.raises(StoreError, match="SOCKS") as raised:
        Api()
    assert "hunter2" not in str(raised.value)


def test_a_lock_outlives_its_lifetime_while_it_is_held(redis):
    with holding(redis, "lock", lambda: None, lifetime=1):
        time.sleep(1.5)
        assert redis.exists("lock")
    assert not redis.exists("lock")
