"""Stock Scrapy. Arguments: the URL, the dump to write, and for the floor a file of the URLs to fetch and not parse.

Without that file it is a CrawlSpider with trafilatura.
"""

import json
import re
import sys
from pathlib import Path

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

url, dump, *known = sys.argv[1:]
pages = []


class Floor(Spider):
    name = "floor"

    def parse(self, response):
        pages.append(("", response.url))


class WithTrafilatura(CrawlSpider):
    name = "trafilatura"
    rules = (Rule(LinkExtractor(allow="^" + re.escape(url)), "parse_start_url", follow=True),)

    def parse_start_url(self, response):
        import trafilatura

        if b"html" in response.headers["Content-Type"]:
            pages.append((trafilatura.extract(response.text, output_format="markdown"), response.url))


settings = {
    "CONCURRENT_REQUESTS": 16,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "WARNING",
}
process = AsyncCrawlerProcess({**settings, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Floor if known else WithTrafilatura, start_urls=Path(known[0]).read_text().split() if known else [url])
process.start()
Path(dump).write_text(json.dumps(pages))
