"""The worker processes, seen from the crawl.

A worker answers its calls in order. When all are busy, a few calls are sent ahead to those that are on short pages, so
that no worker stands still until the crawl's own process gets round to it.
"""

import asyncio
import pickle
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.extraction.document import MAX_SCANS
from sitecrawler.parser_pool.messages import ParseRequest, ParseResult
from sitecrawler.parser_pool.processes import WARM, Process, end_unused, most_workers, start_worker
from sitecrawler.parser_pool.worker import HEADER, frame, parse_body

T = TypeVar("T")
PAGE_SECONDS = 30.0
_FULL_LOAD = 4  # short pages that one worker may have at once. Any other call is a full load by itself.
_STEPS = 10  # in which a time limit is counted
_LONGEST_SHORT_PAGE = 500_000  # bytes


class ParserBroke(Exception):
    """A parser hung, crashed or raised. The message is the reason, worded for the report."""


class _Lost(Exception):
    """The worker was given up because of another call, so this one must be sent again."""


@dataclass(eq=False)
class _Worker:
    process: Process
    answers: asyncio.StreamReader = field(default_factory=lambda: asyncio.StreamReader(limit=1 << 20))
    reading: asyncio.ReadTransport | None = None
    calls: asyncio.WriteTransport | None = None
    load: int = 0  # of the calls that it has not answered
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # held by the call whose answer comes next
    is_given_up: bool = False


class Pool:
    def __init__(self, seconds: float = PAGE_SECONDS) -> None:
        self._seconds = seconds
        self._most_workers = most_workers()
        self._workers: list[_Worker] = []
        self._line = asyncio.Lock()  # held by the call that gets a worker next
        self._load_fell = asyncio.Event()

    async def warm_up(self) -> None:
        async with self._line:
            if not self._workers:
                await self._start(WARM)

    async def parse(self, request: ParseRequest) -> ParseResult:
        body_format = request.format
        seconds = self._seconds * body_format.time_limit(len(request.body) / 1e6)
        is_short = not body_format.is_file and len(request.body) <= _LONGEST_SHORT_PAGE
        try:
            # OCR is a second pass, so that only a file with scans gets the time that they need.
            without_ocr = replace(request, ocr=None) if request.ocr else request
            parsed = await self.call(parse_body, without_ocr, seconds=seconds, load=1 if is_short else _FULL_LOAD)
            if request.ocr and parsed.scans:
                seconds += self._seconds * (4 + min(parsed.scans, MAX_SCANS))
                parsed = await self.call(parse_body, request, seconds=seconds)
            return parsed
        except ParserBroke as error:
            scraper = None if body_format.is_file else load_registry(request.scrapers).find(request.url)
            if scraper:
                raise ParserBroke(str(error).replace("the parser", f"the scraper {scraper.name}", 1)) from None
            raise

    async def call(
        self, function: Callable[..., T], *arguments: Any, seconds: float | None = None, load: int = _FULL_LOAD
    ) -> T:
        seconds = seconds or self._seconds
        while True:
            worker = await self._worker_with_room()
            worker.load += load
            try:
                with suppress(_Lost):
                    result: T = await self._ask(worker, frame((function, arguments, seconds)), seconds)
                    return result
            finally:
                worker.load -= load
                self._load_fell.set()

    def rest(self) -> None:
        """Ends the idle workers. Others start if there is more to do."""
        end_unused()
        for worker in list(self._workers):
            if worker.calls and not worker.load:
                self._end(worker)

    async def close(self) -> None:
        end_unused()
        for worker in list(self._workers):
            self._end(worker)
        await asyncio.sleep(0)  # the pipes close in the loop's next turn

    async def _worker_with_room(self) -> _Worker:
        """Another is started only when all are busy."""
        async with self._line:
            while True:
                worker = min(self._workers, key=lambda one: one.load, default=None)
                if worker and not worker.load:
                    if not worker.answers.at_eof():
                        return worker
                    self._end(worker)  # it died while it was idle
                elif len(self._workers) < self._most_workers:
                    return await self._start()
                elif worker and worker.load < _FULL_LOAD:
                    return worker
                else:
                    self._load_fell.clear()
                    await self._load_fell.wait()

    async def _ask(self, worker: _Worker, call: bytes, seconds: float) -> Any:
        """The `seconds` count from when the calls before this one have been answered."""
        assert worker.calls
        try:
            worker.calls.write(call)
            async with worker.turn:
                status, value = await _next_answer(worker, seconds)
                if status == "broke":
                    raise ParserBroke(value)
        except BaseException:
            # Also when cancelled, since the next call would take this one's answer for its own.
            worker.is_given_up = True
            self._end(worker)
            raise
        if status == "unreadable":
            raise value
        return value

    async def _start(self, *flags: str) -> _Worker:
        loop = asyncio.get_running_loop()
        worker = _Worker(start_worker(*flags))
        self._workers.append(worker)
        try:
            worker.reading, _ = await loop.connect_read_pipe(
                lambda: asyncio.StreamReaderProtocol(worker.answers), worker.process.stdout
            )
            worker.calls, _ = await loop.connect_write_pipe(asyncio.Protocol, worker.process.stdin)
        except BaseException:
            self._end(worker)
            raise
        return worker

    def _end(self, worker: _Worker) -> None:
        if worker in self._workers:
            self._workers.remove(worker)
        worker.process.kill()
        worker.process.wait()
        if worker.calls and not worker.calls.is_closing():
            worker.calls.abort()
        if worker.reading:
            worker.reading.close()


@asynccontextmanager
async def _patience(seconds: float) -> AsyncIterator[None]:
    """A time limit that is counted in the loop's own wake-ups, so that no page is blamed for a blocked loop."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def count_down(steps_left: int) -> None:
        nonlocal timer
        if steps_left:
            timer = loop.call_later(seconds / _STEPS, count_down, steps_left - 1)
        else:
            limit.reschedule(loop.time())

    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(seconds / _STEPS, count_down, _STEPS - 1)
        try:
            yield
        finally:
            timer.cancel()


async def _next_answer(worker: _Worker, seconds: float) -> Any:
    if worker.is_given_up:
        raise _Lost
    try:
        async with _patience(seconds):
            size = int.from_bytes(await worker.answers.readexactly(HEADER))
            return pickle.loads(await worker.answers.readexactly(size))
    except TimeoutError:
        raise ParserBroke(f"the parser did not finish in {seconds:.0f} s") from None
    except asyncio.IncompleteReadError:
        if worker.is_given_up:
            raise _Lost from None
        raise ParserBroke("the parser crashed") from None
