"""A page that is taken for idle is read at once, so it must have no way left to change its text."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from scrapy.http import Response

from sitecrawler.download.relay import Relay, Rendering
from sitecrawler.download.tab import Tab
from tests.stage.website import page

URL = "http://127.0.0.1/"  # never reached: the relay answers every request
UNDER_WAY = [
    "(function again() { setTimeout(again, 2000) })()",
    "setInterval(() => {}, 2000)",
    "setInterval('1', 2000)",
    "(function again() { requestAnimationFrame(again) })()",
    "(function again() { requestIdleCallback(again) })()",
    "const {port1, port2} = new MessageChannel(); (port1.onmessage = () => port2.postMessage(0))()",
    "document.body.animate({opacity: 0}, 1e6)",
    "new ResizeObserver(() => fetch('/data')).observe(document.body)",
    "new IntersectionObserver(() => {}, {delay: 300}).observe(document.body)",
    "document.body.attachShadow({mode: 'closed'})",
    "document.body.setHTMLUnsafe('<p><template shadowrootmode=open></template>')",
    "AbortSignal.timeout(250)",
    "addEventListener('scroll', () => {})",
    "onscroll = () => {}",
    "fetch('/data')",
    "import('/module.js')",
    "indexedDB.open('texts')",
    "new Worker('data:,')",
    "location = '/elsewhere'",
    "document.body.append(document.createElement('iframe'))",
]
DONE = [
    "document.body.append('more')",
    "clearTimeout(setTimeout(() => {}, 2000)); clearTimeout(setInterval(() => {}, 2000))",
    "setTimeout((a, b) => document.title = a + b, 0, 1, 2); requestAnimationFrame(() => {})",
    "setInterval(() => {}, 600000)",
    "addEventListener('load', () => {})",
]


@asynccontextmanager
async def open_tab(chromium):
    from playwright.async_api import async_playwright

    async def fetch(request):
        return Response(request.url, headers={"Content-Type": "text/javascript"})

    async with async_playwright() as playwright:
        flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = await playwright.chromium.launch(executable_path=chromium, args=flags)
        yield await Tab.open(browser, "test", Relay(fetch))


async def show(tab, script):
    await tab.show(Rendering(Response(URL), f"<body>Text<script>{script}</script>", lambda url: True))


def test_only_a_page_with_nothing_under_way_is_idle(each_browser):
    async def is_ever_idle(tab, tries):
        for _ in range(tries):
            if await tab.idle.is_idle():
                return True
            await asyncio.sleep(0.03)
        return False

    async def check():
        async with open_tab(each_browser) as tab:
            for script in UNDER_WAY + DONE:
                await show(tab, script)
                is_done = script in DONE
                assert await is_ever_idle(tab, 200 if is_done else 5) == is_done, script
                assert await tab.clear()

    asyncio.run(check())


def test_a_crash_fails_the_wait_and_retires_the_tab(each_browser):
    from playwright.async_api import Error

    async def check():
        async with open_tab(each_browser) as tab, asyncio.timeout(30):
            await show(tab, "")
            crash = (await tab.page.context.new_cdp_session(tab.page)).send("Page.crash")
            assert tab.is_usable
            with pytest.raises(Error):
                await crash
            with pytest.raises(Error):
                await tab.idle.is_idle()
            assert not tab.is_usable

    asyncio.run(check())


def test_the_watch_breaks_no_script_and_a_page_at_work_is_waited_for(site, product, each_browser):
    read_only = "var navigator = 1; window.crypto = {}; late.append(navigator.appName + typeof crypto.getRandomValues)"
    # As React prepares an update: in slices of a few milliseconds, with no timer and no change to the page.
    sliced = """const {port1, port2} = new MessageChannel(), end = Date.now() + 1500;
        port1.onmessage = () => {
          for (const pause = Date.now() + 5; Date.now() < pause;);
          if (Date.now() < end) port2.postMessage(0); else late.append("Prepared at last.");
        };
        port2.postMessage(0);"""
    site["/"] = page("home", "/sliced", extra=f"<p id='late'></p><script>{read_only}</script>")
    site["/sliced"] = page("sliced", extra=f"<p id='late'></p><script>{sliced}</script>")
    pages = product.crawl(site.url, render="always").pages
    assert "Netscapefunction" in pages[f"{site.url}/"] and "Prepared at last." in pages[f"{site.url}/sliced"]
