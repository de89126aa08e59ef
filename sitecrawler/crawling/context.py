"""The parts that all of one worker's visits share."""

from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from sitecrawler.crawling.conditional import ConditionalGet
from sitecrawler.crawling.frontier import Frontier
from sitecrawler.crawling.job import job_of
from sitecrawler.crawling.seeds import Seeds
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.records import SiteProfile
from sitecrawler.scheduler import SiteScheduler

if TYPE_CHECKING:
    from sitecrawler.focus.picker import Focus


class CrawlContext:
    def __init__(self, crawler: Crawler, focus: "Focus | None") -> None:
        self.crawler = crawler
        self.job = job_of(crawler)
        self.focus = focus
        self.reader = ConditionalGet(crawler)
        self.frontier = Frontier(SiteScheduler.of(crawler).df, self.job.options)
        self.seeds = Seeds(crawler, self.reader, self.frontier)

    @cached_property
    def facts(self) -> SiteProfile:
        """There is no request but the start page's until these are known."""
        return self.job.run.facts() or SiteProfile(self.job.options.start_url)

    @cached_property
    def scope(self) -> Scope:
        return self.job.options.scope_at(self.facts.root)

    def share(self, facts: SiteProfile) -> None:
        self.job.run.share(facts)
        self.facts = facts
