"""The spider: routes each leased request's answer to a visit, and the visit's results to the pipelines."""

from collections.abc import AsyncIterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from redis import RedisError
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider
from twisted.python.failure import Failure

from sitecrawler.config.chromium import HOW_TO_INSTALL, find_browser
from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.crawling.context import CrawlContext
from sitecrawler.crawling.job import Job
from sitecrawler.crawling.page import PageFetch, Visited
from sitecrawler.discovery import urls
from sitecrawler.download.failures import NotFetched
from sitecrawler.download.requests import make_request
from sitecrawler.errors import OptionError, SitecrawlerError
from sitecrawler.model.records import PageRecord, QueuedRequest
from sitecrawler.scheduler import SiteScheduler
from sitecrawler.system.interrupts import Aborted

if TYPE_CHECKING:
    from sitecrawler.focus.picker import Focus


def make_job(arguments: Mapping[str, Any], settings: BaseSettings, *, typed_by_user: bool) -> Job:
    """The job that a spider's arguments and Scrapy's settings describe. scrapyd's own begin with an underscore."""
    values = {name: value for name, value in arguments.items() if not name.startswith("_")}
    # scrapyd cannot pass on an argument called `name`.
    if "site_name" in values:
        values["name"] = values.pop("site_name")
    if limit := settings.get("DEPTH_LIMIT"):
        # For Scrapy, 0 means no limit.
        values = values if str(limit) == "0" else {"depth": limit, **values}
    return Job(Options.parse(values), Environment.read(settings), typed_by_user=typed_by_user)


class SiteSpider(CrawlSpider):
    """Links come from the parse that also gives the text, and reach Redis with it, so `rules` stays empty."""

    name = "site"
    job: Job
    _focus: "Focus | None" = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, job: Job | None = None, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler)
        spider.job = job or make_job(arguments, crawler.settings, typed_by_user=False).__enter__()
        if not job:
            crawler.signals.connect(spider._close_job, signals.engine_stopped)
        crawler.signals.connect(spider._stop, signals.spider_error)
        crawler.signals.connect(spider._stop, signals.item_error)
        options = spider.job.options
        for name in ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"):
            crawler.settings.set(name, options.concurrency, "cmdline")
        if options.render == "always" and not find_browser(spider.job.environment.browser):
            raise OptionError(f"render=always needs a browser: {HOW_TO_INSTALL}.")
        if options.focus and not spider.job.is_over:
            from sitecrawler.focus.picker import Focus

            spider._focus = Focus(spider.job, crawler.settings.getfloat("SITECRAWLER_BACKOFF"))
        return spider

    @cached_property
    def context(self) -> CrawlContext:
        return CrawlContext(self.crawler, self._focus)

    async def start(self) -> AsyncIterator[Request]:
        if not self.job.is_over:
            await self.context.reader.extractor.pool.warm_up()
            url = self.job.options.start_url
            # The dupefilter drops this in a run that is joined or resumed.
            yield make_request(url, {"task": QueuedRequest(urls.key(url), url, role="start")})

    def request_for(self, task: QueuedRequest, known: PageRecord | None) -> Request:
        """The first request of a lease."""
        if task.lane == "sitemap":
            request = make_request(task.url, {"purpose": "sitemap"})
        else:
            visit = PageFetch(self.context, task, known)
            request = visit.route.request()
            request.meta["visit"] = visit
        request.meta["task"] = task
        request.callback, request.errback = self.parse_answer, self.parse_failure
        return request

    async def parse_answer(self, response: Response) -> list[Visited]:
        return await self._finish(response.meta, response)

    async def parse_failure(self, failure: Any) -> list[Visited]:
        return await self._finish(failure.request.meta, failure.value)

    def rest(self) -> None:
        self.context.reader.extractor.pool.rest()

    async def closed(self, reason: str) -> None:
        await self.context.reader.extractor.close()
        if self._focus:
            self._focus.close()

    async def _finish(self, meta: dict[str, Any], answer: Response | Exception) -> list[Visited]:
        try:
            if not isinstance(answer, Response | NotFetched):
                raise answer
            if visit := meta.pop("visit", None):
                return [await visit.finish(answer)]
            return [Visited(await self.context.seeds.read_sitemap(meta["task"], answer, self.context.scope))]
        except Aborted:
            pass
        except (RedisError, SitecrawlerError) as error:
            self.job.stop(error)
        SiteScheduler.of(self.crawler).acknowledge(None)
        return []

    def _stop(self, failure: Failure) -> None:
        """Scrapy would log the error, lose the page and exit 0."""
        self.job.stop(failure.value or SitecrawlerError(str(failure)))

    def _close_job(self) -> None:
        self.job.__exit__(None, None, None)
