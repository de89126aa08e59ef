"""Crawlee's ParselCrawler, with in-memory storage and raw text. Arguments: the URL, and the dump to write."""

import asyncio
import json
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient


async def main(url: str, dump: str) -> None:
    pages = []
    concurrency = ConcurrencySettings(min_concurrency=16, desired_concurrency=16, max_concurrency=16)
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(), concurrency_settings=concurrency, configure_logging=False
    )

    @crawler.router.default_handler
    async def handle(context: ParselCrawlingContext) -> None:
        if "html" in context.http_response.headers.get("content-type", ""):
            pages.append((context.selector.xpath("string(/*)").get(), context.request.url))
            await context.enqueue_links(strategy="same-origin")

    await crawler.run([url])
    Path(dump).write_text(json.dumps(pages))


asyncio.run(main(*sys.argv[1:]))
