"""Crawlee's PlaywrightCrawler.

Arguments: the URL, the dump to write, the browser's path, the pages at once, and the load state to wait for.
"""

import asyncio
import json
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import PlaywrightCrawler, PlaywrightCrawlingContext
from crawlee.storage_clients import MemoryStorageClient


async def main(url: str, dump: str, browser: str, at_once: str, state: str) -> None:
    pages, count = [], int(at_once)
    # The browser is to reach loopback and nothing else.
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    crawler = PlaywrightCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=count, desired_concurrency=count, max_concurrency=count
        ),
        browser_launch_options={"executable_path": browser, "chromium_sandbox": False, "args": flags},
        fingerprint_generator=None,
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def handle(context: PlaywrightCrawlingContext) -> None:
        await context.page.wait_for_load_state(state)
        pages.append((await context.page.inner_text("body"), context.request.url))
        await context.enqueue_links(strategy="same-origin")

    await crawler.run([url])
    Path(dump).write_text(json.dumps(pages))


asyncio.run(main(*sys.argv[1:]))
