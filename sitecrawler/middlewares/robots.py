"""robots.txt, as RFC 9309 has it. Every request waits for its host's file, so none slips past while that loads."""

import asyncio
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.crawling.job import job_of
from sitecrawler.discovery import urls
from sitecrawler.discovery.directives import AGENT
from sitecrawler.discovery.robots_txt import read_robots
from sitecrawler.download.failures import BadRedirect, Disallowed, NotFetched
from sitecrawler.download.requests import follow_redirects, make_request
from sitecrawler.extraction.decoding import decode


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = job_of(crawler)
        self._obey = self._job.options.robots
        self._files: dict[str, Protego | NotFetched] = {}
        self._loading = asyncio.Lock()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not self._obey or request.meta.get("purpose") == "robots" or request.meta.get("third_party"):
            return
        rules = await self.rules(request.url)
        if not rules.can_fetch(request.url, AGENT):
            raise Disallowed("robots: robots.txt disallows it")
        request.meta["crawl_delay"] = rules.crawl_delay(AGENT)

    async def rules(self, url: str) -> Protego:
        origin = urls.origin(url)
        if origin not in self._files:
            async with self._loading:
                if origin not in self._files:
                    self._files[origin] = await self._load(origin)
        rules = self._files[origin]
        if isinstance(rules, NotFetched):
            raise type(rules)(str(rules))
        return rules

    async def _load(self, origin: str) -> Protego | NotFetched:
        fetch = self._crawler.engine.download_async
        try:
            response = await fetch(make_request(f"{origin}/robots.txt", {"purpose": "robots"}))
            response = await follow_redirects(fetch, response, {"purpose": "robots"}, lambda _: True)
        except BadRedirect:
            return read_robots("")
        except NotFetched as error:
            return error if error.verdict == "skipped" else NotFetched(f"{error} (asking for robots.txt)")
        # Not knowing the rules means staying out, but it is no evidence against any page.
        if response.status >= 500 or response.status == 429:
            return NotFetched(
                f"robots.txt answers HTTP {response.status}, which means stay out. "
                "If the site is yours, the robots option turns that off"
            )
        rules = decode(response.body, "text/plain")
        if not self._job.options.dry_run:
            # For `why`, which must answer without a request.
            self._job.ledger.note(**{f"robots:{urls.site_of(origin + '/')}": rules})
        return read_robots(rules)
