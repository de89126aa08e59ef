"""Follows a request's redirects, within its lease, so that they cost no part of a limit and keep their cookies."""

import time
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from sitecrawler.crawling.context import CrawlContext
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import lane_for
from sitecrawler.discovery.secrets import without_secrets
from sitecrawler.download.cookies import WITHHELD
from sitecrawler.download.failures import NotFetched, Skipped
from sitecrawler.download.requests import MAX_HOPS, header, make_request, redirect_target
from sitecrawler.model.reasons import REDIRECT_LOOP, Code, Reason
from sitecrawler.model.records import FetchResult, PageRecord, QueuedRequest, Verdict
from sitecrawler.state.run import LeaseResult

Download = Response | NotFetched
_MAY_WANT_COOKIE = (302, 303, 307, 400, 401, 403)


class RedirectedAway(Skipped):
    """The redirects lead out of scope, or to a page that another lease has. Each step has its result already."""


class RedirectChain:
    """`url` is the step that the chain has come to. Each step leaves its result in `done`."""

    def __init__(self, context: CrawlContext, task: QueuedRequest, known: PageRecord | None) -> None:
        self.done = LeaseResult()
        self._context = context
        self._task = task
        self.is_given = task.role == "start" or context.scope.is_listed(task.url)  # by the user
        self._leased = {task.key: known}  # each step's record in the ledger
        self.rewind()

    def rewind(self) -> None:
        task = self._task
        self.url = self._context.scope.respell(task.url) if task.role == "link" else task.url
        self._key, self._pinned = task.key, task.role != "link"

    @property
    def known(self) -> PageRecord | None:
        """The ledger's record for the current step."""
        return self._leased[self._key]

    @property
    def records(self) -> list[PageRecord]:
        """The ledger's records for all the steps. A file behind a temporary redirect is under the first."""
        return list(filter(None, self._leased.values()))

    def request(self, url: str | None = None, *, whole: bool = False) -> Request:
        conditional, is_start = self._context.conditional, self._task.role == "start"
        held = conditional.held(self.known, is_start)
        # A file behind a temporary redirect is stored under the URL that was asked for.
        if not held and (first := conditional.held(self._leased[self._task.key], is_start)):
            held = first if first.lane == "file" and first.validators and first.validators.etag else None
        is_recent = not whole and held and conditional.is_recent(self.known, held)
        meta = {"held": None if whole else held, "is_recent": bool(is_recent)}
        return make_request(url or self.url, {**meta, "purpose": "start" if self.is_given else "page"})

    async def fetch(self, request: Request) -> Download:
        try:
            return await self._context.fetch(request)
        except NotFetched as error:
            return error

    def result(self, verdict: Verdict, reason: Reason | None = None) -> FetchResult:
        """Records what was found at the current step."""
        result = FetchResult(self.url, verdict, reason, pinned=self._pinned, at=int(time.time()))
        result.remembered = self._task.role == "known" and self._key == self._task.key
        self.done.results[self._key] = result
        return result

    async def follow(self, answer: Download) -> Response:
        """The answer at the end of the redirects."""
        answer = await self._as_written(answer)
        for _ in range(MAX_HOPS + 1):
            answer = await self._with_all_cookies(answer)
            if isinstance(answer, NotFetched):
                raise answer
            if not (written := _next_step(answer)):
                return answer
            target = urls.resolve(written, written) or written
            if (key := urls.key(target)) != self._key:
                # The start URL may move the site, unless it is only the first of a list.
                scope = self._context.scope
                is_free = self._task.role == "start" and (not scope.listed or scope.on_site(target))
                refusal = None if is_free else scope.refusal(target)
                reason = self._note_redirect(answer.status, target, refusal)
                if key not in self._leased and (refusal or not self._claim(key, target)):
                    self.done.counts = False
                    raise RedirectedAway(reason)
            self._key, self.url, self._pinned = key, target, True
            answer = await self.fetch(self.request(written))
        raise NotFetched(REDIRECT_LOOP)

    async def _with_all_cookies(self, answer: Download) -> Download:
        """Asks again for a page that may have refused for want of a cookie that another page set."""
        if isinstance(answer, NotFetched) or answer.status not in _MAY_WANT_COOKIE or WITHHELD not in answer.flags:
            return answer
        request = self.request(answer.url)
        request.meta["all_cookies"] = True
        return await self.fetch(request)

    def _note_redirect(self, status: int, target: str, refusal: Reason | None) -> Reason:
        where = f"to {without_secrets(target)}" + (f" ({refusal})" if refusal else "")
        if status in (200, 301, 308):
            result = self.result("permanent_redirect", Reason(Code.PERMANENT_REDIRECT, f"redirects {where}"))
        else:
            result = self.result("temporary_redirect", Reason(Code.TEMPORARY_REDIRECT, f"redirects for now {where}"))
        result.target = target
        assert result.reason
        return result.reason

    async def _as_written(self, answer: Download) -> Download:
        """Falls back to a link's own scheme and host.

        A link is first tried with the site's own scheme and host, so that the stored URL does not depend on which
        spelling was met first.
        """
        if self._pinned or self.url == self._task.url or not _is_miss(answer):
            return answer
        second = await self.fetch(self.request(self._task.url))
        if _is_miss(second):
            return answer
        self.url, self._pinned = self._task.url, True
        return second

    def _claim(self, key: str, target: str) -> bool:
        """Takes the lease of a redirect's target, unless another request has it."""
        run = self._context.run
        if self._task.role == "start":
            claimed, known = True, run.ledger.record(key)
        else:
            claimed, known = run.claim(
                replace(self._task, key=key, url=target, lane=lane_for(target, self._context.scope))
            )
        if claimed:
            self._leased[key] = known
        return claimed


def _next_step(answer: Response) -> str | None:
    """Where a redirect leads, with its route. A document without scripts has no routes, so each leads to itself."""
    route = urls.route(answer.url)
    if target := redirect_target(answer):
        return target + (urls.route(urls.resolve(target, header(answer, "Location")) or "") or route)
    is_plain = route and answer.status == 200 and b"<script" not in answer.body.lower()
    return answer.url.partition("#")[0] if is_plain else None


def _is_miss(answer: Download) -> bool:
    if isinstance(answer, NotFetched):
        return answer.verdict == "failed"
    sends_home = answer.status >= 300 and (to := header(answer, "Location")) and urls.resolve(answer.url, to)
    return answer.status >= 400 or bool(sends_home and urls.split(sends_home)[2:] == ("/", ""))
