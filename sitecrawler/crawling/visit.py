"""One lease, from its first answer to its results."""

import time
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from sitecrawler.crawling.frontier import lane_for
from sitecrawler.crawling.reader import CopyUnusable
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.discovery.stand_ins import is_challenge
from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.pdf import is_pdf
from sitecrawler.middlewares.failures import NotFetched, Skipped
from sitecrawler.middlewares.requests import MAX_HOPS, make_request, redirect_target
from sitecrawler.parsing.orders import Reading
from sitecrawler.state.records import Entry, Facts, Kind, Result, Task, Verdict
from sitecrawler.state.run import Done

if TYPE_CHECKING:
    from sitecrawler.crawling.crew import Crew

Answer = Response | NotFetched


@dataclass(slots=True)
class Visited:
    """The item that the spider yields. The record pipeline turns it into a Document, or drops it."""

    done: Done
    reading: Reading | None = None
    entry: Entry | None = None  # the page as this worker sees it, if it has text to offer


class Visit:
    """Redirects are followed within the lease, so that they cost no part of a limit and keep their cookies."""

    def __init__(self, crew: "Crew", task: Task, known: Entry | None) -> None:
        self._crew = crew
        self._run = crew.job.run
        self._task = task
        self._is_start = task.role == "start"
        self._done = Done()
        self._key = task.key
        self._held = {task.key: known}
        self._url = task.url if task.role != "link" else crew.scope.respell(task.url)
        self._pinned = task.role != "link"

    def request(self, url: str | None = None, *, whole: bool = False) -> Request:
        held = None if whole else self._crew.reader.reusable(self._held[self._key], self._is_start)
        return make_request(url or self._url, {"held": held})

    async def finish(self, answer: Answer) -> Visited:
        try:
            response = await self._arrive(await self._as_written(answer))
            return await self._read(response) if response else Visited(self._done)
        except NotFetched as error:
            self._done.counts = error.verdict != "barred"
            return self.fail(error.verdict, str(error))
        except Unreadable as error:
            return self.fail("unreadable", str(error))

    def fail(self, verdict: Verdict, detail: str) -> Visited:
        result = self._result(verdict, detail)
        known = self._held[self._key]
        # The pages behind one that is down are still there.
        if verdict == "failed" and known and known.snapshot and not self._is_start and self._task.role != "recheck":
            result.links = known.snapshot.links
            self._follow("", self._run.recall("", result.links)[1], self._crew.scope)
        return Visited(self._done)

    async def _fetch(self, request: Request) -> Answer:
        try:
            return await self._crew.crawler.engine.download_async(request)
        except NotFetched as error:
            return error

    async def _as_written(self, answer: Answer) -> Answer:
        """A link is first tried under the site's own scheme and host, so that no order of answers decides which."""
        if self._url == self._task.url or not _is_failure(answer):
            return answer
        second = await self._fetch(self.request(self._task.url))
        if _is_failure(second):
            return answer
        self._url, self._pinned = self._task.url, True
        return second

    async def _arrive(self, answer: Answer) -> Response | None:
        """The answer at the end of the redirects. None if they lead out of scope or to another lease's page."""
        for _ in range(MAX_HOPS + 1):
            if isinstance(answer, NotFetched):
                raise answer
            if not (written := redirect_target(answer)):
                return answer
            target = urls.resolve(written, "") or written
            if (key := urls.key(target)) != self._key:
                result = self._result("moved" if answer.status in (301, 308) else "diverted", f"to {target}")
                result.target = target
                if key not in self._held and not self._claim(key, target, result):
                    self._done.counts = False
                    return None
            self._key, self._url, self._pinned = key, target, True
            answer = await self._fetch(self.request(written))
        raise NotFetched("a redirect loop")

    def _claim(self, key: str, target: str, redirect: Result) -> bool:
        if self._is_start:
            self._held[key] = self._crew.job.ledger.entry(key)
            return True
        scope = self._crew.scope
        if refusal := scope.refusal(target):
            redirect.detail += f" ({refusal})"
            return False
        claimed, known = self._run.claim(replace(self._task, key=key, url=target, lane=lane_for(target, scope)))
        if claimed:
            self._held[key] = known
        return claimed

    async def _read(self, response: Response) -> Visited:
        crew, status = self._crew, response.status
        if status in (404, 410):
            return self.fail("gone", _status_line(status))
        if status not in (200, 203, 204) and not (status == 304 and response.meta.get("held")):
            return self.fail("failed", _status_line(status))
        scope = crew.job.options.scope_at(self._url) if self._is_start else crew.scope
        self._charge(response.meta["held"].kind if status == 304 else "pdf" if is_pdf(response.body) else "page", scope)
        try:
            reading = await crew.reader.read(response, scope, self._is_start)
        except CopyUnusable:
            return await self.finish(await self._fetch(self.request(whole=True)))
        if is_challenge(reading.snapshot.title, reading.text):
            return self.fail("failed", "a block page: the site asks for proof that a person is reading")
        if not self._is_start and (not_found := crew.facts.not_found) and not_found.matches(self._url, reading.text):
            return self.fail("gone", "the site's not-found page")
        if reading.error and (self._is_start or not reading.links):
            return self.fail("failed", reading.error)
        return await self._accept(reading, scope, fresh=status != 304)

    def _charge(self, kind: Kind, scope: Scope) -> None:
        if kind == "page" and not scope.on_site(self._url) and self._task.role != "recheck":
            raise Skipped("pdf_hosts: only PDFs are taken from this host")
        if kind != self._task.lane and not self._run.recharge(self._task.key, kind):
            raise Skipped(f"max_{kind}s")

    async def _accept(self, reading: Reading, scope: Scope, fresh: bool) -> Visited:
        crew, snapshot, known = self._crew, reading.snapshot, self._held[self._key]
        result = self._result("failed", reading.error) if reading.error else self._result("read")
        if crew.focus and fresh and not reading.error:
            leads_on = crew.frontier.leads_on(self._task)
            result.missed = await crew.focus.apply(reading, self._url, scope if leads_on else None, known)
        result.snapshot = None if reading.error else snapshot
        result.links = "" if self._task.role == "recheck" else snapshot.links
        if self._is_start and (reading.text or reading.links or snapshot.infos):
            await self._open_site(reading, scope)
        self._follow(snapshot.skeleton, reading.links, scope)
        if reading.error or snapshot.noindex or not (reading.text or snapshot.infos):
            return Visited(self._done, reading)
        first_seen = (known and known.first_seen) or result.at
        return Visited(
            self._done, reading, Entry(self._url, "added", "", True, snapshot, self._task.depth, first_seen=first_seen)
        )

    async def _open_site(self, reading: Reading, scope: Scope) -> None:
        crew = self._crew
        goes_on = crew.frontier.leads_on(self._task)
        crew.share(Facts(self._url, await crew.seeding.probe(scope, reading) if goes_on else None))
        if goes_on and crew.job.options.uses_sitemaps:
            await crew.seeding.find_sitemaps(scope, self._done)

    def _follow(self, skeleton: str, links: list[str], scope: Scope) -> None:
        self._crew.frontier.follow(self._task, self._url, skeleton, links, scope, self._done)

    def _result(self, verdict: Verdict, detail: str = "") -> Result:
        result = Result(self._url, verdict, detail, pinned=self._pinned, at=int(time.time()))
        self._done.results[self._key] = result
        return result


def _is_failure(answer: Answer) -> bool:
    return answer.verdict == "failed" if isinstance(answer, NotFetched) else answer.status >= 400


def _status_line(status: int) -> str:
    return f"HTTP {status} {HTTPStatus(status).phrase}" if status in list(HTTPStatus) else f"HTTP {status}"
