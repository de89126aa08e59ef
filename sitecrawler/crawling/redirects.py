"""The way from a lease's URL to its answer.

Redirects are followed within the lease, so that they cost no part of a limit and keep their cookies.
"""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import lane_for
from sitecrawler.download.failures import NotFetched
from sitecrawler.download.requests import MAX_HOPS, header, make_request, redirect_target
from sitecrawler.model.records import FetchResult, PageRecord, QueuedRequest, Verdict
from sitecrawler.state.run import LeaseResult

if TYPE_CHECKING:
    from sitecrawler.crawling.context import CrawlContext

Download = Response | NotFetched


class RedirectChain:
    def __init__(self, context: "CrawlContext", task: QueuedRequest, known: PageRecord | None) -> None:
        self.done = LeaseResult()
        self.url = task.url if task.role != "link" else context.scope.respell(task.url)
        self._context = context
        self._task = task
        self._key = task.key
        self._held = {task.key: known}
        self._pinned = task.role != "link"

    @property
    def known(self) -> PageRecord | None:
        """The ledger's line for where the route has come to."""
        return self._held[self._key]

    def request(self, url: str | None = None, *, whole: bool = False) -> Request:
        reader, is_start = self._context.reader, self._task.role == "start"
        held = reader.reusable(self.known, is_start)
        # A PDF behind a temporary redirect is stored under the URL that was asked for.
        if not held and (first := reader.reusable(self._held[self._task.key], is_start)):
            held = first if first.kind == "pdf" and first.etag else None
        return make_request(url or self.url, {"held": None if whole else held})

    async def fetch(self, request: Request) -> Download:
        try:
            return await self._context.crawler.engine.download_async(request)
        except NotFetched as error:
            return error

    def result(self, verdict: Verdict, detail: str = "") -> FetchResult:
        """Records what was found where the route has come to."""
        result = FetchResult(self.url, verdict, detail, pinned=self._pinned, at=int(time.time()))
        result.remembered = self._task.role == "known" and self._key == self._task.key
        self.done.results[self._key] = result
        return result

    async def arrive(self, answer: Download) -> Response | None:
        """The answer at the end of the redirects. None if they lead out of scope or to another lease's page."""
        answer = await self._as_written(answer)
        for _ in range(MAX_HOPS + 1):
            if isinstance(answer, NotFetched):
                raise answer
            if not (written := redirect_target(answer)):
                return answer
            target = urls.resolve(written, "") or written
            if (key := urls.key(target)) != self._key:
                result = self.result("moved" if answer.status in (301, 308) else "diverted", f"to {target}")
                result.target = target
                if key not in self._held and not self._claim(key, target, result):
                    self.done.counts = False
                    return None
            self._key, self.url, self._pinned = key, target, True
            answer = await self.fetch(self.request(written))
        raise NotFetched("a redirect loop")

    async def _as_written(self, answer: Download) -> Download:
        """A link is first tried under the site's own scheme and host, so that no order of answers decides which."""
        if self._pinned or self.url == self._task.url or not _is_miss(answer):
            return answer
        second = await self.fetch(self.request(self._task.url))
        if _is_miss(second):
            return answer
        self.url, self._pinned = self._task.url, True
        return second

    def _claim(self, key: str, target: str, redirect: FetchResult) -> bool:
        if self._task.role == "start":
            self._held[key] = self._context.job.ledger.entry(key)
            return True
        scope = self._context.scope
        if refusal := scope.refusal(target):
            redirect.detail += f" ({refusal})"
            return False
        claimed, known = self._context.job.run.claim(
            replace(self._task, key=key, url=target, lane=lane_for(target, scope))
        )
        if claimed:
            self._held[key] = known
        return claimed


def _is_miss(answer: Download) -> bool:
    if isinstance(answer, NotFetched):
        return answer.verdict == "failed"
    sends_home = answer.status >= 300 and (to := header(answer, "Location")) and urls.resolve(answer.url, to)
    return answer.status >= 400 or bool(sends_home and urls.split(sends_home)[2:] == ("/", ""))
