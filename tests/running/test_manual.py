"""The manual's `console` examples give the output that they show, and its links lead somewhere."""

import os
import re
import shutil
import sys
import threading
from contextlib import closing
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from examples.demo import QuietHandler
from tests.stage.openai_standin import API_KEY
from tests.stage.product import Job, Product

PROJECT = Path(__file__).parents[2]
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])
SHOWN_PORT, SHOWN_FOLDER = "8642", "/home/you/sitecrawler"
FIRST_CRAWL = f"sitecrawler crawl http://127.0.0.1:{SHOWN_PORT}/"
# Their examples need scrapyd, Docker or the benchmarks' sites.
NOT_ABOUT_THE_DEMO = ("deploying.md", "benchmarks.md")


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def fences(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def examples(page):
    """Each command, with the output that the page shows for it."""
    steps = [step for block in fences(page, "console") for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
    return [step.split("\n", 1) for step in steps]


def without_times(text):
    text = re.sub(r"\d{4}-\d\d-\d\d(T[\d:]+Z)?", "TIME", text)
    return re.sub(r", in \d+ s", ", in TIME", text).rstrip() + "\n"


def matches(shown, output):
    """A line of `...` stands for any lines."""
    lines = without_times(shown).splitlines(keepends=True)
    pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, without_times(output))


class Reader:
    """Someone in a folder of their own, who serves a copy of the demo site from it."""

    def __init__(self, folder):
        self.folder = folder
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder / "demo-site"))
        self.port = str(self.server.server_port)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def begin(self, data=None):
        shutil.rmtree(self.folder)
        shutil.copytree(PROJECT / "examples", self.folder / "examples")
        shutil.copytree(PROJECT / "examples/demo-site", self.folder / "demo-site")
        # Dated long ago, so that an edit never falls in the second that Last-Modified names.
        for file in (self.folder / "demo-site").iterdir():
            os.utime(file, (1e9, 1e9))
        if data:
            shutil.copytree(data, self.folder / "data")

    def run(self, command, environment):
        # The demo's server is also the proxy, so that no example can reach another host.
        proxy = f"http://127.0.0.1:{self.port}"
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        own = {"PATH": path, "http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"}
        with closing(Product(self.folder / "data", own | environment)) as product:
            script = f'cd "$0" && {command.replace(SHOWN_PORT, self.port)}'
            product.jobs.append(Job(["sh", "-c", script, str(self.folder)], product.env))
            code, output = product.jobs[0].wait()
        assert code == 0, f"{command}\n{output}"
        return output.replace(str(self.folder), SHOWN_FOLDER).replace(self.port, SHOWN_PORT)

    def close(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with closing(Reader(tmp_path_factory.mktemp("reader"))) as reader:
        yield reader


@pytest.fixture(scope="module")
def crawled(reader, tmp_path_factory):
    """The data folder after one crawl of the demo site."""
    reader.begin()
    reader.run(FIRST_CRAWL, {})
    return shutil.copytree(reader.folder / "data", tmp_path_factory.mktemp("crawled") / "data")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name not in NOT_ABOUT_THE_DEMO and examples(page)],
    ids=lambda page: page.name,
)
def test_the_examples_give_the_output_that_is_shown(page, reader, crawled, openai):
    steps = examples(page)
    reader.begin(None if steps[0][0] == FIRST_CRAWL else crawled)
    for code in fences(page, "python"):
        if named := re.match(r"# (\w+\.py)\n", code):
            (reader.folder / named[1]).write_text(code.replace(SHOWN_PORT, reader.port))
    environment = {"OPENAI_API_KEY": API_KEY, "OPENAI_BASE_URL": f"{openai.url}/v1"}
    outputs = [(command, shown, reader.run(command, environment)) for command, shown in steps]
    wrong = [f"$ {command}\n{output}" for command, shown, output in outputs if not matches(shown, output)]
    assert not wrong, "The page should show:\n" + "".join(wrong)


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    headings = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_and_anchor_resolves():
    links = [
        (page, urlsplit(address))
        for page in PAGES
        for token in tokens(page)
        for child in token.children or ()
        if (address := child.attrs.get("href") or child.attrs.get("src"))
    ]
    broken, reached = [], set()
    for page, link in links:
        if not link.scheme:
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            reached.add(target)
            if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
                broken.append(f"{page.name}: {link.geturl()}")
    assert broken == []
    assert set(PROJECT.glob("docs/*.md")) <= reached
