"""`update` repeats each site's crawl exactly, or refuses, and one site's trouble is that site's alone."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import sitecrawler
from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.product import Job, wait_for
from tests.stage.updates import crawl, dumped, on_disk, priced, update
from tests.stage.website import page, redirect

PARTS = """
import os

class Shout:
    def __init__(self, crawler):
        self.word = crawler.settings["WORD"]

    from_crawler = classmethod(lambda cls, crawler: cls(crawler))

    def process_item(self, item):
        print("a line that is no JSON {")
        if os.environ.get("CRASH"):
            os._exit(9)
        item.text += f" {self.word}"
        return item

custom_scraper_map = {"127.0.0.1": lambda html, url: ({"content": "Scraped by hand."}, set(), [])}
"""
SHOUT = "--set", 'ITEM_PIPELINES={"parts.Shout": 1}', "--set", "WORD=Hooray"


@pytest.fixture
def parts(product, tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)
    product.env["PYTHONPATH"] = str(tmp_path)
    return tmp_path / "parts.py"


def test_options_and_settings_are_repeated_but_not_those_of_one_run(site, product, parts, openai):
    site.hub(8)
    crawl(product, site, "--exclude", "/p7", "--force", "--max-age", "1h", *SHOUT)
    crawl(product, site, "--dry-run")
    site["/p0"] = priced("p0", 3)
    product.env["SITECRAWLER_VECTOR_STORE"] = STORE
    [line] = update(product)
    assert line["changed"] == [f"{site.url}/p0"]
    assert dumped(product)[f"{site.url}/p0"].endswith("3 EUR. Hooray")
    assert site.hits("/p7") == 1
    assert not openai.searchable()

    site.routes = {"/": page("home")}
    assert update(product, expect=1)[0]["removed"] == []


def test_each_store_gets_its_own_crawl(site, product, openai):
    site.hub(3)
    crawl(product, site)
    crawl(product, site, "--vector-store", STORE, "--exclude", "/p0")
    crawl(product, site, "--vector-store", "second", "--exclude", "/p1")
    site["/p2"] = priced("p2", 3)
    assert [line["store"] for line in update(product)] == [STORE, "second"]
    assert openai.searchable().keys() == {f"{site.url}/{path}" for path in ("", "p1", "p2")}
    assert "3 EUR" in openai.searchable()[f"{site.url}/p2"][0]


@pytest.mark.parametrize(
    ("variable", "value"),
    [("SITECRAWLER_HEADERS", '{"127.0.0.1": {"Cookie": "opensesame"}}'), ("SITECRAWLER_SCRAPERS", "parts")],
)
def test_a_site_is_not_crawled_without_its_login_or_its_scraper(site, product, parts, variable, value):
    site.hub(1)
    product.env[variable] = value
    crawl(product, site)
    assert update(product)[0]["state"] == "ok"
    del product.env[variable]
    site.log.clear()
    assert variable in update(product, expect=1)[0]["error"]
    assert variable in product.command("status", expect=1)
    assert not site.log
    assert not on_disk(product, "opensesame")


def test_nor_without_its_pipeline(site, product, parts):
    site.hub(1)
    crawl(product, site, *SHOUT)
    parts.unlink()
    assert "parts.Shout" in update(product, expect=1)[0]["error"]


@pytest.mark.parametrize(
    "setting",
    [
        "SHOP_API_KEY=opensesame",
        "MIRROR=ftp://ann:opensesame@host/",
        'DEFAULT_REQUEST_HEADERS={"Cookie": "opensesame"}',
    ],
)
def test_a_secret_setting_is_not_kept_and_comes_from_the_environment(site, product, setting):
    site.hub(1)
    crawl(product, site, "--set", setting)
    name, _, value = setting.partition("=")
    assert name in update(product, expect=1)[0]["error"]
    product.env[name] = value
    assert update(product)[0]["state"] == "ok"
    assert not on_disk(product, "opensesame")


def test_a_crash_costs_its_site_alone(site, other, product, parts):
    site.hub(2)
    other.hub(2)
    crawl(product, site, *SHOUT)
    crawl(product, other)
    other["/p0"], product.env["CRASH"] = priced("p0", 3), "1"
    lines = {line["state"]: line for line in update(product, expect=1)}
    assert "code 9" in lines["failed"]["error"]
    assert lines["ok"]["changed"] == [f"{other.url}/p0"]
    del product.env["CRASH"]
    assert {line["state"] for line in update(product)} == {"ok"}


def test_a_process_that_hangs_is_ended(site, product, parts):
    site.hub(1)
    crawl(product, site, *SHOUT, "--set", "SITECRAWLER_STALL_TIMEOUT=3")
    parts.write_text("import time; time.sleep(600)")
    assert "hung" in update(product, expect=1)[0]["error"]


def test_a_site_that_was_down_is_tried_once_more(site, product):
    site.hub(1)
    crawl(product, site, "--set", "RETRY_TIMES=0")
    answers = [Reply(status=503)]
    site["/"] = lambda request: answers.pop() if answers else priced("home", 3, "/p0")
    assert update(product)[0]["changed"] == [f"{site.url}/"]


def start_update(product, *words):
    product.jobs.append(Job([sys.executable, "-m", "sitecrawler", "update", *words], product.env))
    return product.jobs[-1]


def test_a_kill_of_the_update_alone_stops_its_crawls_and_the_next_goes_on(site, product, redis):
    site.hub(3)
    crawl(product, site)
    release = threading.Event()
    site["/p0"], site["/p1"] = priced("p0", 3), lambda request: release.wait(30) and page("p1")
    site.log.clear()
    job = start_update(product)
    wait_for(lambda: site.hits("/p1"))
    [child] = Path(f"/proc/{job.process.pid}/task/{job.process.pid}/children").read_text().split()
    os.kill(job.process.pid, signal.SIGKILL)
    wait_for(lambda: not Path(f"/proc/{child}/cwd").exists())
    release.set()
    assert update(product)[0]["changed"] == [f"{site.url}/p0"]


def test_two_updates_at_once_do_no_harm(site, product, openai):
    site.hub(12)
    crawl(product, site, "--vector-store", STORE)
    site["/p0"] = Reply(priced("p0", 3), delay=2)
    jobs = [start_update(product), start_update(product), start_update(product, "--quick")]
    assert [job.wait()[0] for job in jobs] == [0, 0, 0]
    assert openai.uploads == 14
    assert len(openai.searchable()) == 13


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        (page("terms", head="<meta name=robots content=noindex>"), "noindex"),
        (Reply(status=500), "HTTP 500"),
        (redirect("/"), "redirects"),
        (redirect("/p0"), None),
    ],
)
def test_a_required_page_must_be_read_and_stored(site, product, terms, cause):
    site["/"], site["/terms"], site["/p0"] = page("home", "/terms", "/p0"), page("terms"), page("p0")
    product.crawl(site.url, require="/terms*")
    site["/terms"] = terms
    [line] = update(product, expect=1 if cause else 0)
    assert not cause or ("/terms*" in line["error"] and cause in line["error"])


def test_a_file_gives_options_over_those_of_the_last_crawl(site, other, product, tmp_path):
    site.hub(3)
    other.hub(1)
    crawl(product, site, "--exclude", "/p0")
    file = tmp_path / "sites.csv"
    file.write_text(f"URL;Depth;Allow private\n{site.url};0;\nto be asked;;\n{other.url};;yes\n")
    digest = product.command("update", "--from", file, expect=1)
    assert "row 3 (to be asked)" in digest
    assert f"{other.url}/p0" in dumped(product)

    site["/p1"] = priced("p1", 3)
    file.write_text(f"URL\n{site.url}\n")
    ok, unlisted = update(product, "--from", file)
    assert ok["changed"] == [f"{site.url}/p1"]
    assert site.hits("/p0") == 0
    assert unlisted["state"] == "unlisted"
    product.command(*unlisted["notes"][0].partition("sitecrawler ")[2].split())
    assert len(update(product, "--from", file)) == 1


def test_forgetting_the_pages_keeps_what_they_said(site, product, openai):
    site["/"] = priced("home", 3)
    crawl(product, site, "--vector-store", STORE)
    product.command("forget", site.url, "--only", "pages")
    assert not openai.searchable()
    assert not dumped(product)
    assert "3 EUR" in product.command("changes", "--since", "1h", "--json")
    assert json.loads(product.command("status", "--json"))[0]["state"] == "retired"
    assert update(product) == []
    crawl(product, site)
    assert update(product)[0]["state"] == "ok"


def test_the_python_api(site, product, here, tmp_path):
    site.hub(2)
    crawl(product, site)
    here()
    site["/p0"] = priced("p0", 3)
    [result] = sitecrawler.update(pages=f"{site.url}/p0")
    assert (result.state, result.changed) == ("ok", [f"{site.url}/p0"])
    assert [change.site for change in sitecrawler.changes()] == [result.site]
    assert sitecrawler.status()[0].size == next(product.data.glob("*.txt")).stat().st_size

    (tmp_path / "sites.csv").write_text(f"URL\n{site.url}\nnone")
    with pytest.raises(sitecrawler.SitecrawlerError, match="row 3") as raised:
        sitecrawler.update(file=tmp_path / "sites.csv")
    assert raised.value.updates[0].state == "ok"
    assert sitecrawler.forget(site.url)
    assert not sitecrawler.status()


def test_a_copy_of_the_data_folder_is_a_whole_back_up(site, product, openai, tmp_path):
    site.hub(3)
    crawl(product, site, "--vector-store", STORE, "--exclude", "/p2")
    archive = tmp_path / "back-up.tar"
    subprocess.run(["tar", "-cf", archive, "-C", product.data, "."], check=True)
    site["/p0"] = priced("p0", 3)
    update(product)
    product.data = tmp_path / "restored"
    product.data.mkdir()
    product.env["SITECRAWLER_DATA_DIR"] = str(product.data)
    subprocess.run(["tar", "-xf", archive, "-C", product.data], check=True)
    assert update(product)[0]["changed"] == [f"{site.url}/p0"]
    assert {url: len(texts) for url, texts in openai.searchable().items()} == dict.fromkeys(dumped(product), 1)
    assert site.hits("/p2") == 0
