"""What a release stored must open, whole, in every later one. The files in saved/ are never written again."""

import base64
import itertools
import json
import time
from contextlib import suppress
from pathlib import Path

import pytest
from redis import Redis
from redis.connection import AbstractConnection

from sitecrawler import StateError
from sitecrawler.state import migrations
from tests.stage.openai_standin import STORE
from tests.stage.website import page, pdf, redirect, with_etag

SAVED = Path(__file__).parent / "saved"
ROOT = "http://saved.test/"


def serve_saved_site(site, product):
    product.through(site)
    site[ROOT] = with_etag(page("home", "/a", "/copy", "/old", "/terms.pdf", "/gone"))
    site[ROOT + "a"] = site[ROOT + "copy"] = with_etag(page("Größe"))
    site[ROOT + "old"], site[ROOT + "terms.pdf"] = redirect("/a"), pdf("Refunds are paid within thirty days.")


def load(saved, redis):
    state = json.loads(saved.read_bytes())
    for command, *arguments in state["redis"]:
        redis.execute_command(
            command, *(base64.b64decode(a["base64"]) if isinstance(a, dict) else a for a in arguments)
        )
    return state


def contents(raw):
    read = {b"string": raw.get, b"set": raw.smembers, b"hash": raw.hgetall, b"zset": lambda key: raw.zrange(key, 0, -1)}
    return {key: read[raw.type(key)](key) for key in raw.keys("*")}


@pytest.mark.parametrize("saved", sorted(SAVED.glob("format-*.json")), ids=lambda path: path.stem)
def test_a_saved_state_opens_whole(saved, site, product, openai, redis):
    state = load(saved, redis)
    openai.files.update(state["files"]), openai.entries[STORE].update(state["entries"])
    openai.contents.update({file_id: text.encode() for file_id, text in state["contents"].items()})
    [status] = json.loads(product.command("status", "--json"))
    assert (status["site"], status["state"], status["pages"], status["files"]) == ("saved.test", "ok", 2, 3)
    assert redis.get(ROOT + "a") in product.command("why", ROOT + "a")
    # With the other pages down, their texts can come from the saved state alone.
    serve_saved_site(site, product)
    site.routes = {ROOT: site.routes[ROOT], ROOT + "robots.txt": ""}
    site.fallback.status = 500
    result = product.crawl(ROOT, allow_private=True, vector_store=STORE)
    assert [[text, url] for url, text in result.pages.items()] == state["dump"]
    assert openai.files == state["files"]
    redis.flushall()
    assert product.crawl(ROOT, allow_private=True, vector_store=STORE).pages == result.pages
    assert openai.files == state["files"]


def test_the_upgrade_alone_uploads_nothing(site, product, openai, redis):
    state = load(SAVED / "format-1.json", redis)
    openai.files.update(state["files"]), openai.entries[STORE].update(state["entries"])
    serve_saved_site(site, product)
    result = product.crawl(ROOT, allow_private=True, vector_store=STORE)
    assert [[text, url] for url, text in result.pages.items()] == state["dump"]
    assert result.report["counts"]["unchanged"] == 3 and {call.method for call in openai.log} == {"GET"}


def test_the_upgrade_does_not_take_every_page_to_be_in_a_whole_sites_file(redis):
    """The ledger may hold pages that were read with a login, for another store."""
    load(SAVED / "format-1.json", redis)
    journal = f"sitecrawler:site:saved.test:store:{STORE}:files"
    redis.delete(journal)
    whole = {"id": "file-000001", "key": "", "url": ROOT, "version": "68e75fdea7e5aa24", "state": "completed"}
    redis.hset(journal, whole["id"], json.dumps(whole))
    with Redis.from_url(redis.url) as raw:
        migrations.upgrade(raw)
    records = list(map(json.loads, redis.hvals("sitecrawler:site:saved.test:pages")))
    assert sum("stored" in record for record in records) == 3 and not any("stores" in record for record in records)


def test_a_migration_that_is_killed_at_any_command_is_finished_by_the_next(redis, monkeypatch):
    class Killed(BaseException):
        pass

    def send(*arguments, **named):
        if next(commands) == fatal:
            raise Killed
        return really_send(*arguments, **named)

    really_send, endings = AbstractConnection.send_packed_command, []
    with Redis.from_url(redis.url) as raw:
        for fatal in itertools.count():
            raw.flushall(), load(SAVED / "format-1.json", raw)
            commands = itertools.count()
            with monkeypatch.context() as patched, suppress(Killed), Redis.from_url(redis.url) as doomed:
                patched.setattr(AbstractConnection, "send_packed_command", send)
                migrations.upgrade(doomed)
            migrations.upgrade(raw)
            endings.append(contents(raw))
            if next(commands) <= fatal:
                break
    assert len(endings) > 15 and all(ending == endings[-1] for ending in endings)
    assert endings[-1][b"sitecrawler:format"] == b"3"


def test_no_migration_while_an_earlier_release_is_crawling(redis, monkeypatch):
    load(SAVED / "format-1.json", redis)
    redis.zadd("sitecrawler:site:saved.test:run:workers", {"old": time.time() + 60})
    monkeypatch.setattr(migrations, "_SILENCE", -1)
    with Redis.from_url(redis.url) as raw, pytest.raises(StateError, match="still crawling saved"):
        migrations.upgrade(raw)
    assert redis.get("sitecrawler:format") == "1"


def test_a_newer_format_is_refused_and_left_untouched(site, product, redis):
    redis.set("sitecrawler:format", 99)
    assert "Upgrade sitecrawler" in product.crawl(site.url, expect=1).output
    assert "99" in product.command("cleanup", "--older-than", "1d", expect=1)
    assert redis.keys() == ["sitecrawler:format"] and not site.log
