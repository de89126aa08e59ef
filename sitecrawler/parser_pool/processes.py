"""Starts worker processes. It imports next to nothing, so that a command can start them before it imports Scrapy."""

import os
from subprocess import PIPE, Popen

from sitecrawler.system.processes import python_command

WARM = "--warm"  # load the HTML parser at once, while the first page is still on its way

_ahead: list[Popen[bytes]] = []


def most_workers() -> int:
    """One for each core that this process may use, and two at least, so that one hang does not stop the crawl."""
    return max(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 2)


def start_ahead(count: int) -> None:
    """These do their imports on another core meanwhile. Any that is never used ends with this process."""
    _ahead.extend(_start(WARM) for _ in range(count))


def start_worker(*flags: str) -> Popen[bytes]:
    return _ahead.pop(0) if _ahead else _start(*flags)


def _start(*flags: str) -> Popen[bytes]:
    return Popen([*python_command("sitecrawler.parser_pool.worker"), *flags], stdin=PIPE, stdout=PIPE, bufsize=0)
