"""The benchmarks that need no peer. Each takes a scratch folder and the number of repeats."""

import json
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.measure import Cost, crawl_command, environment, measure, report_of
from benchmarks.race import FAST
from benchmarks.sites import generate, manual, nginx
from sitecrawler.config.environment import Environment
from sitecrawler.destinations.openai.store import UPLOADS
from sitecrawler.state.connection import connect
from sitecrawler.state.keys import SiteKeys, listing
from tests.stage.http import Reply
from tests.stage.openai_standin import API_KEY, STORE, OpenAIStandIn
from tests.stage.servers import redis_server
from tests.stage.website import Website, page

# The command, without the waits that keep it inside OpenAI's limits. They would make 100,000 uploads take 100 minutes.
UNPACED = """
from sitecrawler.cli import main
from sitecrawler.destinations.openai import store
store.UPLOADS = store.ATTACHMENTS = store.WRITES = 10**9
main()
"""


def fresh_crawl(url: str, data: Path, pages: int, *options: str, **env: str) -> Cost:
    shutil.rmtree(data, ignore_errors=True)
    cost = measure(crawl_command(url, *options), environment(data, **env))
    if (found := report_of(data)["pages"]) != pages:
        raise SystemExit(f"The crawl stored {found} pages, not {pages}.")
    return cost


def scale(work: Path, repeats: int, small: int = 10_000, large: int = 100_000) -> None:
    each = []
    costs: dict[int, list[Cost]] = {small: [], large: []}
    with nginx(generate(work / "small", small)) as small_url, nginx(generate(work / "large", large)) as large_url:
        # In turn, since a shared machine's speed drifts over the minutes that the large site takes.
        for count, url in [(small, small_url), (large, large_url)] * repeats + [(small, small_url)]:
            costs[count].append(fresh_crawl(url, work / str(count), count, *FAST, "--max-pages", "200000"))
        stored = {
            count: _with_store(url, work / f"{count}-store", count)
            for count, url in [(small, small_url), (large, large_url)]
        }
    print(f"a generated site, medians of {repeats + 1} and {repeats}")
    for count, runs in costs.items():
        data, cost = work / str(count), Cost.median(runs)
        with connect(Environment(data)) as redis:
            keys = SiteKeys("site")
            blobs = sum(len(blob) for key in (keys.texts, keys.links) for _, blob in redis.hscan_iter(key, count=1000))
            overhead = (sum(redis.memory_usage(key, samples=0) for key in redis.scan_iter()) - blobs) / count
        each.append(cost.wall / count)
        print(f"  {count:7,} pages {cost}  {each[-1] * 1000:.2f} ms a page; {cost.own_memory:.0f} MB without Redis;")
        print(f"{'':16}Redis keeps {overhead:.0f} bytes a page beyond {blobs / count:.0f} of compressed text and links")
    print(f"  time a page grows by {each[1] / each[0] - 1:+.0%}")
    print("with a store, one run each")
    for count, (first, again) in stored.items():
        print(f"  {count:7,} pages: a first crawl, its uploads not paced, {first.own_memory:.0f} MB without Redis;")
        print(f"{'':16}unchanged {again}  {again.wall / count * 1000:.2f} ms a page; ", end="")
        print(f"{again.own_memory:.0f} MB without Redis")


def million(work: Path, repeats: int, small: int = 10_000, large: int = 1_000_000) -> None:
    """A first and an unchanged crawl of each size. The small site goes before and after, since the machine drifts."""
    options = (*FAST, "--max-pages", str(2 * large))
    with nginx(generate(work / "small", small)) as small_url, nginx(generate(work / "large", large)) as large_url:
        for count, url in [(small, small_url), (large, large_url), (small, small_url)]:
            data = work / str(count)
            _print_at_scale("first", count, fresh_crawl(url, data, count, *options))
            _print_at_scale("unchanged", count, measure(crawl_command(url, *options), environment(data)))
            if report_of(data)["counts"]["unchanged"] != count:
                raise SystemExit("The second crawl did not find the site unchanged.")


def _print_at_scale(run: str, count: int, cost: Cost) -> None:
    print(
        f"{count:9,} pages, {run:9} {cost}  {cost.wall / count * 1000:.2f} ms a page; "
        f"{cost.own_memory:.0f} MB without Redis, and {cost.redis_memory:.0f} MB in it"
    )


def _with_store(url: str, data: Path, count: int) -> tuple[Cost, Cost]:
    """A first crawl, whose time means nothing, and an unchanged one by the plain command."""
    with closing(OpenAIStandIn()) as openai:
        env = environment(data, OPENAI_API_KEY=API_KEY, OPENAI_BASE_URL=f"{openai.url}/v1")
        command = crawl_command(url, *FAST, "--max-pages", "200000", "--vector-store", STORE)
        first = measure([sys.executable, "-c", UNPACED, *command[command.index("crawl") :]], env)
        with connect(Environment(data)) as redis:
            redis.unlink(listing(STORE))  # as a day later, when the whole store is listed again
        again = measure(command, env)
        if not report_of(data)["counts"]["unchanged"] == report_of(data)["files"] == openai.uploads == count:
            raise SystemExit("The second crawl did not find the site and the store unchanged.")
    return first, again


def first_sync(work: Path, repeats: int) -> None:
    for count in (1000, 2000):
        with nginx(generate(work / str(count), count)) as url, closing(OpenAIStandIn()) as openai:
            openai.latency, keys = 0.1, {"OPENAI_API_KEY": API_KEY, "OPENAI_BASE_URL": f"{openai.url}/v1"}
            fresh_crawl(url, work / "data", count, *FAST, "--vector-store", STORE, **keys)
            uploads = [call.at for call in openai.calls("POST", "/v1/files")]
            took, allowed = openai.log[-1].at - uploads[0], 60 * count / UPLOADS
            busiest = max(sum(at <= other < at + 60 for other in uploads) for at in uploads)
            print(f"first sync of {len(openai.searchable()):,} pages at 100 ms of latency: {took:.1f} s, ", end="")
            print(
                f"{took / allowed:.2f} of the {allowed:.0f} s at the limit's even pace; {busiest} in the busiest minute"
            )


def small_site(work: Path, repeats: int) -> None:
    with closing(Website()) as site:
        site.hub(29)
        cost = Cost.median([fresh_crawl(site.url, work / "data", 30, "--depth", "1") for _ in range(repeats)])
    print(f"30 pages at depth 1, default settings: {cost}")


def pdfs(work: Path, repeats: int) -> None:
    with nginx(manual("pdfs")) as url:
        cost = Cost.median([fresh_crawl(url, work / "data", 1, *FAST) for _ in range(repeats)])
    texts = [text for text, _ in json.loads((work / "data/site.json").read_bytes())]
    pages = sum(len(re.findall(r"^\[Page \d+\]$", text, re.MULTILINE)) for text in texts)
    print(f"PDFs: {cost}  {pages:,} pages stored, {pages / cost.wall:.0f} a second; ", end="")
    print(f"largest worker {cost.largest_child:.0f} MB")


def two_workers(work: Path, repeats: int) -> None:
    def run(workers: int) -> float:
        with redis_server() as redis:
            env, began = environment(work / "data", REDIS_URL=redis.url), time.perf_counter()
            command = crawl_command(site.url, "--delay", "0", "--concurrency", "4")
            processes = [subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) for _ in range(workers)]
            if any(process.wait() for process in processes) or report_of(work / "data")["pages"] != 601:
                raise SystemExit("A worker failed.")
            return time.perf_counter() - began

    with closing(Website()) as site:
        site.routes |= {path: Reply(page(path), delay=0.2) for path in site.hub(600)}
        one, two = map(median, zip(*((run(1), run(2)) for _ in range(repeats)), strict=True))
    print(
        f"600 pages at 200 ms, 4 connections a worker: one worker {one:.1f} s, two {two:.1f} s, {two / one:.2f} of it"
    )
