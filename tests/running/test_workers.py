"""Crashes, several workers on one site, and several sites on one Redis."""

import signal
import threading

import pytest

from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.product import wait_for
from tests.stage.website import page, plain


def tree(site, count, delay=0.0):
    """Each page is the only way to its three children, so one lost page loses a branch."""
    paths = ["/", *(f"/n{n}" for n in range(1, count))]
    for n, path in enumerate(paths):
        site[path] = Reply(page(path, *paths[3 * n + 1 : 3 * n + 4]), delay=delay)
    return set(paths)


def gate(site, path):
    """Holds the answer for `path` until the event is set."""
    opened, reply = threading.Event(), site.routes[path]
    site[path] = lambda _: opened.wait(60) and reply
    return opened


@pytest.mark.parametrize("number, code", [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_the_same_command_resumes_and_fetches_again_only_what_was_in_flight(site, product, number, code):
    paths = tree(site, 100, 0.02)
    opened, job = gate(site, "/n20"), product.start(site.url, concurrency=4)
    wait_for(lambda: len(site.log) > 60)
    job.process.send_signal(number)
    assert job.wait()[0] == code and len(product.servers()) == (code == -9)
    assert "interrupted" in product.command("status", expect=1)
    opened.set()
    result = product.crawl(site.url)
    assert result.paths(site) == paths and "Resuming" in result.output
    assert sum(map(site.hits, paths)) <= 100 + 14 and not product.servers()


def test_a_resumed_run_obeys_a_new_robots_txt_and_other_options_start_afresh(site, product):
    paths = site.hub(20)
    site.routes |= dict.fromkeys(paths, Reply(delay=60))
    for rules, options in (("", {}), ("Disallow: /p", {}), ("", {}), ("Disallow: /p", {"depth": 1})):
        site["/robots.txt"] = plain(f"User-agent: *\n{rules}")
        site.log.clear()
        job = product.start(site.url, **options)
        if rules:
            product.finish(job)
            assert not any(map(site.hits, paths)) and site.hits("/") == len(options)
        else:
            wait_for(lambda: sum(map(site.hits, paths)) == 8)
            job.kill(), job.wait()


def test_a_request_that_keeps_killing_its_worker_is_given_up_alone(site, product):
    paths = site.hub(3)
    site.routes |= {path: Reply(page(path), delay=0.3) for path in paths}
    site["/p1"] = lambda _: product.jobs[-1].kill() or Reply(hang_up=True)
    assert [product.start(site.url).wait()[0] for _ in range(3)] == [-9] * 3
    result = product.crawl(site.url)
    assert result.paths(site) == {"/", "/p0", "/p2"} and site.hits("/p1") == 3
    assert result.detail(f"{site.url}/p1").startswith("failed: given up")


def test_workers_share_the_pages_the_delay_the_limit_and_one_sync(site, product, openai, redis):
    paths = site.hub(30)
    opened = gate(site, "/")
    jobs = [product.start(site.url, vector_store="Shared", delay=0.05, concurrency=2, max_pages=25) for _ in range(2)]
    wait_for(lambda: any(redis.zcard(key) == 2 for key in redis.keys("*:workers")))
    assert "max_pages" in product.crawl(site.url, expect=2, vector_store="Shared").output
    assert "being crawled" in product.command("forget", site.url, expect=1)
    opened.set()
    assert jobs[0].wait()[0] == 0 and len(product.finish(jobs[1]).pages) == 25 == openai.uploads
    times = [request.at for request in site.log if request.target in paths]
    assert len(times) == 24 and times[-1] - times[0] > 23 * 0.05 * 0.7
    assert site.hits("/robots.txt") == 2, "each worker reads it before its first page"
    assert len(openai.stores) == 2 and not redis.keys("*:run*")


def test_another_machine_takes_over_the_sync_of_a_leader_that_went_silent(site, product, openai, redis, tmp_path):
    paths, stalled = tree(site, 10), threading.Event()
    openai.after = lambda r: (
        (leader.process.send_signal(signal.SIGSTOP), stalled.set())[0] if r.body and not stalled.is_set() else None
    )
    leader = product.start(site.url, vector_store=STORE)
    wait_for(stalled.is_set)
    product.env["SITECRAWLER_DATA_DIR"] = str(product.data / "elsewhere")
    assert product.start(site.url, vector_store=STORE).wait()[0] == 0
    assert list(product.data.glob("elsewhere/*.jsonl")) and site.hits("/") == 1
    files = set(openai.entries[STORE])
    leader.process.send_signal(signal.SIGCONT)
    assert "took over" in product.finish(leader, expect=1).output
    assert set(openai.entries[STORE]) == files and len(files) == 10
    product.crawl(site.url, vector_store=STORE)
    openai.assert_holds({site.url + path for path in paths})


def test_two_sites_at_once_on_the_embedded_server(site, other, product):
    expected = {server.url + path for server in (site, other) for path in tree(server, 20, 0.05)}
    opened, first, second = gate(other, "/n5"), product.start(site.url), product.start(other.url)
    wait_for(lambda: other.hits("/n5"))
    assert first.wait()[0] == 0 and len(product.servers()) == 1
    opened.set()
    assert set(product.finish(second).pages) == expected and not product.servers()


@pytest.mark.parametrize("loss", ["killed", "flushed", "frozen"])
def test_losing_redis_ends_the_run_with_a_clear_failure(site, product, redis, loss):
    tree(site, 20)
    gate(site, "/n5")
    job = product.start(site.url)
    wait_for(lambda: site.hits("/n5"))
    redis.flushall() if loss == "flushed" else redis.process.send_signal(
        signal.SIGKILL if loss == "killed" else signal.SIGSTOP
    )
    try:
        result = product.finish(job, expect=1)
    finally:
        redis.process.kill()
    assert "Redis" in result.output and not result.pages
