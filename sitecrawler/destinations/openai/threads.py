"""The thread pool in which calls to a store are made."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from sitecrawler.destinations.openai.store import BATCH_SIZE
from sitecrawler.system.batches import batches

T = TypeVar("T")

_THREADS = 12


class _BatchingPool(ThreadPoolExecutor):
    def map(self, fn: Callable[..., T], *iterables: Iterable[Any], **options: Any) -> Iterator[T]:
        """Submits the calls in batches, since a pending future takes more memory than its page's record."""
        for batch in batches(zip(*iterables, strict=True), 2 * BATCH_SIZE):
            yield from super().map(fn, *zip(*batch, strict=True), **options)


@contextmanager
def threads() -> Iterator[Executor]:
    pool = _BatchingPool(_THREADS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
