"""What a release stored must open, whole, in every later one. The files in saved/ are never written again."""

import base64
import json
from pathlib import Path

import pytest

from tests.stage.openai_standin import STORE
from tests.stage.website import page, pdf, redirect, with_etag

SAVED = Path(__file__).parent / "saved"
ROOT = "http://saved.test/"


def serve_saved_site(site, product):
    product.through(site)
    site[ROOT] = with_etag(page("home", "/a", "/copy", "/old", "/terms.pdf", "/gone"))
    site[ROOT + "a"] = site[ROOT + "copy"] = with_etag(page("Größe"))
    site[ROOT + "old"], site[ROOT + "terms.pdf"] = redirect("/a"), pdf("Refunds are paid within thirty days.")


@pytest.mark.parametrize("saved", sorted(SAVED.glob("format-*.json")), ids=lambda path: path.stem)
def test_a_saved_state_opens_whole(saved, site, product, openai, redis):
    state = json.loads(saved.read_bytes())
    for command, *arguments in state["redis"]:
        redis.execute_command(
            command, *(base64.b64decode(a["base64"]) if isinstance(a, dict) else a for a in arguments)
        )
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


def test_a_newer_format_is_refused_and_left_untouched(site, product, redis):
    redis.set("sitecrawler:format", 99)
    assert "Upgrade sitecrawler" in product.crawl(site.url, expect=1).output
    assert "99" in product.command("cleanup", "--older-than", "1d", expect=1)
    assert redis.keys() == ["sitecrawler:format"] and not site.log
