"""The worker processes, seen from the crawl."""

import asyncio
import os
import pickle
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.extraction.document import MAX_SCANS
from sitecrawler.parser_pool.messages import ParseRequest, ParseResult
from sitecrawler.parser_pool.worker import HEADER, WARM, frame, parse_body
from sitecrawler.system.processes import python_command

T = TypeVar("T")
PAGE_SECONDS = 30.0


class ParserBroke(Exception):
    """A parser hung, crashed or raised. The message is the reason, worded for the report."""


class Pool:
    def __init__(self, seconds: float = PAGE_SECONDS) -> None:
        self._seconds = seconds
        self._started: set[Process] = set()
        # None is room for a worker. Last in, first out, so that another starts only when all are busy.
        self._idle: asyncio.LifoQueue[Process | None] = asyncio.LifoQueue()
        # Two at least, so that one hang does not stop the crawl.
        for _ in range(min(max(os.cpu_count() or 1, 2), 4)):
            self._idle.put_nowait(None)

    async def warm_up(self) -> None:
        self._idle.put_nowait(await self._idle.get() or await self._start(WARM))

    async def parse(self, request: ParseRequest) -> ParseResult:
        body_format = request.format
        seconds = self._seconds * body_format.time_limit(len(request.body) / 1e6)
        try:
            # OCR is a second pass, so that only a file with scans gets the time that they need.
            parsed = await self.call(
                parse_body, replace(request, ocr=None) if request.ocr else request, seconds=seconds
            )
            if request.ocr and parsed.scans:
                seconds += self._seconds * (4 + min(parsed.scans, MAX_SCANS))
                parsed = await self.call(parse_body, request, seconds=seconds)
            return parsed
        except ParserBroke as error:
            if not body_format.is_file and (scraper := load_registry(request.scrapers).find(request.url)):
                raise ParserBroke(str(error).replace("the parser", f"the scraper {scraper.name}", 1)) from None
            raise

    async def call(self, function: Callable[..., T], *arguments: Any, seconds: float | None = None) -> T:
        seconds = seconds or self._seconds
        worker, healthy = await self._idle.get(), False
        try:
            if worker is None or worker.returncode is not None:
                worker = await self._start()
            assert worker.stdin and worker.stdout
            async with asyncio.timeout(seconds):
                worker.stdin.write(frame((function, arguments, seconds)))
                size = int.from_bytes(await worker.stdout.readexactly(HEADER))
                status, value = pickle.loads(await worker.stdout.readexactly(size))
            healthy = status != "broke"
        except TimeoutError:
            raise ParserBroke(f"the parser did not finish in {seconds:.0f} s") from None
        except asyncio.IncompleteReadError:
            raise ParserBroke("the parser crashed") from None
        finally:
            if worker and not healthy:
                _kill(worker)
            self._idle.put_nowait(worker if healthy else None)
        if status != "value":
            raise value if status == "unreadable" else ParserBroke(value)
        result: T = value
        return result

    def rest(self) -> None:
        """Ends the idle workers. Others start if there is more to do."""
        for worker in [self._idle.get_nowait() for _ in range(self._idle.qsize())]:
            if worker:
                _kill(worker)
            self._idle.put_nowait(None)

    async def close(self) -> None:
        for worker in self._started:
            _kill(worker)
        await asyncio.gather(*(worker.wait() for worker in self._started))

    async def _start(self, *flags: str) -> Process:
        command = python_command("sitecrawler.parser_pool.worker")
        worker = await asyncio.create_subprocess_exec(*command, *flags, stdin=PIPE, stdout=PIPE, limit=1 << 20)
        self._started = {worker, *(other for other in self._started if other.returncode is None)}
        return worker


def _kill(worker: Process) -> None:
    if worker.stdin:
        worker.stdin.close()
    with suppress(ProcessLookupError):
        worker.kill()
