"""The headers of a request: who is asking, the user's secrets, and the validators of the copy that is already held."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from sitecrawler.config.environment import Environment
from sitecrawler.crawling.job import job_of
from sitecrawler.discovery import urls
from sitecrawler.model.records import PageVersion


class HeadersMiddleware:
    def __init__(self, settings: BaseSettings, environment: Environment, start: str) -> None:
        self._usual = {**settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": settings["USER_AGENT"]}
        self._plain_is_allowed = start.startswith("http:")
        self._secrets = dict(environment.headers)
        # A host without a port also stands for the start URL's own port, and for no other.
        if for_start := self._secrets.get(urls.hostname(start).removeprefix("www.")):
            self._secrets.setdefault(urls.site_of(start), for_start)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = job_of(crawler)
        return cls(crawler.settings, job.environment, job.options.start_url)

    def process_request(self, request: Request) -> None:
        for name, value in self._usual.items():
            request.headers.setdefault(name, value)
        # Each redirect is a new request, so a secret is never carried to another host.
        if self._secrets and (self._plain_is_allowed or request.url.startswith("https:")):
            site, page = urls.site_of(request.url), request.meta.get("page")
            # A page's scripts may act as the user on its own host and that one's subdomains, and nowhere else.
            if not page or f".{site}".endswith(f".{urls.site_of(page)}"):
                request.headers.update(self._secrets.get(site, {}))
        held: PageVersion | None = request.meta.get("held")
        if held and held.etag:
            request.headers["If-None-Match"] = held.etag
        if held and held.modified:
            request.headers["If-Modified-Since"] = held.modified
