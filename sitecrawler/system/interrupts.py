"""Cuts short the waits of a crawl that is ending, so that it ends at once."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Aborted(Exception):
    """The crawl ended before this request was done. It goes back to the queue."""


class Interrupts:
    def __init__(self) -> None:
        self.active = False
        self._waiting: set[asyncio.Task[Any]] = set()

    def abort(self) -> None:
        """Raises Aborted in each `allowed` block, now and from now on."""
        self.active = True
        while self._waiting:
            self._waiting.pop().cancel()

    def check(self) -> None:
        if self.active:
            raise Aborted

    @contextmanager
    def allowed(self) -> Iterator[None]:
        self.check()
        task = asyncio.current_task()
        assert task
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
