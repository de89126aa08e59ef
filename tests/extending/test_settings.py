"""Scrapy's settings, its commands, other spiders, and the manual's examples."""

import json
import re
import shlex
from pathlib import Path

import pytest

import sitecrawler
from sitecrawler import OptionError
from sitecrawler.config.components import Components
from sitecrawler.config.scrapy_settings import options_from, project_values, warnings_about
from tests.stage.components import Redact
from tests.stage.http import Reply
from tests.stage.website import page, plain, prose, redirect, with_etag

GUIDE = Path("docs/extending.md").read_text()


def test_a_setting_stands_for_its_option_unless_that_is_given():
    given = {"DOWNLOAD_DELAY": "2", "CONCURRENT_REQUESTS": 16, "CONCURRENT_REQUESTS_PER_DOMAIN": "3"}
    given |= {"ROBOTSTXT_OBEY": "False", "DEPTH_LIMIT": "0"}
    options = options_from({"url": "a.test"}, given)
    assert (options.delay, options.concurrency, options.robots, options.depth) == (2, 3, False, None)
    options = options_from({"url": "a.test", "delay": 0, "robots": True}, given)
    assert (options.delay, options.robots) == (0, True)
    with pytest.raises(OptionError, match="DOWNLOAD_DELAY"):
        options_from({"url": "a.test"}, {"DOWNLOAD_DELAY": "soon"})


def test_only_settings_that_cannot_work_are_warned_of():
    assert warnings_about(project_values() | {"RETRY_TIMES": 1, "MY_OWN": 1}) == []
    lines = warnings_about({"JOBDIR": "job", "DOWNLOAD_VERIFY_CERTIFICATES": "False", "REDIRECT_ENABLED": False})
    assert [line.split()[2] for line in lines] == ["JOBDIR", "REDIRECT_ENABLED", "DOWNLOAD_VERIFY_CERTIFICATES"]


@pytest.mark.parametrize(
    "pair",
    [
        "RETRY_TIMES=many",
        "LOG_LEVEL=loud",
        "ITEM_PIPELINES=mine.Redact",
        'EXTENSIONS={"no.Such": 1}',
        "JOBDIR",
        "ITEM_PIPELINE={}",
    ],
)
def test_a_bad_setting_is_named_before_any_request(site, product, pair):
    output = product.command("crawl", site.url, "--set", pair, expect=2)
    assert pair.partition("=")[0] in output and "Traceback" not in output and not site.log


@pytest.mark.parametrize(
    "settings, hits", [({"RETRY_ENABLED": False}, (1, 1)), ({"RETRY_TIMES": 4, "RETRY_HTTP_CODES": "403"}, (1, 5))]
)
def test_retries(site, product, settings, hits):
    site.hub(2)
    site["/p0"], site["/p1"] = Reply(status=500), Reply(status=403)
    product.settings |= settings
    product.crawl(site.url)
    assert (site.hits("/p0"), site.hits("/p1")) == hits


def test_closespider_is_a_limit_under_which_runs_take_turns(site, product):
    paths = site.hub(20)
    product.settings["CLOSESPIDER_ITEMCOUNT"] = 4
    first, second = (product.crawl(site.url, concurrency=1) for _ in range(2))
    assert 4 <= len(first.pages) < len(second.pages) <= len(paths) and not second.report["complete"]
    assert "Cut short by CLOSESPIDER_ITEMCOUNT" in second.output


def test_the_http_cache_holds_no_304_and_no_secret(site, product, tmp_path):
    site["/"], site["/old"], site["/a"] = with_etag(page("home", "/old")), redirect("/a"), with_etag(page("a"))
    product.env["SITECRAWLER_HEADERS"] = json.dumps({site.url: {"X-Token": "hunter2"}})
    before = product.crawl(site.url).pages
    product.settings |= {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": tmp_path / "cache"}
    product.crawl(site.url)
    site.log.clear()
    assert product.crawl(site.url).pages == before and not site.log
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.glob("cache/**/*") if path.is_file())
    del product.env["SITECRAWLER_HEADERS"]
    product.crawl(site.url)
    assert site.hits("/a") == 1, "what a login saw is not given to a crawl without it"


def test_autothrottle_stats_signals_and_the_log(site, product):
    site["/"], site["/a"] = page("home", "/a", "/gone"), page("a", "/", "/gone")
    product.use("EXTENSIONS", "Listen")
    product.settings |= {"LOG_LEVEL": "INFO", "AUTOTHROTTLE_START_DELAY": 0.05, "JOBDIR": "nowhere"}
    product.settings |= {"AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_DEBUG": True}
    output = product.crawl(site.url, sitemap=False).output
    stats = {name: int(count) for name, count in re.findall(r"'([\w/]+)': (\d+)[,}]", output)}
    expected = {"downloader/response_status_count/200": 2, "downloader/request_count": 5, "item_scraped_count": 2}
    expected |= {"scheduler/enqueued/redis": 3, "scheduler/dequeued/redis": 3, "dupefilter/filtered": 2}
    expected |= {"heard/request_scheduled": 3, "heard/response_received": 5, "heard/bytes_received": 5}
    expected |= {"sitecrawler/outcome/added": 2, "sitecrawler/reason/http/not_found": 1}
    assert {name: stats.get(name) for name in expected} == expected
    assert f"INFO: failed: {site.url}/gone" in output and "slot: site | conc" in output and "JOBDIR has no" in output


def test_settings_in_the_python_api(site, here):
    site["/"], site["/robots.txt"] = page("home", extra="<p>SECRET</p>"), plain("User-agent: *\nDisallow: /")
    here()
    settings = {"ITEM_PIPELINES": {Redact: 300}, "ROBOTSTXT_OBEY": False, "JOBDIR": Path("job")}
    for reused in (False, True):
        result = sitecrawler.crawl(site.url, allow_private=True, max_age="1h", settings=settings)
        assert "[redacted]" in next(result.documents()).text and "JOBDIR" in result.warnings[0]
        assert result.reused == reused
    with pytest.raises(sitecrawler.ComponentError, match="FailsToOpen"):
        sitecrawler.crawl(site.url, settings={"ITEM_PIPELINES": {"tests.stage.components.FailsToOpen": 1}})
    with pytest.raises(OptionError, match="process of its own"):
        sitecrawler.crawl(site.url, settings={"ITEM_PIPELINES": {type("Mine", (), {"__module__": "__main__"}): 1}})


def test_shell_fetch_and_an_ordinary_spider(site, product, tmp_path):
    site["/old"], site["/a"] = redirect("/a"), page("heading")
    assert "heading" in product.python("-m", "scrapy", "shell", f"{site.url}/old", "-c", "response.css('h1').get()")
    assert prose("heading") in product.python("-m", "scrapy", "fetch", f"{site.url}/old")
    (tmp_path / "plain.py").write_text(
        "import scrapy\nclass Plain(scrapy.Spider):\n    name = 'plain'\n"
        "    async def start(self):\n        yield scrapy.Request(self.url)\n"
        "    def parse(self, response):\n        yield {'h1': response.css('h1::text').get()}\n"
    )
    product.env["PYTHONPATH"] = str(tmp_path)
    words = ["crawl", "plain", "-s", "SPIDER_MODULES=plain", "-a", f"url={site.url}/old", "-o", "-:jsonl"]
    assert product.python("-m", "scrapy", *words) == '{"h1": "heading"}\n' and not product.data.exists()


@pytest.mark.parametrize(
    "rule, told",
    [
        ("rules = [Rule(callback='parse')]", "a callback"),
        ("rules = [Rule(LinkExtractor(restrict_css='a'))]", "restrict"),
        ("start_urls = ['/a']", "start_urls"),
        ("parse = lambda self, response: None", "has parse"),
    ],
)
def test_what_a_subclass_declares_in_vain_is_refused(site, product, tmp_path, rule, told):
    spider = re.sub(r"rules = .*", rule, example("docs_spider.py"))
    (tmp_path / "mine.py").write_text(spider)
    output = product.python("-m", "scrapy", "runspider", tmp_path / "mine.py", "-a", f"url={site.url}", expect=2)
    assert told in output and not site.log


@pytest.mark.parametrize(
    "setting, name",
    [("ITEM_PIPELINES", "NeedsArguments"), *(("SPIDER_MIDDLEWARES", n) for n in ("NotAsync", "OddNames"))],
)
def test_a_malformed_component_is_named(setting, name):
    with pytest.raises(OptionError, match=name):
        Components.load({setting: {f"tests.stage.components.{name}": 1}})


@pytest.mark.parametrize("runner", ["CrawlerProcess", "AsyncCrawlerProcess"])
def test_a_subclass_under_scrapys_own_runners_outside_the_project(site, product, runner):
    site["/"], site["/a"], site["/b"] = page("home", "/a", "/b"), page("a"), page("b")
    script = f"""
import sys, scrapy.crawler
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from sitecrawler.spiders.site import SiteSpider
class Section(SiteSpider):
    def __init__(self, section, **more):
        self.rules = [Rule(LinkExtractor(allow=section))]
        super().__init__(**more)
process = scrapy.crawler.{runner}({{"LOG_LEVEL": "WARNING"}})
process.crawl(Section, url=sys.argv[1], section="/a", allow_private=True, delay=0)
process.start()"""
    assert product.python("-c", script, site.url) == ""
    assert [url for _, url in json.loads(product.dumps()[0].read_bytes())] == [f"{site.url}/", f"{site.url}/a"]
    assert "ERROR: Cannot crawl" in product.python("-c", script, f"{site.url}/missing")


def example(name):
    return re.search(rf"```python\n(# {re.escape(name)}\n.*?)```", GUIDE, re.DOTALL)[1]


def test_the_guides_examples(site, product, tmp_path, monkeypatch):
    site["/"] = page("home", "/docs/a", "/docs/old/b", "/drafts/c")
    site["/docs/a"], site["/docs/old/b"] = page("a", extra="<p>Use sk-abc123def456.</p>"), page("b")
    site["/drafts/c"], site["/behind"] = page("c", "/behind"), page("behind")
    product.env["PYTHONPATH"] = str(Path.cwd())
    monkeypatch.chdir(tmp_path)
    for name in ("my_pipelines.py", "my_middlewares.py", "docs_spider.py", "app.py"):
        Path(name).write_text(example(name).replace('"example.com"', f'"{site.url}", allow_private=True'))
    commands = re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)
    runs = []
    for number, command in enumerate(commands):
        product.data = tmp_path / str(number)
        product.env["SITECRAWLER_DATA_DIR"] = str(product.data)
        site.log.clear()
        words = shlex.split(command.replace("\\\n", "").replace("example.com", site.url))
        if "=" in words[0]:
            product.env.update([words.pop(0).split("=")])
        product.python(*words[1:] if words[0] == "python" else ["-m", *words])
        pages = {url.removeprefix(site.url): text for text, url in json.loads(product.dumps()[0].read_bytes())}
        runs.append((pages, list(site.log)))
    (piped, _), (_, asked), (_, paced), (called, _), (ruled, _) = runs
    assert set(piped) == {"/", "/docs/a", "/docs/old/b", "/behind"} and "Use [redacted]." in piped["/docs/a"]
    assert {request.headers["Accept-Language"] for request in asked} == {"de"}
    assert "/docs/old/b" not in [request.target for request in asked]
    assert paced[-1].at - paced[0].at > 0.2 * (len(paced) - 2)
    assert "Use [redacted]." in called["/docs/a"] and set(ruled) == {"/", "/docs/a"}
