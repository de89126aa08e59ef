"""One sitemap's lease."""

from scrapy import Request
from scrapy.http import Response

from sitecrawler.crawling.context import CrawlContext
from sitecrawler.crawling.redirects import Download
from sitecrawler.crawling.seeds import is_near, queue_sitemaps
from sitecrawler.discovery import urls
from sitecrawler.download.failures import NotFetched
from sitecrawler.download.requests import follow_redirects, make_request
from sitecrawler.extraction.document import NotASitemap, Unreadable
from sitecrawler.extraction.sitemaps import Sitemap, read_sitemap
from sitecrawler.model.reasons import Code, Reason, http_error
from sitecrawler.model.records import FetchResult, PageVersion, QueuedRequest, Verdict
from sitecrawler.parser_pool.messages import ParseResult
from sitecrawler.state.run import LeaseResult

_META = {"purpose": "sitemap"}
# Most sites have nothing at the guessed address, which is no fault.
_ABSENT = (Code.NOT_FOUND, Code.CLIENT_ERROR, Code.FILE_TYPE, Code.ROBOTS_TXT, Code.ROBOTS_UNREADABLE, Code.IGNORED)


class SitemapFetch:
    def __init__(self, context: CrawlContext, task: QueuedRequest) -> None:
        self._context = context
        self._task = task
        self._done = LeaseResult()

    def first_request(self) -> Request:
        return make_request(self._task.url, _META)

    async def follow_redirects(self, answer: Download) -> Response:
        if isinstance(answer, NotFetched):
            raise answer
        return await follow_redirects(self._context.fetch, answer, _META, lambda to: is_near(to, self._context.scope))

    async def read(self, answer: Download) -> None:
        try:
            if isinstance(answer, NotFetched):
                raise answer
            if answer.status != 200:
                raise NotFetched(http_error(answer.status))
            self._queue(await self._context.extractor.call(read_sitemap, answer.body, answer.url))
        except NotFetched as error:
            self.fail("failed", error.reason)
        except Unreadable as error:
            self.fail(
                "failed", Reason(Code.FILE_TYPE if isinstance(error, NotASitemap) else Code.UNREADABLE, str(error))
            )

    def fail(self, verdict: Verdict, reason: Reason) -> None:
        is_absent = self._task.role == "guess" and reason.code in _ABSENT
        self._done.results[self._task.key] = FetchResult(self._task.url, "sitemap" if is_absent else "failed", reason)

    def end(self, cut_off: bool) -> LeaseResult | None:
        return self._done if self._task.key in self._done.results else None

    def _queue(self, sitemap: Sitemap) -> None:
        context, scope, listed = self._context, self._context.scope, ParseResult(PageVersion())
        if sitemap.is_index:
            queue_sitemaps(sitemap.entries, scope, self._done)
        else:
            listed.set_links(sitemap.entries)
            context.run.keep_links(listed.version.links, listed.packed_links)
            context.frontier.seed(sitemap.entries, scope, self._done)
        result = FetchResult(self._task.url, "sitemap", links=listed.version.links)
        if sitemap.entries and not any(is_near(entry, scope) for entry in sitemap.entries):
            message = f"it lists only other sites, such as {urls.origin(sitemap.entries[0])}"
            result = FetchResult(self._task.url, "failed", Reason(Code.OTHER_SITE, message))
        self._done.results[self._task.key] = result
