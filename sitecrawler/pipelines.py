"""Scrapy's adapters, in order: dedupe, record, dump, and the vector store with `vs_files`.

The first two see every item. The last two act when the run ends, on the ledger, because only that holds the pages of
all workers and of a resumed run. A pipeline of your own, numbered above these, gets each new text as a `Document`.
"""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from sitecrawler.crawling.job import job_of
from sitecrawler.crawling.page import Visited
from sitecrawler.destinations.dumps import write_dumps
from sitecrawler.items import Document
from sitecrawler.model.records import PageRecord, Summary
from sitecrawler.scheduler import SiteScheduler


class _Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.job = job_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class DedupePipeline(_Pipeline):
    """Stores each text once, under its hash. Which URL a repeated text belongs to is settled when the run ends."""

    def open_spider(self) -> None:
        self._passed_on: set[str] = set()

    def process_item(self, item: Visited) -> Visited:
        if reading := item.reading:
            snapshot = reading.snapshot
            self.job.run.keep_links(snapshot.links, reading.packed_links)
            if item.entry and snapshot.sha256:
                self.job.run.keep_text(snapshot.sha256, reading.packed_text)
                if snapshot.identity[:20] in self._passed_on:
                    item.entry = None
                self._passed_on.add(snapshot.identity[:20])
        return item


class RecordPipeline(_Pipeline):
    """Ends the lease with its results and its links."""

    def process_item(self, item: Visited) -> Document:
        SiteScheduler.of(self.crawler).acknowledge(item.done)
        if not (item.entry and item.reading):
            raise DropItem("no new text")
        return Document.of(item.entry, item.reading.text)

    def close_spider(self) -> None:
        for outcome, count in self.job.summary.counts.items() if self.job.summary else ():
            self.crawler.stats.set_value(f"sitecrawler/outcome/{outcome}", count)


class DumpPipeline(_Pipeline):
    def open_spider(self) -> None:
        if not self.job.options.dry_run:
            self.job.finisher.outputs.append(self.dump)

    def dump(self, entries: dict[str, PageRecord], summary: Summary) -> None:
        write_dumps(self.job.environment.data_dir, self.job.ledger, entries, self.job.heartbeat.check_lead)
        self.job.ledger.note(machine=summary.machine, folder=summary.folder)


class VectorStorePipeline(_Pipeline):
    """Checks the key and the store before the first request, and brings the store up to the ledger at the end."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.job.options.vector_store or self.job.is_over:
            raise NotConfigured
        # The OpenAI SDK takes most of a second to import.
        from sitecrawler.destinations.openai.destination import Destination

        self._destination = Destination(self.job, crawler.settings.getfloat("SITECRAWLER_BACKOFF"))

    def open_spider(self) -> None:
        self.job.finisher.adopters.append(self._destination.adopt)
        self.job.finisher.outputs.append(self._destination.publish)

    def close_spider(self) -> None:
        self._destination.close()
