"""scrapy-redis's scheduler, queue and dupefilter, with keys for each run and leases that survive a kill.

The queue's contract: a request that `pop` gives is leased, not removed. Its lease ends when Scrapy's engine has done
with it, whatever the middlewares, the callback and the pipelines did, returned or raised. The spider then says what
the lease brought. Until that reaches Redis, the death of this worker queues the request again.
"""

import asyncio
import json
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector
from scrapy_redis.dupefilter import RFPDupeFilter
from scrapy_redis.queue import PriorityQueue
from scrapy_redis.scheduler import Scheduler

from sitecrawler.download.downloader import MAX_REPLACEMENTS
from sitecrawler.errors import ComponentError
from sitecrawler.model.progress import Progress
from sitecrawler.model.reasons import Code, limit
from sitecrawler.model.records import PageRecord, QueuedRequest
from sitecrawler.state.run import LeaseResult, Run, Turn
from sitecrawler.system.interrupts import Interrupts
from sitecrawler.system.services import require

_TICK = 0.05


class LeasingSpider(Protocol):
    """What the scheduler needs of the spider."""

    def join(self) -> None:
        """Starts, joins or resumes the run."""

    def task_for(self, request: Request) -> QueuedRequest | None:
        """The page that a request from outside the queue asks for, if it is in scope."""

    def is_page_request(self, request: Request) -> bool:
        """False for a request with a callback of the user's own."""

    def begin_lease(self, task: QueuedRequest, known: PageRecord | None) -> Request | None:
        """The lease's first request. None if the lease is over already."""

    def end_lease(self, key: str, cut_off: bool) -> LeaseResult | None:
        """What the lease brought. None if it is to be queued again."""

    def lead(self, phase: str, pages: int) -> "asyncio.Future[None]":
        """Ends a phase of the run, as its leader."""


class SeenFilter(RFPDupeFilter):  # type: ignore[misc]
    """Redis marks a URL as seen in the write that queues it. A local set keeps most repeated links from reaching it."""

    def __init__(self, run: Run, stats: StatsCollector) -> None:
        super().__init__(run.ledger.redis, f"{run.heartbeat.prefix}:seen")
        self._stats = stats
        self._offered: set[str] = set()

    def unseen(self, links: Iterable[str]) -> list[str]:
        given = list(links)
        unseen = [link for link in given if link not in self._offered]
        self.count(offered=len(given) - len(unseen), queued=0)
        return unseen

    def note(self, link: str) -> None:
        self._offered.add(link)

    def clear_local(self) -> None:
        """Frees the local set. Redis still knows every URL."""
        self._offered.clear()

    def count(self, offered: int, queued: int) -> None:
        if queued:
            self._stats.inc_value("scheduler/enqueued/redis", queued)
        if offered > queued:
            self._stats.inc_value("dupefilter/filtered", offered - queued)


@dataclass(slots=True)
class _Lease:
    request: Request | None  # None while its next request waits for the engine
    again: Request | None = None  # a spider middleware's retry
    tries: int = 1


class LeaseQueue(PriorityQueue):  # type: ignore[misc]
    def __init__(self, server: Any, spider: Any, key: str, serializer: Any) -> None:
        super().__init__(server, spider, key, serializer)
        self._spider: LeasingSpider = spider
        self._run = require(spider.crawler, Run)
        self._ready: deque[tuple[QueuedRequest, PageRecord | None]] = deque()
        self._done: list[LeaseResult] = []
        self.begun: dict[str, _Lease] = {}
        # Requests that Redis cannot hold: retries within a lease, and those with a callback of the user's own.
        self.local: deque[Request] = deque()

    def __len__(self) -> int:
        return len(self._ready) + len(self.local)

    def pop(self, timeout: float = 0) -> Request | None:
        if self.local:
            request = self.local.popleft()
            if (lease := self.begun.get(request.meta.get("lease", ""))) and lease.again is request:
                lease.request, lease.again = request, None
            return request
        while self._ready:
            task, known = self._ready.popleft()
            if first := self._spider.begin_lease(task, known):
                self.begun[task.key] = _Lease(first)
                return first
            self._end(task.key, cut_off=False)
        return None

    def end_leases(self, in_progress: set[Request], cut_off: bool) -> int:
        """Ends each lease whose request the engine no longer has, and gives their number."""
        over = [(key, lease) for key, lease in self.begun.items() if lease.request not in in_progress]
        for key, lease in over:
            if cut_off or not lease.again:
                del self.begun[key]
                self._end(key, cut_off)
            elif lease.request:
                if lease.tries >= MAX_REPLACEMENTS:
                    raise ComponentError(f"A component asked for {lease.again.url} {lease.tries} times, without end.")
                lease.request, lease.tries = None, lease.tries + 1
                self.local.append(lease.again)
        return len(over)

    def exchange(self, least: int, most: int) -> tuple[Turn | None, int]:
        """Records the leases that ended and takes more, in one round trip. Also gives how many links were offered."""
        done, self._done = self._done, []
        turn = self._run.take(done, least, most)
        self._ready.extend(turn.leases if turn else ())
        return turn, sum(len(one.tasks) for one in done)

    def release(self) -> tuple[int, int]:
        """Records the leases that ended, and gives up the others. Gives how many links were offered, and were new."""
        done, self._done = self._done, []
        self._ready.clear()
        self.local.clear()
        return sum(len(one.tasks) for one in done), self._run.release(done)

    def _end(self, key: str, cut_off: bool) -> None:
        if done := self._spider.end_lease(key, cut_off):
            self._done.append(done)


class SiteScheduler(Scheduler):  # type: ignore[misc]
    """Has requests pending until the whole run is over, so that workers end together and any can take the lead."""

    queue: LeaseQueue
    df: SeenFilter
    spider: LeasingSpider

    def __init__(self, crawler: Crawler, run: Run, interrupts: Interrupts, progress: Progress) -> None:
        super().__init__(
            run.ledger.redis,
            persist=True,
            queue_key=f"{run.heartbeat.prefix}:page",
            queue_cls=LeaseQueue,
            dupefilter=SeenFilter(run, crawler.stats),
            serializer=json,
        )
        self.stats = crawler.stats
        self._crawler = crawler
        self._run = run
        self._interrupts = interrupts
        self._progress = progress
        self._duty: asyncio.Future[None] | None = None
        self._timers: list[asyncio.Handle] = []
        self._found_nothing = False  # the last exchange brought no lease, and nothing has happened since
        self._is_cut = False
        self._has_company = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, require(crawler, Run), require(crawler, Interrupts), require(crawler, Progress))

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        scheduler = crawler.engine.scheduler
        assert isinstance(scheduler, cls)
        return scheduler

    def open(self, spider: Any) -> None:
        super().open(spider)
        if not self._is_over:
            with self._interrupts.failing():
                self.spider.join()
        if not self._is_over:
            loop, left = asyncio.get_running_loop(), self._run.options.max_time - self._run.elapsed
            self._progress.deadline = time.monotonic() + left
            self._timers = [loop.call_soon(self._tick), loop.call_later(left, self._run_out_of_time)]

    def close(self, reason: str) -> None:
        for timer in self._timers:
            timer.cancel()
        if self._timers:
            with self._interrupts.failing():
                self.queue.end_leases(set(), cut_off=True)
                self.df.count(*self.queue.release())

    def enqueue_request(self, request: Request) -> bool:
        """For the start request, and for whatever a user's components ask for. Links come with a lease's result."""
        self._found_nothing = False
        if not self.spider.is_page_request(request):
            self.queue.local.append(request)
            return True
        key = request.meta.get("lease", "")
        lease = self.queue.begun.get(key) if request.dont_filter else None
        if lease and (first := lease.request) and request.url == first.url:
            lease.again = request.replace(callback=first.callback, errback=first.errback)
            return True
        with self._interrupts.failing():
            if task := self.spider.task_for(request):
                self.df.count(1, queued := self._run.offer([task]))
                return bool(queued)
        return False

    def next_request(self) -> Request | None:
        with self._interrupts.failing():
            self._end_leases()
            if self._is_over or self._interrupts.active or (self._is_cut and not self.queue.local):
                return None
            concurrency = self._run.options.concurrency
            # Answers that wait for a parser are leased too, and all leases are fetched again after a kill.
            if not self.queue and not self._found_nothing and len(self.queue.begun) < 2 * concurrency + 2:
                self._exchange(max(concurrency - len(self._crawler.engine.downloader.active), 1), concurrency)
            if request := self.queue.pop():
                self.stats.inc_value("scheduler/dequeued/redis")
            return request
        return None

    def has_pending_requests(self) -> bool:
        return bool(self._duty) or not self._is_over

    def wind_down(self) -> None:
        """Begins no more leases, and lets those that have begun finish. The run must have been cut."""
        self._is_cut = True

    @property
    def _is_over(self) -> bool:
        return bool(self._run.summary or self._interrupts.error)

    def _run_out_of_time(self) -> None:
        with self._interrupts.failing():
            self._run.cut(limit(Code.MAX_TIME))
        self._interrupts.abort()

    def _end_leases(self) -> None:
        slot = self._crawler.engine._slot
        if slot and self.queue.end_leases(slot.inprogress, self._interrupts.active or bool(slot.closing)):
            self._found_nothing = False
            self._interrupts.steps += 1

    def _tick(self) -> None:
        """Hears of other workers' progress. The engine by itself would ask only every five seconds."""
        self._timers[0] = asyncio.get_running_loop().call_later(_TICK, self._tick)
        with self._interrupts.failing():
            self._end_leases()
            is_ending = self._interrupts.active or self._is_cut
            if is_ending or self._is_over:
                self._crawler.engine.unpause()  # a paused engine would never close
            if is_ending and not self.queue.begun and not self._is_over and not self._duty:
                self.df.count(*self.queue.release())
            if self.queue or self.queue.begun or is_ending:
                self._exchange(0, 0)
        waits_for_others = self._has_company and not self.queue.begun and not self._is_over
        if self._interrupts.timed_waits or self._duty or waits_for_others:
            self._interrupts.steps += 1
        self._wake()

    def _wake(self) -> None:
        self._found_nothing = False
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    def _exchange(self, least: int, most: int) -> None:
        if self._duty or self._is_over:
            return
        slot = self._crawler.engine._slot
        if not self.queue.begun and (self.queue.local or (slot and slot.inprogress)):
            # A component's own request is under way, and the run must not end before it does.
            return
        turn, offered = self.queue.exchange(least, most)
        if turn is None:
            self._run.learn_ending()
            return
        self.df.count(offered, turn.newly_queued)
        self._found_nothing, self._has_company = not turn.leases, turn.workers > 1
        self._progress.crawling(turn.pages, turn.pdfs, turn.queued, turn.leased)
        if turn.cut:
            self.wind_down()
            # Scrapy's CLOSESPIDER settings let the requests in flight finish.
            if turn.cut.code is not Code.CLOSESPIDER:
                self._interrupts.abort()
        if turn.duty:
            self._duty = self.spider.lead(turn.duty, turn.pages)
            self._duty.add_done_callback(self._end_duty)

    def _end_duty(self, duty: asyncio.Future[None]) -> None:
        self._duty = None
        if not duty.cancelled() and (error := duty.exception()):
            self._interrupts.fail(error)
        self._wake()
