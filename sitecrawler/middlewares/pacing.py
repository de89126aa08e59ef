"""Politeness in time: the delay, Crawl-delay, Retry-After, backing off and trying again."""

import asyncio
import time
from email.utils import parsedate_to_datetime
from typing import NoReturn, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler.crawling.job import job_of
from sitecrawler.download.failures import Unreachable
from sitecrawler.download.requests import header
from sitecrawler.state.clocks import Pace
from sitecrawler.system.interrupts import Aborted

LONGEST_WAIT = 300
_TRIES = {408: 3, 429: 4, 500: 3, 502: 3, 503: 3, 504: 3, 522: 3, 524: 3}
_MOST_SLOWING = 0.5


def retry_after(value: str) -> float | None:
    """Seconds, from either form of the header."""
    if value.strip().isdecimal():
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None


class PacingMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = job_of(crawler)
        self._pace = Pace(self._job.redis, self._job.ledger.keys.pace)
        self._backoff = crawler.settings.getfloat("SITECRAWLER_BACKOFF")
        self._slowing = 0.0  # added to the delay after a 429, and worn off by successes
        self._clear_until = 0.0  # with no delay, Redis is asked about holds only this often
        self._held_until = 0.0
        self._refused_since: float | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("third_party"):
            return
        asked = request.meta.get("crawl_delay") or 0
        if asked > LONGEST_WAIT:
            self._give_up(f"its robots.txt has a Crawl-delay of {asked:.0f} s")
        delay = max(self._job.options.delay, asked) + self._slowing
        if not delay and time.monotonic() < self._clear_until:
            return
        # A hold that began during the wait voids the turn.
        while wait := self._pace.reserve(delay):
            await self._sleep(wait)
            if not self._pace.hold():
                break
        self._clear_until = time.monotonic() + 0.1

    async def process_response(self, request: Request, response: Response) -> Response:
        attempt = request.meta.get("attempt", 1)
        if response.status not in _TRIES or request.meta.get("purpose") == "asset":
            self._refused_since = None
            self._slowing = self._slowing * 0.95 if self._slowing > 0.01 else 0
            return response
        # The answer to a retry passes here twice: once for its own request, and once for the first.
        if response.request is not None:
            return response
        again = attempt < _TRIES[response.status]
        wait = self._backoff * 2 ** (attempt - 1)
        if response.status in (429, 503):
            self._hold(response, wait if again else 0)
        elif again:
            await self._sleep(wait)
        return await self._retry(request) if again else response

    async def process_exception(self, request: Request, exception: Exception) -> Response | None:
        attempt = request.meta.get("attempt", 1)
        if not isinstance(exception, Unreachable) or attempt >= exception.tries or request.method != "GET":
            return None
        await self._sleep(self._backoff * 2 ** (attempt - 1))
        return await self._retry(request)

    def _hold(self, response: Response, backoff: float) -> None:
        now, asked = time.monotonic(), retry_after(header(response, "Retry-After"))
        self._refused_since = self._refused_since or now
        if asked and asked > LONGEST_WAIT:
            self._give_up(f"it sent a Retry-After of {asked:.0f} s")
        if now - self._refused_since > LONGEST_WAIT:
            self._give_up(f"it kept answering HTTP {response.status}")
        if response.status == 429:
            backoff *= 2
            # Once for each wave of refusals.
            if now >= self._held_until:
                self._slowing = min(max(self._slowing * 2, self._backoff / 5), _MOST_SLOWING)
        self._held_until = now + self._pace.hold(backoff if asked is None else asked)
        self._clear_until = 0

    def _give_up(self, reason: str) -> NoReturn:
        self._job.cut(f"the site asks for waits of over 5 minutes: {reason}")
        raise Aborted

    async def _retry(self, request: Request) -> Response:
        again = request.replace(meta={**request.meta, "attempt": request.meta.get("attempt", 1) + 1})
        return await self._crawler.engine.download_async(again)

    async def _sleep(self, seconds: float) -> None:
        with self._job.interrupts.allowed():
            await asyncio.sleep(seconds)
