"""Runs in this process, with pages from a dict. All but the downloader is the product's own, on a real Redis."""

from pathlib import Path

from sitecrawler.discovery import urls
from sitecrawler.environment import Environment
from sitecrawler.export.dumps import write_dumps
from sitecrawler.job import Job
from sitecrawler.options import Options
from sitecrawler.parsing.orders import Order
from sitecrawler.parsing.reading import read
from sitecrawler.state.records import Facts, Result, Task
from sitecrawler.state.run import Done
from sitecrawler.vectorstore.destination import Destination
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
    with job:
        destination = Destination(job, backoff=0.001)
        try:
            job.publisher.adopters.append(destination.adopt)
            job.publisher.outputs += [
                lambda entries, _: write_dumps(job.environment.data_dir, job.ledger, entries, job.presence.check_lead),
                destination.publish,
            ]
            job.join()
            job.run.offer([Task(urls.key(root), root, role="start")])
            done = []
            while not job.summary:
                turn = job.run.take(done, 100, 100)
                done = [_visit(job, task, site.get(task.url, 404)) for task, _ in turn.leases]
                if turn.duty:
                    job.publisher.lead(turn.duty)
        finally:
            destination.close()
    return job.summary


def _visit(job: Job, task: Task, answer: str | int) -> Done:
    if isinstance(answer, int):
        return Done({task.key: Result(task.url, "gone" if answer == 404 else "failed", f"HTTP {answer}")})
    reading = read(Order(answer.encode(), "text/html", task.url))
    snapshot = reading.snapshot
    job.run.keep_text(snapshot.sha256, reading.packed_text)
    job.run.keep_links(snapshot.links, reading.packed_links)
    if task.role == "start":
        job.run.share(Facts(task.url))
    tasks = [Task(urls.key(link), link, 1) for link in reading.links]
    return Done({task.key: Result(task.url, "read", snapshot=snapshot, links=snapshot.links)}, tasks)
