"""Opt-in, against any server of OpenAI's API. It makes a store, and removes it again.

LIVE_OPENAI_BASE_URL=https://api.openai.com/v1 LIVE_OPENAI_API_KEY=… make test ARGS=tests/store/test_live_server.py
"""

import os
import secrets
import time
from pathlib import Path

import pytest

from tests.stage.http import Reply

URL, KEY = os.environ.get("LIVE_OPENAI_BASE_URL"), os.environ.get("LIVE_OPENAI_API_KEY")
OLD = "A mechanic will ride out and mend the tyre within an hour, free of charge."
NEW = "Wheel the bike to any railway station, where a spare one waits in a locker."


@pytest.mark.skipif(not (URL and KEY), reason="set LIVE_OPENAI_BASE_URL and LIVE_OPENAI_API_KEY")
def test_a_page_is_found_by_a_paraphrase_and_its_edit_replaces_it(site, product):
    from openai import OpenAI

    def search():
        return product.command("search", "help with a flat wheel", "--vector-store", store, "--limit", "10")

    product.env |= {"OPENAI_BASE_URL": URL, "OPENAI_API_KEY": KEY}
    site.routes |= {f"/{path.name}": Reply(path.read_bytes()) for path in Path("examples/demo-site").iterdir()}
    site["/"] = site.routes["/index.html"]
    store = product.crawl(site.url, vector_store=f"sitecrawler test {secrets.token_hex(4)}").report["vector_store"]
    with OpenAI(base_url=URL, api_key=KEY) as client:
        try:
            found = search()
            assert found.splitlines()[0].endswith("/help.html") and OLD in found
            site["/help.html"] = site.routes["/help.html"].body.decode().replace(OLD, NEW)
            report = product.crawl(site.url, vector_store=store).report
            assert (report["files"], report["uploaded"], report["deleted"]) == (5, 1, 1)
            # Removal is eventually consistent.
            deadline = time.monotonic() + 60
            while OLD in (found := search()) and time.monotonic() < deadline:
                time.sleep(2)
            assert NEW in found and OLD not in found
            product.command("forget", site.url)
        finally:
            client.vector_stores.delete(store)
