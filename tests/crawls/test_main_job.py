"""From a URL to the dumps, and what happens when the input is bad."""

import csv
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.stage.http import Reply
from tests.stage.product import wait_for
from tests.stage.servers import free_port
from tests.stage.website import html, page, pdf, prose


def test_pages_and_then_pdfs_reach_every_dump_and_nothing_else_is_requested(site, other, product, openai):
    away = [f"{other.url}/away", f"{other.url}/away.pdf", "mailto:a@example.com", "http://[", "/logo.png", "/a.zip"]
    footer = "</main><footer><p>Example Ltd is a licensed firm, register number 900001.</p></footer>"
    site["/"] = page("home", "/a-terms.pdf", "/about", "/index.html", *away).replace("</main>", footer)
    site["/index.html"] = site.routes["/"]
    site["/about"], site["/team"] = page("about", "/team").replace("</main>", footer), page("team")
    site["/a-terms.pdf"] = pdf("Refunds are paid within thirty days.")
    result = product.crawl(site.url)
    paths = ["/", "/about", "/team", "/a-terms.pdf"]
    assert list(result.pages) == [site.url + path for path in paths]
    assert {url: record["text"] for url, record in result.records.items()} == result.pages
    assert [(r["kind"], r["depth"]) for r in result.records.values()] == [
        ("page", 0),
        ("page", 1),
        ("page", 2),
        ("pdf", 1),
    ]
    assert ["900001" in text for text in result.pages.values()] == [True, False, False, False]
    [text_dump] = product.data.glob("*.txt")
    assert all(text in text_dump.read_text() for text in result.pages.values())
    assert site.log[-1].target == "/a-terms.pdf" and "sitecrawler" in site.log[0].headers["User-Agent"]
    assert not (other.log or openai.log or site.hits("/logo.png") or site.hits("/a.zip"))
    assert result.report["complete"] and result.detail(f"{site.url}/logo.png").startswith("skipped")
    assert other.url.removeprefix("http://") in result.output and len(result.output.splitlines()) < 10
    assert not product.servers()


def test_a_document_is_known_by_its_bytes_and_each_failure_has_its_reason(site, product):
    site["/"] = page(
        "home",
        "/get",
        "/page.pdf",
        "/scan.pdf",
        "/broken.pdf",
        "/picture",
        "/notes",
        "/gone",
        "/oops",
        extra='<embed src="/inner.pdf">',
    )
    site["/get"], site["/inner.pdf"] = pdf("The fee is two percent.", type="text/html"), pdf("Embedded words.")
    site["/page.pdf"] = Reply(page("mislabelled"), type="application/pdf")
    site["/scan.pdf"], site["/broken.pdf"] = pdf(""), Reply(b"%PDF-1.7\n" + bytes(range(256)), type="application/pdf")
    site["/picture"], site["/notes"] = (
        Reply(b"\x89PNG\0" * 9000, type="image/png"),
        Reply("# Notes", type="text/markdown"),
    )
    site["/oops"] = Reply(page("oops"), 500)
    result = product.crawl(site.url)
    kinds = {url.removeprefix(site.url): record["kind"] for url, record in result.records.items()}
    assert kinds == {"/": "page", "/notes": "page", "/page.pdf": "page", "/get": "pdf", "/inner.pdf": "pdf"}
    reasons = {
        "/scan.pdf": "empty: no text layer",
        "/broken.pdf": "failed: ",
        "/picture": "skipped: not a page",
        "/oops": "failed: HTTP 500",
    }
    assert {path: result.detail(site.url + path)[: len(reason)] for path, reason in reasons.items()} == reasons
    assert result.outcome(f"{site.url}/gone")["linked_from"] == [f"{site.url}/"]
    assert site.hits("/oops") == 3 and site.hits("/gone") == 1 and not result.report["complete"]


@pytest.mark.parametrize("name, value", [("depth", "deep"), ("dpeth", "2")])
def test_a_bad_option_is_named_before_any_request(site, product, name, value):
    assert name in product.crawl(site.url, expect=2, **{name: value}).output
    assert not site.log


@pytest.mark.parametrize(
    "start, reason",
    [
        (Reply(hang_up=True), "connection broke"),
        (Reply(status=404), "404"),
        (Reply(html("")), "neither text nor links"),
        (Reply(html("<p>Checking that you are a person.</p>", title="Just a moment...")), "block page"),
    ],
)
def test_a_failed_start_page_leaves_the_last_dumps(site, product, start, reason):
    site.hub(2)
    product.crawl(site.url)
    before = {
        path: path.read_bytes() for path in product.data.glob("*") if path.is_file() and "report" not in path.name
    }
    site["/"] = start
    assert reason in product.crawl(site.url, expect=1).output
    assert len(before) == 3 and before == {path: path.read_bytes() for path in before}
    assert reason in product.command("status", expect=1)


def test_no_redis_at_redis_url(site, product, tmp_path):
    product.env["REDIS_URL"] = f"unix://:hunter2@{tmp_path}/none.sock"
    output = product.crawl(site.url, expect=1).output
    assert "REDIS_URL" in output and "hunter2" not in output and not site.log


def test_an_unwritable_folder(site, product):
    product.data.write_text("a file is in the way")
    assert "SITECRAWLER_DATA_DIR" in product.crawl(site.url, expect=1).output
    assert not site.log


def test_a_dump_that_cannot_be_written_fails_the_run_and_is_written_when_it_resumes(site, product):
    site.hub(1)
    (obstacle := product.data / "blog.txt").mkdir(parents=True)
    assert "blog.txt" in product.crawl(site.url, expect=1, name="blog").output
    obstacle.rmdir()
    assert len(product.crawl(site.url, name="blog").pages) == 2 and site.hits("/p0") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_nothing_listens_and_nothing_in_redis_is_a_pickle(site, product, redis):
    site.hub(20)
    site["/p0"] = Reply(page("slow"), delay=30)
    job = product.start(site.url)
    wait_for(lambda: len(site.log) > 22)
    rows = [
        line.split()
        for name in ("tcp", "tcp6")
        if (path := Path("/proc/net", name)).exists()
        for line in path.read_text().splitlines()
    ]
    listening, opened = {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}, set()
    for descriptor in Path(f"/proc/{job.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            opened.add(str(descriptor.readlink()))
    assert listening and opened and not listening & opened
    [seen] = redis.keys("*:run:seen")
    assert all(json.loads(task)["url"] for task in redis.hvals(seen))
    assert all(redis.ttl(key) != -1 for key in redis.keys("*:run*"))


def test_feed_exports_get_each_text_once_and_no_formula(site, product, tmp_path):
    site["/"] = page("home", "/sum", "/copy")
    site["/sum"] = site["/copy"] = html("<p>=1+1 is what the cell says.</p>", title="@SUM(A1)")
    product.finish(product.start(site.url, "-O", str(tmp_path / "items.csv")))
    with (tmp_path / "items.csv").open(newline="") as file:
        home, cell = csv.DictReader(file)
    assert prose("home") in home["text"] and cell["text"].startswith("'=1+1") and cell["title"] == "'@SUM(A1)"


def test_a_terminal_gets_a_live_bar(site, product):
    site.hub(6)
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "sitecrawler", "crawl", site.url]
    with subprocess.Popen(command, env={**product.env, "TERM": "xterm", "COLUMNS": "100"}, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0 and "━" in shown.decode() and "queued" in shown.decode() and b"7 added" in shown


def test_the_demo(product):
    product.env["DEMO_PORT"] = str(free_port())
    output = product.python("examples/demo.py", "--delay", "0")
    assert "4 pages and 1 PDF" in output and output.rstrip().endswith("mend the tyre within an hour, free of charge.")
    assert "| Cargo | 35 EUR | 160 EUR | 150 EUR |" in product.dumps()[0].read_text()
