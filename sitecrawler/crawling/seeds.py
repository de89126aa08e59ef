"""What the start page sets going besides its links: the sitemaps, and the probe for a not-found page."""

import re
import secrets

from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler.crawling.conditional import ConditionalGet
from sitecrawler.crawling.frontier import Frontier
from sitecrawler.crawling.job import job_of
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.discovery.soft_errors import NotFoundPage, is_error_address
from sitecrawler.download.failures import NotFetched
from sitecrawler.download.requests import follow_redirects, make_request
from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.sitemaps import read_sitemap
from sitecrawler.middlewares.robots import RobotsMiddleware
from sitecrawler.model.records import FetchResult, PageVersion, QueuedRequest
from sitecrawler.parser_pool.messages import ParseResult
from sitecrawler.parser_pool.pool import ParserBroke
from sitecrawler.reconcile.graph import SITEMAP
from sitecrawler.reconcile.rotation import rotation
from sitecrawler.state.connection import now
from sitecrawler.state.run import LeaseResult


class Seeds:
    def __init__(self, crawler: Crawler, reader: ConditionalGet, frontier: Frontier) -> None:
        self._crawler = crawler
        self._job = job_of(crawler)
        self._reader = reader
        self._frontier = frontier

    async def probe(self, scope: Scope, start: ParseResult) -> NotFoundPage | None:
        """Asks for a page that cannot exist, to learn whether the site answers 200 for everything."""
        fetch, folder = self._crawler.engine.download_async, scope.path if scope.kind == "path" else ""
        url = f"{urls.origin(scope.root)}{folder}/nosuchpage{secrets.token_hex(6)}"
        try:
            response = await fetch(make_request(url, {}))
            # Any other redirect, such as to the start page, leads to a real page.
            response = await follow_redirects(
                fetch, response, {}, lambda to: scope.on_site(to) and is_error_address(to)
            )
            reading = await self._reader.read(response, scope, False) if response.status == 200 else None
        except (NotFetched, Unreadable):
            # Without the probe fewer pages count as gone, which is the safe side.
            return None
        if not reading or not reading.text or reading.snapshot.identity == start.snapshot.identity:
            return None
        page = NotFoundPage(url, reading.text)
        return None if page.matches(scope.root, start.text.removesuffix(start.footer)) else page

    async def find_sitemaps(self, scope: Scope, done: LeaseResult) -> None:
        robots = self._crawler.get_downloader_middleware(RobotsMiddleware)
        assert robots
        try:
            named = urls.resolve_all(f"{urls.origin(scope.root)}/", (await robots.rules(scope.root)).sitemaps)
        except NotFetched as error:
            named = []
            done.results[f"{SITEMAP}robots.txt"] = FetchResult(
                f"{urls.origin(scope.root)}/robots.txt", "failed", str(error)
            )
        self._queue(named, scope, done)
        usual = f"{urls.origin(scope.root)}/sitemap.xml"
        done.tasks.append(QueuedRequest(f"{SITEMAP}{urls.key(usual)}", usual, lane="sitemap", role="guess"))

    def rotate(self, links: list[str], scope: Scope, done: LeaseResult) -> None:
        """Queues the known pages of a site that is larger than a limit. `links` are the start page's."""
        job = self._job
        last = job.ledger.last_run()
        if last and (last.pages >= job.options.max_pages or any(cut.startswith("max_") for cut in last.cut_by)):
            tasks = rotation(job.ledger.entries(), links, scope, job.options, job.run.links, now(job.redis))
            if tasks:
                job.run.rotate()
                done.tasks += tasks

    async def read_sitemap(self, task: QueuedRequest, answer: Response | NotFetched, scope: Scope) -> LeaseResult:
        done, reading = LeaseResult(), ParseResult(PageVersion())
        try:
            if isinstance(answer, NotFetched):
                raise answer
            response = await follow_redirects(
                self._crawler.engine.download_async, answer, {"purpose": "sitemap"}, lambda to: _near(to, scope)
            )
            if response.status != 200:
                raise NotFetched(f"HTTP {response.status}")
            with self._job.interrupts.allowed():
                sitemap = await self._reader.extractor.pool.call(read_sitemap, response.body, response.url)
        except (NotFetched, Unreadable, ParserBroke) as error:
            # Most sites have nothing at the guessed address, which is no fault.
            is_absent = task.role == "guess" and re.match(r"HTTP [34]|robots|not a sitemap", str(error))
            done.results[task.key] = FetchResult(task.url, "sitemap" if is_absent else "failed", str(error))
            return done
        if sitemap.is_index:
            self._queue(sitemap.entries, scope, done)
        else:
            reading.set_links(sitemap.entries)
            self._job.run.keep_links(reading.snapshot.links, reading.packed_links)
            self._frontier.seed(sitemap.entries, scope, done)
        done.results[task.key] = FetchResult(task.url, "sitemap", links=reading.snapshot.links)
        if sitemap.entries and not any(_near(entry, scope) for entry in sitemap.entries):
            detail = f"it lists only other sites, such as {urls.origin(sitemap.entries[0])}"
            done.results[task.key] = FetchResult(task.url, "failed", detail)
        return done

    def _queue(self, sitemaps: list[str], scope: Scope, done: LeaseResult) -> None:
        for url in sitemaps:
            key = f"{SITEMAP}{urls.key(url)}"
            if _near(url, scope):
                done.tasks.append(QueuedRequest(key, url, lane="sitemap"))
            else:
                done.results[key] = FetchResult(url, "failed", "it is on another site")


def _near(url: str, scope: Scope) -> bool:
    """A site may keep its sitemaps on a subdomain, or on a host that the user named."""
    site = urls.site_of(url)
    return scope.on_site(url) or site.endswith(f".{scope.site}") or site in scope.pdf_hosts
