"""Starts worker processes. It imports next to nothing, so that a command can start them before it imports Scrapy."""

import math
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO, Protocol

from sitecrawler.system.processes import python_command

WARM = "--warm"  # load the HTML parser at once, while the first page is still on its way

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


class Process(Protocol):
    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    def poll(self) -> object: ...
    def wait(self) -> object: ...
    def kill(self) -> None: ...
    def communicate(self) -> object: ...


_ahead: list[Process] = []  # workers that were started before a pool asked for one
_provided = 0  # how many workers `provide` has allowed


def most_workers() -> int:
    """One for each core that this process may use, and two at least, so that one hang does not stop the crawl."""
    if _provided:
        return _provided
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container sees all of its host's cores, and may have a quota
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return max(cores, 2)


def start_ahead(count: int) -> None:
    """These do their imports on another core meanwhile. Any that is never used ends with this process."""
    _ahead.extend(_start(WARM) for _ in range(count - len(_ahead)))


def provide(workers: list[Process]) -> None:
    global _provided
    _ahead.extend(workers)
    _provided = len(workers)


def start_worker(*flags: str) -> Process:
    while _ahead:
        process = _ahead.pop(0)
        if process.poll() is None:
            return process
        process.communicate()
    return _start(*flags)


def end_unused() -> None:
    while _ahead:
        process = _ahead.pop()
        process.kill()
        process.communicate()


def _start(*flags: str) -> Popen[bytes]:
    with _without_ctrl_c():
        return Popen([*python_command("sitecrawler.parser_pool.worker"), *flags], stdin=PIPE, stdout=PIPE, bufsize=0)


@contextmanager
def _without_ctrl_c() -> Iterator[None]:
    """A child inherits the mask, so it prints no traceback if Ctrl-C comes during its imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
