"""A page that is taken for idle is read at once, so it must have no way left to change its text."""

import asyncio

from scrapy.http import Response

from sitecrawler.download.relay import Relay, Rendering
from sitecrawler.download.tab import Tab

URL = "http://127.0.0.1/"  # never reached: the relay answers every request
UNDER_WAY = [
    "(function again() { setTimeout(again, 2000) })()",
    "setInterval(() => {}, 2000)",
    "setInterval('1', 2000)",
    "(function again() { requestAnimationFrame(again) })()",
    "(function again() { requestIdleCallback(again) })()",
    "const {port1, port2} = new MessageChannel(); (port1.onmessage = () => port2.postMessage(0))()",
    "document.body.animate({opacity: 0}, 1e6)",
    "new IntersectionObserver(() => fetch('/data')).observe(document.body)",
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
]


def test_only_a_page_with_nothing_under_way_is_idle(chromium):
    from playwright.async_api import async_playwright

    async def fetch(request):
        return Response(request.url, headers={"Content-Type": "text/javascript"})

    async def is_ever_idle(tab, script, tries):
        await tab.show(Rendering(Response(URL), f"<body>Text<script>{script}</script>", lambda url: True))
        for _ in range(tries):
            if await tab.idle.is_idle():
                return True
            await asyncio.sleep(0.03)
        return False

    async def check():
        async with async_playwright() as playwright:
            flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
            browser = await playwright.chromium.launch(executable_path=chromium, args=flags)
            tab = await Tab.open(browser, "test", Relay(fetch))
            for script in UNDER_WAY + DONE:
                is_done = script in DONE
                assert await is_ever_idle(tab, script, 200 if is_done else 5) == is_done, script
                assert await tab.clear()

    asyncio.run(check())
