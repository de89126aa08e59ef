"""One lease, from its first answer to its results."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING

from scrapy.http import Response

from sitecrawler.crawling.conditional import CopyUnusable
from sitecrawler.crawling.redirects import Download, RedirectChain
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.discovery.soft_errors import is_challenge, is_error_screen, is_login
from sitecrawler.download.failures import NotFetched, Skipped
from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.pdf import is_pdf
from sitecrawler.model.records import Kind, PageRecord, PageVersion, QueuedRequest, SiteProfile, Verdict
from sitecrawler.parser_pool.messages import ParseResult
from sitecrawler.state.run import LeaseResult

if TYPE_CHECKING:
    from sitecrawler.crawling.context import CrawlContext


@dataclass(slots=True)
class Visited:
    """The item that the spider yields. The record pipeline turns it into a Document, or drops it."""

    done: LeaseResult
    reading: ParseResult | None = None
    entry: PageRecord | None = None  # the page as this worker sees it, if it has text to offer


class PageFetch:
    def __init__(self, context: "CrawlContext", task: QueuedRequest, known: PageRecord | None) -> None:
        self.route = RedirectChain(context, task, known)
        self._context = context
        self._task = task
        self._is_start = task.role == "start"

    async def finish(self, answer: Download) -> Visited:
        try:
            response = await self.route.arrive(answer)
            return await self._read(response) if response else Visited(self.route.done)
        except NotFetched as error:
            self.route.done.counts = error.verdict != "barred"
            return self._fail(error.verdict, str(error))
        except Unreadable as error:
            return self._fail("unreadable", str(error))

    def _fail(self, verdict: Verdict, detail: str) -> Visited:
        result, known = self.route.result(verdict, detail), self.route.known
        # The pages behind one that is down are still there.
        if verdict == "failed" and known and known.snapshot and self._task.role in ("link", "known"):
            result.links = known.snapshot.links
            links = self._context.job.run.recall("", result.links)[1]
            self._follow(PageVersion(nofollow=known.snapshot.nofollow), links, self._context.scope)
        return Visited(self.route.done)

    async def _read(self, response: Response) -> Visited:
        context, route, status = self._context, self.route, response.status
        if status in (404, 410):
            return self._fail("gone", _status_line(status))
        if status not in (200, 203, 204) and not (status == 304 and response.meta.get("held")):
            return self._fail("failed", _status_line(status))
        scope = context.job.options.scope_at(route.url) if self._is_start else context.scope
        kind: Kind = response.meta["held"].kind if status == 304 else "pdf" if is_pdf(response.body) else "page"
        self._charge(kind, scope)
        try:
            reading = await context.reader.read(response, scope, self._is_start)
        except CopyUnusable:
            return await self.finish(await route.fetch(route.request(whole=True)))
        if not self._is_start and (not_found := context.facts.not_found) and not_found.matches(route.url, reading.text):
            # An application shows that page for any data that it cannot get.
            if reading.trouble:
                return self._fail("failed", f"the page needs {reading.trouble}")
            return self._fail("gone", "the site's not-found page")
        if doubt := self._doubt(reading, scope):
            return self._fail("failed", doubt)
        return await self._accept(reading, scope, fresh=status != 304)

    def _charge(self, kind: Kind, scope: Scope) -> None:
        if kind == "page" and not scope.on_site(self.route.url) and self._task.role != "recheck":
            raise Skipped("pdf_hosts: only PDFs are taken from this host")
        if kind != self._task.lane and not self._context.job.run.recharge(self._task.key, kind):
            raise Skipped(f"max_{kind}s")

    def _doubt(self, reading: ParseResult, scope: Scope) -> str:
        """Why this is not the page that was asked for, if it is not."""
        held = self.route.known and self.route.known.snapshot
        if is_challenge(reading.snapshot.title, reading.text):
            return f"a block page: {reading.snapshot.title}"
        is_listing = reading.links and not reading.text
        if reading.trouble and not is_listing and is_error_screen(reading.text, held.length if held else 0):
            return f"the page needs {reading.trouble}"
        if self._is_start and is_login(scope.start, scope.root, reading.text) and not self._context.job.options.force:
            login = scope.root.partition("?")[0]
            return f"it leads to a login page, {login}: see SITECRAWLER_HEADERS, or if it is none, run with force"
        if self._is_start and self._is_detour(scope):
            return f"it redirects for now to another site, {scope.root}: if the site has moved there, run with force"
        if self._is_start and not reading.text and len(reading.links) == 1 and not scope.on_site(reading.links[0]):
            return f"it has no text, and leads only to {reading.links[0]}: crawl that instead"
        return "" if reading.links else reading.error

    def _is_detour(self, scope: Scope) -> bool:
        """Whether a temporary redirect, as to a status page, would move a site that is already stored."""
        job, hops = self._context.job, self.route.done.results.values()
        if (
            job.options.force
            or scope.site == urls.site_of(scope.start)
            or all(hop.verdict != "diverted" for hop in hops)
        ):
            return False
        return job.ledger.notes().get("home", scope.site) != scope.site

    async def _accept(self, reading: ParseResult, scope: Scope, fresh: bool) -> Visited:
        context, route, snapshot = self._context, self.route, reading.snapshot
        # A scraper's links are followed even if another of its parts is wrong.
        result = route.result("failed" if reading.error else "read", reading.error)
        if context.focus and fresh and not reading.error:
            leads_on = context.frontier.leads_on(self._task)
            result.missed = await context.focus.apply(reading, route.url, scope if leads_on else None, route.known)
        result.snapshot = None if reading.error else snapshot
        result.links = "" if self._task.role == "recheck" else snapshot.links
        if self._is_start and (reading.text or reading.links or snapshot.infos):
            await self._open_site(reading, scope)
        self._follow(snapshot, reading.links, scope)
        if self._is_start and reading.links and context.frontier.leads_on(self._task):
            context.seeds.rotate([] if snapshot.nofollow else reading.links, scope, route.done)
        if reading.error or snapshot.noindex or not (reading.text or snapshot.infos):
            return Visited(route.done, reading)
        first_seen = (route.known and route.known.first_seen) or result.at
        entry = PageRecord(route.url, "added", snapshot=snapshot, depth=self._task.depth, first_seen=first_seen)
        return Visited(route.done, reading, entry)

    async def _open_site(self, reading: ParseResult, scope: Scope) -> None:
        context = self._context
        goes_on = context.frontier.leads_on(self._task)
        context.share(SiteProfile(self.route.url, await context.seeds.probe(scope, reading) if goes_on else None))
        if goes_on and context.job.options.uses_sitemaps:
            await context.seeds.find_sitemaps(scope, self.route.done)

    def _follow(self, page: PageVersion, links: list[str], scope: Scope) -> None:
        self._context.frontier.follow(self._task, self.route.url, page, links, scope, self.route.done)


def _status_line(status: int) -> str:
    return f"HTTP {status} {HTTPStatus(status).phrase}" if status in list(HTTPStatus) else f"HTTP {status}"
