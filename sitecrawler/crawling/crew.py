"""The parts that all of one worker's visits share."""

from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from sitecrawler.crawling.frontier import Frontier
from sitecrawler.crawling.reader import Reader
from sitecrawler.crawling.seeding import Seeding
from sitecrawler.discovery.scope import Scope
from sitecrawler.job import job_of
from sitecrawler.state.records import Facts
from sitecrawler.state.scheduler import SiteScheduler

if TYPE_CHECKING:
    from sitecrawler.vectorstore.focus import Focus


class Crew:
    def __init__(self, crawler: Crawler, focus: "Focus | None") -> None:
        self.crawler = crawler
        self.job = job_of(crawler)
        self.focus = focus
        self.reader = Reader(crawler)
        self.frontier = Frontier(SiteScheduler.of(crawler).df, self.job.options)
        self.seeding = Seeding(crawler, self.reader, self.frontier)

    @cached_property
    def facts(self) -> Facts:
        """There is no request but the start page's until these are known."""
        return self.job.run.facts() or Facts(self.job.options.start_url)

    @cached_property
    def scope(self) -> Scope:
        return self.job.options.scope_at(self.facts.root)

    def share(self, facts: Facts) -> None:
        self.job.run.share(facts)
        self.facts = facts
