"""The process in which `sitecrawler.crawl` runs.

It reads one line of options. It writes JSON lines: each `fraction`, and last the `summary`, the `error`, or both. When
its input closes, because the caller gave up or died, it stops resumably.
"""

import json
import os
import signal
import threading
from contextlib import suppress
from typing import Any

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.crawling.job import Job
from sitecrawler.errors import BY_NAME, SitecrawlerError
from sitecrawler.reports.report import heading, rows
from sitecrawler.reports.terminal import ticking
from sitecrawler.runner import project_settings, run_job
from sitecrawler.state.codec import pack
from sitecrawler.system.processes import unwind_on_sigterm


def main() -> None:
    # A scraper module's own print() must not come between the events.
    events = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(event: dict[str, Any]) -> None:
        with suppress(BrokenPipeError):
            print(json.dumps(event), file=events, flush=True)

    unwind_on_sigterm()
    options = Options.parse(json.loads(os.fdopen(os.dup(0), "rb").readline()))
    threading.Thread(target=_stop_with_caller, daemon=True).start()
    ending: dict[str, Any] = {}
    try:
        with Job(options, Environment.read()) as job:
            with ticking(job.progress, lambda _: send({"fraction": job.progress.fraction}), lambda _: None):
                run_job(job, project_settings())
            ending = _ending(job)
        if failure := job.failure():
            raise failure
    except SitecrawlerError as error:
        kind = next(kind.__name__ for kind in type(error).__mro__ if kind.__name__ in BY_NAME)
        ending |= {"error": kind, "message": str(error)}
    send(ending)


def _ending(job: Job) -> dict[str, Any]:
    summary = job.summary
    if not summary or summary.site_failed:
        return {}
    ending = {"summary": pack(summary).decode(), "reused": job.reused}
    if summary.dry_run:
        return ending | {"report": heading(summary) | {"urls": list(rows(summary, job.finisher.entries or {}))}}
    # A worker on another machine may have had the lead.
    job.finisher.copy_here(summary)
    return ending


def _stop_with_caller() -> None:
    while os.read(0, 1024):
        pass
    signal.raise_signal(signal.SIGTERM)
