"""crawlberg, which is written in Rust and makes Markdown. Arguments: the URL, and the dump to write."""

import asyncio
import json
import sys
from pathlib import Path

from crawlberg import BrowserConfig, CrawlConfig, crawl, create_engine


async def main(url: str, dump: str) -> None:
    config = CrawlConfig(
        max_concurrent=16,
        max_depth=100,
        rate_limit_ms=0,
        stay_on_domain=True,
        download_documents=False,
        browser=BrowserConfig(mode="never"),
        ssrf_deny_private_explicit=False,
    )
    result = await crawl(create_engine(config), url)
    pages = [page for page in result.pages if page.status_code == 200 and "html" in page.content_type]
    Path(dump).write_text(json.dumps([(page.markdown.content, page.url) for page in pages]))


asyncio.run(main(*sys.argv[1:]))
