import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from sitecrawler.config.chromium import find_browser
from sitecrawler.config.tesseract import installed_languages
from sitecrawler.extraction.document import Ocr
from tests.stage.openai_standin import API_KEY, STORE, OpenAIStandIn
from tests.stage.product import Product
from tests.stage.servers import redis_server
from tests.stage.warm import warm_starts
from tests.stage.website import Website

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--renew-pages", action="store_true", help="write the expected Markdown in tests/pages anew")


@pytest.fixture
def site():
    with closing(Website()) as server:
        yield server


@pytest.fixture
def other():
    """A second site, on another loopback port."""
    with closing(Website()) as server:
        yield server


@pytest.fixture
def openai():
    with closing(OpenAIStandIn()) as server:
        yield server


@pytest.fixture(scope="session")
def quick_starts():
    with warm_starts():
        yield


@pytest.fixture
def product(tmp_path, openai, quick_starts):
    """The product with a key for the stand-in, and its embedded Redis unless the test asks for `redis`."""
    environment = {"OPENAI_API_KEY": API_KEY, "OPENAI_BASE_URL": f"{openai.url}/v1"}
    with closing(Product(tmp_path / "my data", environment)) as product:
        yield product


@pytest.fixture
def redis(product):
    """A Redis server of the user's own, named to the product in REDIS_URL."""
    with redis_server() as client:
        product.env["REDIS_URL"] = client.url
        yield client


@pytest.fixture
def sync(site, product):
    return lambda **options: product.crawl(site.url, vector_store=STORE, **options)


@pytest.fixture
def here(product, monkeypatch):
    """Gives this process the product's environment, as it is when called."""

    def adopt():
        for name in os.environ.keys() - product.env.keys():
            monkeypatch.delenv(name)
        for name, value in product.env.items():
            monkeypatch.setenv(name, value)

    return adopt


@pytest.fixture(scope="session")
def chromium():
    path = find_browser(os.environ.get("SITECRAWLER_BROWSER"))
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    return path


@pytest.fixture(params=["chromium", "chromium-headless-shell"])
def each_browser(request, product):
    """The full browser, and the headless shell that the image has."""
    if not (path := find_browser(request.param)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{request.param} is not installed")
    product.env["SITECRAWLER_BROWSER"] = path
    return path


@pytest.fixture(scope="session")
def tesseract():
    if not {"eng", "deu", "osd"} <= set(installed_languages()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Tesseract is not installed, with German")
    return Ocr(installed_languages())


@pytest.fixture
def tab(chromium):
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=chromium, args=flags)) as browser,
    ):
        yield browser.new_page(viewport={"width": 1100, "height": 900})
