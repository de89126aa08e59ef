"""The download handler, for http and https."""

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler.crawling.job import job_of
from sitecrawler.download.client import Client


class GuardedHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job = job = job_of(crawler)
        self._client = Client(job.options, job.trusted_url, crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))

    async def download_request(self, request: Request) -> Response:
        with self._job.interrupts.allowed():
            return await self._client.fetch(request)

    async def close(self) -> None:
        await self._client.close()
