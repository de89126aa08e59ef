"""scrapy-redis's scheduler, queue and dupefilter, with keys for each run and leases that survive a kill.

The queue's contract: a request that `pop` gives is leased, not removed. It must end in `acknowledge`, with its results
or with None if it was cut off. Until that reaches Redis, the death of this worker queues it again.
"""

import asyncio
import json
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from redis import RedisError
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy_redis.dupefilter import RFPDupeFilter
from scrapy_redis.queue import PriorityQueue
from scrapy_redis.scheduler import Scheduler

from sitecrawler.discovery import urls
from sitecrawler.model.records import PageRecord, QueuedRequest
from sitecrawler.state.run import LeaseResult, Run, Turn

if TYPE_CHECKING:
    from sitecrawler.crawling.job import Job

_TICK = 0.05
_LARGE_RUN = 5000  # pages


class SeenFilter(RFPDupeFilter):  # type: ignore[misc]
    """Redis marks a URL as seen in the write that queues it. In front of that, a local set spares most questions."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.heartbeat.redis, f"{run.heartbeat.prefix}:seen")
        self._offered: set[str] = set()

    def request_fingerprint(self, request: Request) -> str:
        return urls.key(request.url)

    def request_seen(self, request: Request) -> bool:
        return bool(self.server.hexists(self.key, self.request_fingerprint(request)))

    def unseen(self, links: Iterable[str]) -> list[str]:
        return [link for link in links if link not in self._offered]

    def note(self, links: Iterable[str]) -> None:
        self._offered.update(links)


class LeaseQueue(PriorityQueue):  # type: ignore[misc]
    def __init__(self, server: Any, spider: Any, key: str, serializer: Any) -> None:
        super().__init__(server, spider, key, serializer)
        self._run: Run = spider.job.run
        self._ready: deque[tuple[QueuedRequest, PageRecord | None]] = deque()
        self._done: list[LeaseResult] = []
        self.in_hand = 0

    def __len__(self) -> int:
        return len(self._ready)

    def push(self, request: Request) -> None:
        self._run.offer([request.meta["task"]])

    def pop(self, timeout: float = 0) -> Request | None:
        if not self._ready:
            return None
        self.in_hand += 1
        request: Request = self.spider.request_for(*self._ready.popleft())
        return request

    def acknowledge(self, done: LeaseResult | None) -> None:
        self.in_hand -= 1
        if done:
            self._done.append(done)

    def exchange(self, least: int, most: int) -> Turn | None:
        """Records what was acknowledged and leases more, in one round trip."""
        done, self._done = self._done, []
        turn = self._run.take(done, least, most)
        self._ready.extend(turn.leases if turn else ())
        return turn

    def release(self) -> None:
        done, self._done = self._done, []
        self._ready.clear()
        self._run.release(done)


class SiteScheduler(Scheduler):  # type: ignore[misc]
    """Has requests pending until the whole run is over, so that workers end together and any can take the lead."""

    queue: LeaseQueue
    df: SeenFilter

    def __init__(self, crawler: Crawler, job: "Job") -> None:
        super().__init__(
            job.redis,
            persist=True,
            queue_key=f"{job.heartbeat.prefix}:page",
            queue_cls=LeaseQueue,
            dupefilter=SeenFilter(job.run),
            serializer=json,
        )
        self._crawler = crawler
        self._job = job
        self._duty: asyncio.Future[None] | None = None
        self._timers: list[asyncio.Handle] = []
        self._dry = False  # the last exchange brought nothing, and nothing has happened since

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider: Any = crawler.spider
        return cls(crawler, spider.job)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        scheduler = crawler.engine.scheduler
        assert isinstance(scheduler, cls)
        return scheduler

    def open(self, spider: Spider) -> None:
        super().open(spider)
        if self._job.is_over:
            return
        with self._job.watching():
            self._job.join()
        if self._job.is_over:
            return
        loop, left = asyncio.get_running_loop(), self._job.options.max_time - self._job.run.elapsed
        self._timers = [loop.call_soon(self._tick), loop.call_later(left, self._job.cut, "max_time")]

    def close(self, reason: str) -> None:
        for timer in self._timers:
            timer.cancel()
        if self._timers:
            with self._job.watching():
                self.queue.release()

    def enqueue_request(self, request: Request) -> bool:
        self._dry = False
        with self._job.watching():
            return bool(super().enqueue_request(request))
        return False

    def next_request(self) -> Request | None:
        if self._job.is_over or self._job.interrupts.active:
            return None
        if not self.queue and not self._dry:
            concurrency = self._job.options.concurrency
            # Answers that wait for a parser are leased too, and all leases are fetched again after a kill.
            if self.queue.in_hand < 2 * concurrency + 2:
                self._exchange(max(concurrency - len(self._crawler.engine.downloader.active), 1), concurrency)
        return self.queue.pop()

    def has_pending_requests(self) -> bool:
        return bool(self._duty) or not self._job.is_over

    def acknowledge(self, done: LeaseResult | None) -> None:
        self.queue.acknowledge(done)
        self._dry = False

    def _tick(self) -> None:
        """Hears of other workers' progress. The engine by itself would ask only every five seconds."""
        self._timers[0] = asyncio.get_running_loop().call_later(_TICK, self._tick)
        if self._job.interrupts.active and not self.queue.in_hand and not self._job.is_over and not self._duty:
            with self._job.watching():
                self.queue.release()
        if self.queue or self.queue.in_hand or self._job.interrupts.active:
            self._exchange(0, 0)
        self._wake()

    def _wake(self) -> None:
        self._dry = False
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    def _exchange(self, least: int, most: int) -> None:
        job = self._job
        if self._duty or job.is_over:
            return
        try:
            turn = self.queue.exchange(least, most)
            if turn is None:
                job.learn_ending()
                return
        except RedisError as error:
            job.stop(error)
            return
        self._dry = not turn.leases
        job.progress.crawling(turn.pages, turn.pdfs, turn.queued, turn.leased)
        if turn.cut:
            job.interrupts.abort()
        if turn.duty:
            # Settling a large run is the peak of its memory, to which the parsers need not add.
            if turn.pages > _LARGE_RUN:
                self.spider.rest()
            self._duty = asyncio.get_running_loop().run_in_executor(None, job.finisher.lead, turn.duty)
            self._duty.add_done_callback(self._end_duty)

    def _end_duty(self, duty: asyncio.Future[None]) -> None:
        self._duty = None
        if not duty.cancelled() and (error := duty.exception()):
            self._job.stop(error)
        self._wake()
