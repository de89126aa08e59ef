"""Runs in this process, with pages from a dict. All but the downloader is the product's own, on a real Redis."""

from contextlib import closing
from pathlib import Path

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.crawling.job import Job
from sitecrawler.destinations.openai.api import Api
from sitecrawler.destinations.openai.destination import OpenAIDestination
from sitecrawler.discovery import urls
from sitecrawler.model.reasons import http_error
from sitecrawler.model.records import FetchResult, QueuedRequest, SiteProfile
from sitecrawler.parser_pool.messages import ParseRequest
from sitecrawler.parser_pool.parse import parse
from sitecrawler.state.run import LeaseResult
from tests.stage.openai_standin import STORE
from tests.stage.website import page

ROOT = "https://shop.test/"


def quick_job(redis_url: str, folder: Path, url: str = ROOT, **options) -> Job:
    return Job(Options.parse({"url": url, "vector_store": STORE, **options}), Environment(folder, redis_url))


def quick_run(job: Job, pages: dict[str, str | int], linked=None):
    """`pages` has each path's text, or its HTTP status. The start page links to `linked`, by default to all."""
    root = job.options.start_url
    site = {root + path: text if isinstance(text, int) else page(text) for path, text in pages.items()}
    site[root] = page("home", *sorted(pages if linked is None else linked))
    with job, closing(Api(job.interrupts.checkpoint, backoff=0.001)) as api:
        store = OpenAIDestination.for_run(api, job.run, job.progress)
        store.check()
        job.finisher.destinations += [job.dumps, store]
        job.join()
        job.run.offer([QueuedRequest(urls.key(root), root, role="start")])
        done = []
        while not job.run.summary:
            turn = job.run.take(done, 100, 100)
            done = [_visit(job, task, site.get(task.url, 404)) for task, _ in turn.leases]
            if turn.duty:
                job.finisher.lead(turn.duty)
    return job.run.summary


def _visit(job: Job, task: QueuedRequest, answer: str | int) -> LeaseResult:
    if isinstance(answer, int):
        return LeaseResult({task.key: FetchResult(task.url, "gone" if answer == 404 else "failed", http_error(answer))})
    parsed = parse(ParseRequest(answer.encode(), "text/html", task.url))
    version = parsed.version
    job.run.keep_text(version.sha256, parsed.packed_text)
    job.run.keep_links(version.links, parsed.packed_links)
    if task.role == "start":
        job.run.share(SiteProfile(task.url))
    tasks = [QueuedRequest(urls.key(link), link, 1) for link in parsed.links]
    return LeaseResult({task.key: FetchResult(task.url, "read", version=version, links=version.links)}, tasks)
