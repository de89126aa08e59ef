"""Crawl4AI without a browser, breadth first. Arguments: the URL, and the dump to write."""

import asyncio
import json
import sys
from pathlib import Path
from urllib.parse import urldefrag

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy


async def main(url: str, dump: str) -> None:
    pages, seen, room = [], {url}, asyncio.Semaphore(16)
    config = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False)

    # Its own deep crawl pauses between requests and has no setting for 16 at once, so this drives it instead.
    async def visit(address: str) -> None:
        async with room:
            result = await crawler.arun(address, config=config)
        if result.success:
            pages.append((str(result.markdown), address))
            for link in result.links["internal"]:
                target = urldefrag(link["href"]).url
                if target.startswith(url) and target.endswith(".html") and target not in seen:
                    seen.add(target)
                    tasks.create_task(visit(target))

    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler, asyncio.TaskGroup() as tasks:
        tasks.create_task(visit(url))
    Path(dump).write_text(json.dumps(pages))


asyncio.run(main(*sys.argv[1:]))
