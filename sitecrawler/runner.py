"""Runs a job in this process under Scrapy, to its end or to a signal."""

import asyncio
import gc
import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from sitecrawler.crawling.job import Job
from sitecrawler.destinations.dumps import Files
from sitecrawler.errors import SitecrawlerError, Stopped
from sitecrawler.reports.terminal import closing_lines, showing
from sitecrawler.system.processes import unwind_on_sigterm
from sitecrawler.system.terminal import escape_controls, say

_GRACE = 3.5  # seconds from a signal to the exit, whatever is in the way


def project_settings() -> Settings:
    """This package's settings, whichever Scrapy project the current folder is in."""
    settings = Settings()
    settings.setmodule("sitecrawler.settings", "project")
    return settings


def run_job(job: Job, settings: Settings, spider: str = "site") -> None:
    """Leaves the ending in `job`, which must be open."""
    if job.is_over:
        return
    process = AsyncCrawlerProcess(settings)
    # Scrapy filters at its handler, after the cost of making a record for each request.
    logging.getLogger("scrapy").setLevel(settings["LOG_LEVEL"])
    crawler = process.create_crawler(spider)
    crawl = process.crawl(crawler, job=job)
    # All that the imports made lives to the end, and the collector would go through it again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    with _stopping_on_signals(job, crawl.get_loop()):
        process.start(install_signal_handlers=False)
    if not crawl.cancelled() and (error := crawl.exception()):
        job.stop(error)


def run_command(make_job: Callable[[], Job], settings: Settings, spider: str = "site") -> int:
    """A crawl for a command line: shows progress and the summary, and gives the exit code."""

    def log(line: str) -> None:
        say(line)
        if settings["LOG_FILE"]:
            with suppress(OSError), open(settings["LOG_FILE"], "a", encoding="utf-8") as file:  # noqa: PTH123
                file.write(escape_controls(line) + "\n")

    failure: BaseException | None
    unwind_on_sigterm()
    try:
        with make_job() as job, showing(job.progress, log):
            run_job(job, settings, spider)
        failure = job.failure()
        if summary := job.summary:
            here = job.blank_summary()
            is_here = job.reused or (summary.machine, summary.folder) == (here.machine, here.folder)
            files = Files.of(job.environment.data_dir, summary.site) if is_here else None
            for line in closing_lines(summary, job.finisher.entries, files, job.reused):
                log(line)
    except SitecrawlerError as error:
        failure = error
    except KeyboardInterrupt:
        failure = Stopped("Stopped.", signal.SIGINT)
    if failure is None:
        return 0
    if not isinstance(failure, SitecrawlerError):
        raise failure
    log(str(failure) if isinstance(failure, Stopped) else f"Error: {failure}")
    return failure.exit_code


@contextmanager
def _stopping_on_signals(job: Job, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    timers: list[threading.Timer] = []

    def leave_now(stopped: Stopped) -> None:
        # A thread is stuck in a call. Every step is safe against a kill, so only the tidying is worth doing.
        try:
            job.__exit__(None, None, None)
            say(str(stopped))
        finally:
            os._exit(stopped.exit_code)

    def handle(number: int, _: Any) -> None:
        if not timers:
            stopped = Stopped(
                f"Stopped by {signal.Signals(number).name}. Run the same command again to resume.", number
            )
            job.error = job.error or stopped
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(job.stop, stopped)
            timers.append(threading.Timer(_GRACE, leave_now, [stopped]))
            timers[0].start()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for timer in timers:
            timer.cancel()
        # After one signal the next is ignored, so that the embedded server is still stopped.
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_IGN if timers else handler)
