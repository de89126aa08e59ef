"""Ends a crawl early: holds the error that stopped it, and cuts short whatever is waiting."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Aborted(Exception):
    """The crawl ended before this request was done. It goes back to the queue."""


class Interrupts:
    def __init__(self) -> None:
        self.active = False
        self.error: BaseException | None = None
        # For the watchdog. `steps` grows for as long as the crawl is getting somewhere.
        self.steps = 0
        self.timed_waits = 0
        self._waiting: set[asyncio.Task[Any]] = set()

    def fail(self, error: BaseException) -> None:
        """Ends this process's part in the run, which stays in Redis to be resumed. The first error is kept."""
        self.error = self.error or error
        self.abort()

    def abort(self) -> None:
        """Raises Aborted in each `allowed` block, now and from now on."""
        self.active = True
        while self._waiting:
            self._waiting.pop().cancel()

    def check(self) -> None:
        if self.active:
            raise Aborted

    def checkpoint(self) -> None:
        """For blocking work, which cannot be cancelled: notes a step, and raises the error if there is one."""
        self.steps += 1
        if self.error:
            raise self.error

    @contextmanager
    def failing(self) -> Iterator[None]:
        """Fails the run on an exception in the block. Scrapy would log a traceback and carry on."""
        try:
            yield
        except Exception as error:  # noqa: BLE001 - it becomes the run's error
            self.fail(error)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """A block that `abort` may cut short."""
        self.check()
        task = asyncio.current_task()
        assert task
        if task in self._waiting:
            yield
            return
        self._waiting.add(task)
        try:
            yield
        except asyncio.CancelledError:
            if task in self._waiting:
                raise
            task.uncancel()
            raise Aborted from None
        finally:
            self._waiting.discard(task)

    @contextmanager
    def timed_wait(self) -> Iterator[None]:
        """An `allowed` block that has a time limit of its own, so the watchdog lets it take as long as that."""
        self.timed_waits += 1
        try:
            with self.allowed():
                yield
        finally:
            self.timed_waits -= 1
