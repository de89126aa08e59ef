"""The Python API. A crawl runs in a child process, so it needs nothing of the caller's thread or event loop."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.crawling.job import Job
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.destinations.dumps import Files
from sitecrawler.errors import BY_NAME, SitecrawlerError
from sitecrawler.model.records import Summary
from sitecrawler.model.results import Answer, CrawlResult, Passage
from sitecrawler.state.codec import unpack
from sitecrawler.system.processes import python_command


def crawl(url: str, *, progress: Callable[[float], object] | None = None, **options: Any) -> CrawlResult:
    """Crawls a site with the options of docs/reference.md.

    `progress` is called on this thread with a fraction that starts at 0, never goes back and ends at 1. A failure is
    a SitecrawlerError, whose `result` is set if the run still wrote its results.
    """
    parsed, environment = Options.parse({"url": url, **options}), Environment.read()
    report = progress or (lambda _: None)
    report(0.0)
    if parsed.max_age:
        # Asked here, since starting Scrapy would take longer than the answer.
        load_registry.cache_clear()  # a scraper may have been edited since the last call
        with Job(parsed, environment) as job:
            summary = job.summary
        if summary:
            report(1.0)
            return _result(summary, environment, {"reused": True})
    ending = _in_child(parsed, report)
    result = _result(unpack(Summary, ending["summary"]), environment, ending) if "summary" in ending else None
    if "error" in ending:
        error = BY_NAME.get(ending["error"], SitecrawlerError)(ending["message"])
        error.result = result
        raise error
    assert result
    report(1.0)
    return result


def search(query: str, *, site: str | None = None, vector_store: str | None = None, limit: int = 10) -> list[Passage]:
    """The passages that best match `query`, from one site if `site` is given."""
    from sitecrawler.destinations.openai import retrieval

    return retrieval.search(query, site, vector_store, limit)


def ask(question: str, *, site: str | None = None, vector_store: str | None = None, model: str | None = None) -> Answer:
    """A model's answer from the store, from one site if `site` is given, with the pages that it cites."""
    from sitecrawler.destinations.openai import retrieval

    return retrieval.ask(question, site, vector_store, model)


def _in_child(options: Options, report: Callable[[float], object]) -> dict[str, Any]:
    """The child's last word. See child.py."""
    command, pipe = python_command("sitecrawler.api.child"), subprocess.PIPE
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log) as child:
        assert child.stdin and child.stdout
        try:
            child.stdin.write(options.model_dump_json(exclude_unset=True).encode() + b"\n")
            child.stdin.flush()
            for line in child.stdout:
                event: dict[str, Any] = json.loads(line)
                if "fraction" not in event:
                    child.wait()
                    return event
                report(event["fraction"])
        finally:
            # This stops a child that is still at work, as when `progress` has raised.
            with suppress(OSError):
                child.stdin.close()
            child.stdout.read()
        log.seek(0)
        last_words = log.read().decode(errors="replace")[-3000:]
        raise SitecrawlerError(
            f"The crawl's process ended with code {child.wait()}. Call again to resume.\n{last_words}"
        )


def _result(summary: Summary, environment: Environment, ending: dict[str, Any]) -> CrawlResult:
    return CrawlResult(
        summary.site,
        summary.url,
        summary.complete,
        summary.counts,
        summary.warnings,
        summary.vector_store,
        summary.redirected_to,
        ending["reused"],
        Files.of(environment.data_dir, summary.site),
        ending.get("report"),
    )
