"""The worker processes, and `sitecrawler parse`."""

import asyncio
import json
import os
import sys
import time

import pytest

from sitecrawler.parser_pool import processes
from sitecrawler.parser_pool.pool import ParserBroke, Pool
from tests.stage.website import page, pdf, prose, redirect


@pytest.mark.parametrize(
    "function, argument, reason",
    [
        (time.sleep, 600, "did not finish in 2 s"),
        (os._exit, 1, "crashed"),
        (int, "x", "raised ValueError"),
        pytest.param(
            bytearray, 3 << 30, "memory", marks=pytest.mark.skipif(sys.platform != "linux", reason="no limit")
        ),
    ],
)
def test_a_parser_that_hangs_or_crashes_costs_one_document(function, argument, reason):
    async def run():
        pool = Pool()
        try:
            calls = [pool.call(function, argument, seconds=2), *(pool.call(abs, -n) for n in range(9))]
            answers = await asyncio.gather(*calls, return_exceptions=True)
            pool.rest()
            return answers, await pool.call(abs, -9)
        finally:
            await pool.close()

    (broken, *others), later = asyncio.run(run())
    assert isinstance(broken, ParserBroke) and reason in str(broken)
    assert [*others, later] == list(range(10))


def test_parse_prints_one_record_an_input_in_order(site, product, tmp_path):
    site["/old"], site["/new"] = redirect("/new"), page("new", "/next")
    bodies = {
        "a.html": page("a").encode("utf-16"),
        "b.pdf": pdf("Words.").body,
        "scan.pdf": pdf("").body,
        "c.png": b"\x89PNG\0\0",
    }
    for name, body in bodies.items():
        (tmp_path / name).write_bytes(body)
    sources = [*(tmp_path / name for name in [*bodies, "missing.html"]), f"{site.url}/old", "http://[bad"]
    output = product.command("parse", "--json", *sources, expect=1)
    records = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert [record["text"] for record in records] == [
        f"# a\n\n{prose('a')}",
        "[Page 1]\n\nWords.",
        "",
        "",
        "",
        f"# new\n\n{prose('new')}",
        "",
    ]
    assert [record["error"] for record in records] == [False, False, False, True, True, False, True]
    assert records[5]["url"] == f"{site.url}/new" and "OCR" in records[2]["detail"] and "Bad url" in output
    assert not product.data.exists()


def test_a_worker_that_died_before_its_first_use_fails_no_page():
    async def run():
        pool = Pool()
        try:
            return await pool.call(abs, -1)
        finally:
            await pool.close()

    processes.start_ahead(3)
    dead, *others = processes._ahead
    dead.kill()
    dead.wait()
    assert asyncio.run(run()) == 1 and all(other.poll() is not None for other in others)


@pytest.mark.parametrize("quota, workers", [("max 100000", 64), ("250000 100000", 3), ("50000 100000", 2)])
def test_there_is_a_worker_for_each_core_within_a_containers_quota(monkeypatch, tmp_path, quota, workers):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(processes, "_CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    assert processes.most_workers() == workers


@pytest.mark.parametrize("function, argument", [(time.sleep, 600), (os._exit, 1), (int, "x")])
def test_calls_that_wait_behind_a_broken_one_are_sent_again(function, argument):
    async def run():
        pool = Pool()
        try:
            others = [pool.call(abs, -n, load=1) for n in range(30)]
            calls = [*others[:3], pool.call(function, argument, seconds=2, load=1), *others[3:]]
            return await asyncio.gather(*calls, return_exceptions=True)
        finally:
            await pool.close()

    answers = asyncio.run(run())
    assert isinstance(answers.pop(3), ParserBroke)
    assert answers == list(range(30))


def test_a_call_that_is_cancelled_leaves_the_others_their_own_answers():
    async def run():
        pool = Pool()
        try:
            slow = [asyncio.create_task(pool.call(time.sleep, 0.5, load=1)) for _ in range(2)]
            calls = [asyncio.create_task(pool.call(abs, -n, load=1)) for n in range(12)]
            await asyncio.sleep(0.2)
            calls[0].cancel()
            return await asyncio.gather(*slow, *calls[1:])
        finally:
            await pool.close()

    assert asyncio.run(run()) == [None, None, *range(1, 12)]


def test_a_call_is_not_blamed_for_the_time_in_which_the_loop_was_blocked():
    async def run():
        pool = Pool()
        try:
            await pool.call(abs, -1)
            call = asyncio.create_task(pool.call(bytes, 3_000_000, seconds=2))  # more than a pipe holds
            asyncio.get_running_loop().call_soon(time.sleep, 2.1)
            return await call
        finally:
            await pool.close()

    assert len(asyncio.run(run())) == 3_000_000
