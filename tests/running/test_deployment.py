"""The package as it is installed, and as scrapyd runs it."""

import json
import shlex
import shutil
import subprocess
import sys
import time
import tomllib
import zipfile
from base64 import b64encode
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
import yaml

from sitecrawler.system.extras import EXTRAS, install_command
from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.product import wait_for
from tests.stage.servers import free_port, running
from tests.stage.website import html, page, pdf

BIN = Path(sys.executable).parent
WHERE = """
def where(html, url):
    return ({"content": __file__}, [], []) if url.endswith("/where") else None

custom_scraper_map["127.0.0.1"] = where
"""


def package_files():
    """The code, and the data beside it: run.lua, model.json, the report's files."""
    files = (path for path in Path("sitecrawler").rglob("[!.]*") if path.is_file())
    return {path.as_posix() for path in files if "__pycache__" not in path.parts}


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    shutil.copytree("sitecrawler", folder / "sitecrawler", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE"):
        shutil.copy(name, folder)
    return folder


def test_a_wheel_crawls_outside_the_checkout_with_the_guides_scraper(checkout, site, product, tmp_path, monkeypatch):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=checkout, check=True, capture_output=True
    )
    with zipfile.ZipFile(next(checkout.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        assert package_files() <= set(wheel.namelist())
    example = Path("examples/my_scrapers.py").absolute()
    assert example.read_text() in Path("docs/custom-scrapers.md").read_text()
    monkeypatch.chdir(tmp_path)
    product.through(site)
    product.env |= {"PYTHONPATH": str(tmp_path / "installed"), "SITECRAWLER_SCRAPERS": str(example)}
    assert "/installed/" in product.python("-c", "import sitecrawler; print(sitecrawler.__file__)")
    site["http://shop.example.com/"] = html('<a class="product-card" href="/bell">Bell</a>')
    site["http://shop.example.com/bell"] = html(
        '<article class="product"><h1>Bell</h1><p class="price">9 EUR</p></article>'
    )
    product.command(
        "crawl", "http://shop.example.com", "--allow-private", "--delay", "0", "--no-sitemap", "--exclude", "/a*"
    )
    record = json.loads((product.data / "shop.example.com.jsonl").read_bytes())
    assert (record["text"], record["infos"]) == ("Bell\n9 EUR", [{"tag": "price", "content": "9 EUR"}])


def test_scrapyd_runs_the_egg_on_a_schedule(checkout, site, other, product, openai, redis, tmp_path):
    def call(path, form=None):
        login = {"Authorization": f"Basic {b64encode(b'me:100% s3cret$').decode()}"}
        with build_opener(ProxyHandler({})).open(
            Request(f"{address}/{path}", form and form.encode(), login)
        ) as response:
            return json.load(response)

    def finished(count):
        wait_for(lambda: time.sleep(0.2) or len(call("listjobs.json")["finished"]) == count, 90)

    port, home = free_port(), tmp_path / "scrapyd"
    address = f"http://127.0.0.1:{port}"
    home.mkdir()
    (home / "scrapyd.conf").write_text(Path("deploy/scrapyd.conf").read_text().replace("6800", str(port)))
    (checkout / "scrapy.cfg").write_text(Path("scrapy.cfg").read_text().replace("6800", str(port)))
    with (checkout / "sitecrawler/custom_scrapers/__init__.py").open("a") as registry:
        registry.write(WHERE)
    site["/"], site["/where"], site["/t.pdf"] = page("home", "/where", "/t.pdf"), page("where"), pdf("Terms.")
    other.hub(2)
    other["/p1"] = Reply(page("p1"), delay=600)
    (sites := tmp_path / "sites.toml").write_text(f"""scrapyd = "{other.url}"
        [defaults]
        every = "6h"
        delay = 0
        allow_private = true
        vector_store = "{STORE}"
        [[sites]]
        url = "{site.url}"
        workers = 2
        exclude = ["/a", "/b"]
        [[sites]]
        url = "{other.url}"
        name = "second"
        """)
    # As in compose.yaml, there is a login, and the environment's address takes the place of the file's.
    login = {"SCRAPYD_USERNAME": "me", "SCRAPYD_PASSWORD": "100% s3cret$"}
    product.env |= {"SITECRAWLER_SCRAPYD": address, **login}
    # This checkout, on PYTHONPATH, stands for an installed copy that would shadow the egg.
    environment = {**product.env, "PYTHONPATH": str(Path.cwd())}
    with running([BIN / "scrapyd", "--pidfile="], port, cwd=home, env=environment):
        subprocess.run([BIN / "scrapyd-deploy"], cwd=checkout, env=product.env, check=True, capture_output=True)
        with zipfile.ZipFile(next(home.rglob("*.egg"))) as egg:
            assert package_files() <= set(egg.namelist())
        for name, problem in ("SCRAPYD_USERNAME", "asks for a login"), ("SCRAPYD_PASSWORD", "refused the login"):
            product.env[name] = ""
            assert problem in product.command("schedule", sites, expect=1)
            product.env |= login
        assert product.command("schedule", sites).count("submitted") == 3
        finished(2), wait_for(lambda: other.hits("/p1"))
        again = product.command("schedule", sites)
        assert "not due" in again and "second: already running" in again and "submitted" not in again
        call("cancel.json", f"project=sitecrawler&job={call('listjobs.json')['running'][0]['id']}")
        finished(3)
        assert "interrupted" in product.command("status", "second", expect=1)
        other["/p1"] = page("p1")
        redis.hset("sitecrawler:site:second:meta", "submitted_at", time.time() - 700)
        assert product.command("schedule", sites).count("submitted") == 1
        call("schedule.json", f"project=sitecrawler&spider=site&url={site.url}/private&site_name=unguarded")
        finished(5)
    pages = {url: text for dump in product.dumps() for text, url in json.loads(dump.read_bytes())}
    assert len(pages) == 6 == redis.zcard("vs_files") and other.hits("/") == 1
    openai.assert_holds(set(pages))
    assert pages[f"{site.url}/where"].startswith(str(home / "eggs")) and ".egg/" in pages[f"{site.url}/where"]
    assert any("Stopped by SIGINT" in log.read_text() for log in home.glob("logs/*/*/second-*.log"))
    statuses = {one["site"]: one for one in json.loads(product.command("status", "--json", expect=1))}
    assert "allow_private" in statuses.pop("unguarded")["problems"][0] and not site.hits("/private")
    assert [(one["state"], one["files"], one["overdue"]) for one in statuses.values()] == [("ok", 3, False)] * 2
    redis.hset("sitecrawler:site:second:meta", "every", 0.001)
    assert "overdue" in product.command("status", "second", expect=1)


def test_several_scrapyd_machines_need_redis_url(site, other, product, tmp_path):
    (sites := tmp_path / "sites.toml").write_text(
        f'scrapyd = ["{site.url}", "{other.url}"]\n[[sites]]\nurl = "a.test"\nevery = "1d"'
    )
    assert "REDIS_URL" in product.command("schedule", sites, expect=2) and not site.log


def test_compose_gives_scrapyd_a_login_and_the_schedule_its_own_network():
    services = yaml.safe_load(Path("deploy/compose.yaml").read_text())["services"]
    for name in "SCRAPYD_USERNAME", "SCRAPYD_PASSWORD":
        assert all(services[one]["environment"][name].startswith(f"${{{name}:?") for one in ("scrapyd", "schedule"))
    assert [port for one in services.values() for port in one.get("ports", [])] == ["127.0.0.1:6800:6800"]
    assert not any("network_mode" in one for one in services.values())
    assert "BIND_ADDRESS" not in Path("deploy/Dockerfile").read_text()


def test_a_message_installs_what_its_extra_declares_into_this_python():
    declared = tomllib.loads(Path("pyproject.toml").read_text())["project"]["optional-dependencies"]
    for extra, requirements in EXTRAS.items():
        words = shlex.split(install_command(*requirements))
        assert sys.executable in words and words[-len(requirements) :] == declared[extra]
