"""A 304, a recent run and Redis itself are believed only while they can be."""

import pytest
from redis import Redis

from sitecrawler import StateError
from sitecrawler.destinations.openai.survey import SMALL_STORE
from tests.stage.openai_standin import STORE
from tests.stage.quick_runs import ROOT, quick_job, quick_run
from tests.stage.website import page, prose, with_etag


def test_neither_a_304_nor_max_age_stands_under_other_request_headers(site, product, redis):
    site["/"] = lambda request: with_etag(page(f"in {request.headers['Accept-Language']}"))(request)
    for language in ("en", "de"):
        product.settings["DEFAULT_REQUEST_HEADERS"] = {"Accept-Language": language}
        assert prose(f"in {language}") in product.crawl(site.url, max_age="1h").pages[f"{site.url}/"]
    assert "not crawled again" in product.crawl(site.url, max_age="1h").output


def test_after_a_restore_from_a_backup_a_large_store_has_one_text_a_page(product, openai, redis, here):
    def run(pages):
        return quick_run(quick_job(redis.url, product.data), pages)

    here()
    foreign = [openai.add_foreign_file() for _ in range(SMALL_STORE + 1)]
    run({"a": "first", "b": "b"})
    with Redis.from_url(redis.url) as raw:
        backup = {key: raw.dump(key) for key in raw.keys()}  # noqa: SIM118 - it is no dict
        run({"a": "second", "b": "b"})
        raw.flushall()
        for key, value in backup.items():
            raw.restore(key, 0, value)
    assert not run({"a": "third", "b": "b"}).problems
    openai.assert_holds({ROOT, f"{ROOT}a", f"{ROOT}b"}, foreign=len(foreign))
    assert prose("third") in openai.searchable()[f"{ROOT}a"][0]
    # An ordinary night does not list the store.
    openai.log.clear()
    run({"a": "third", "b": "b"})
    assert not openai.calls("GET", f"{STORE}/files")


def test_a_redis_that_can_evict_is_refused_with_the_setting_to_change(product, redis, here):
    def run():
        return quick_run(quick_job(redis.url, product.data, vector_store=None), {"a": "a"})

    here()
    redis.config_set("maxmemory", "100mb")
    for policy in ("allkeys-lru", "volatile-ttl"):
        redis.config_set("maxmemory-policy", policy)
        with pytest.raises(StateError, match=f"{policy}.*maxmemory-policy to noeviction"):
            run()
    assert not product.dumps()
    redis.config_set("maxmemory", 0)  # without a limit, no policy evicts
    assert run().complete
