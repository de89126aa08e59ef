"""Renders pages in Chromium, which starts on first need.

The browser has no network of its own: no name resolves in it. Each request that a page makes is handed to the crawl's
downloader, so the address guard, robots.txt, the delay and the size limit all hold inside it.
"""

import asyncio
import os
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from scrapy.http import Response

from sitecrawler.discovery import urls
from sitecrawler.interrupts import Aborted, Interrupts
from sitecrawler.middlewares.failures import NotFetched
from sitecrawler.middlewares.requests import Fetch, follow_redirects, header, make_request

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Route

_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--no-first-run",
)
_NO_SOCKETS = "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name]"
_PAGES_AT_ONCE = 3
_MAX_REQUESTS = 300
_CACHE_BYTES = 32 << 20
_QUIET, _QUIET_WHEN_BLANK, _RESTLESS, _PATIENCE = 0.4, 3.0, 15.0, 120.0
_BLANK = 80  # characters, about as many as a menu or "Loading…" has
_TRANSPORT_HEADERS = (
    "content-encoding",
    "content-length",
    "transfer-encoding",
    "connection",
    "accept-encoding",
    "host",
)


@dataclass
class Rendering:
    url: str
    html: str = ""
    navigations: list[str] = field(default_factory=list)  # where its scripts and frames tried to go
    requests: int = 0
    pending: int = 0
    shown: bool = False
    trouble: str = ""  # a script or data of the site's own that did not load


class Renderer:
    def __init__(self, program: str, user_agent: str, fetch: Fetch, interrupts: Interrupts) -> None:
        self._program = program
        self._user_agent = user_agent
        self._download = fetch
        self._interrupts = interrupts
        self._stack = AsyncExitStack()
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._room = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._scripts: OrderedDict[str, Response] = OrderedDict()

    async def render(self, url: str, html: str, on_site: Callable[[str], bool]) -> Rendering:
        from playwright.async_api import Error

        rendering = Rendering(url)
        try:
            async with self._room:
                self._interrupts.check()
                # A context for each page: closing it frees all that the page held.
                context = await (await self._start()).new_context(
                    user_agent=self._user_agent, service_workers="block", accept_downloads=False
                )
                try:
                    await context.add_init_script(_NO_SOCKETS)
                    await context.route("**/*", partial(self._serve, rendering, html, on_site))
                    page = await context.new_page()
                    with self._interrupts.allowed():
                        async with asyncio.timeout(_PATIENCE):
                            await page.goto(url, wait_until="commit")
                            await _settle(page, rendering)
                            rendering.html = await page.content()
                finally:
                    await context.close()
        except TimeoutError:
            raise NotFetched(f"timeout: the browser did not finish in {_PATIENCE:.0f} s") from None
        except Error as error:
            raise NotFetched(f"the browser failed: {error.message.splitlines()[0]}") from None
        self._interrupts.check()
        if rendering.trouble:
            # What a page shows when its data is missing must not replace what it showed with it.
            raise NotFetched(rendering.trouble)
        return rendering

    async def close(self) -> None:
        await self._stack.aclose()

    async def _start(self) -> "Browser":
        from playwright.async_api import async_playwright

        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                await self._stack.aclose()
                playwright = await self._stack.enter_async_context(async_playwright())
                self._browser = await playwright.chromium.launch(
                    executable_path=self._program,
                    args=_FLAGS,
                    # Chromium will not start its sandbox as root.
                    chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                    handle_sigint=False,
                    handle_sigterm=False,
                )
            return self._browser

    async def _serve(self, rendering: Rendering, html: str, on_site: Callable[[str], bool], route: "Route") -> None:
        from playwright.async_api import Error

        request, url = route.request, urls.resolve(rendering.url, route.request.url, tidy=False)
        rendering.requests += 1
        rendering.pending += 1
        try:
            # The page may be closed by the time that its answer is ready.
            with suppress(Error):
                if request.is_navigation_request() and not rendering.shown:
                    rendering.shown = True
                    await route.fulfill(body=html, content_type="text/html; charset=utf-8")
                elif url and request.is_navigation_request():
                    # It becomes a link, subject to scope. A 204 leaves the page where it is.
                    rendering.navigations.append(url)
                    await route.fulfill(status=204)
                elif url and request.resource_type in ("script", "xhr", "fetch") and rendering.requests < _MAX_REQUESTS:
                    await self._relay(route, url, on_site(url), rendering)
                else:
                    await route.abort()
        finally:
            rendering.pending -= 1

    async def _relay(self, route: "Route", url: str, is_own: bool, rendering: Rendering) -> None:
        try:
            response = self._scripts.get(url) or await self._fetch(route, url, is_own)
        except (NotFetched, Aborted) as error:
            if is_own and isinstance(error, NotFetched) and error.verdict == "failed":
                rendering.trouble = f"the page needs {url}, which failed: {error}"
            await route.abort()
            return
        if is_own and (response.status >= 500 or response.status == 429):
            rendering.trouble = f"the page needs {url}, which answers HTTP {response.status}"
        if 300 <= response.status < 400:
            await route.abort()
            return
        names = (name.decode() for name in response.headers)
        headers = {name: header(response, name) for name in names if name.lower() not in _TRANSPORT_HEADERS}
        await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _fetch(self, route: "Route", url: str, is_own: bool) -> Response:
        asked = route.request
        headers = {name: value for name, value in asked.headers.items() if name not in _TRANSPORT_HEADERS}
        meta = {"purpose": "asset", "third_party": not is_own}
        request = make_request(url, meta, method=asked.method, headers=headers, body=asked.post_data_buffer)
        # The browser would follow a redirect past the downloader.
        response = await follow_redirects(self._download, await self._download(request), "asset", lambda _: True)
        if asked.resource_type == "script" and response.status == 200:
            self._scripts[url] = response
            while sum(len(script.body) + 1000 for script in self._scripts.values()) > _CACHE_BYTES:
                self._scripts.popitem(last=False)
        return response


async def _settle(page: "Page", rendering: Rendering) -> None:
    """Waits until nothing is loading and the text has stopped changing, or has had its time."""
    size, changed, restless = -1, time.monotonic(), 0.0
    while restless < _RESTLESS:
        await asyncio.sleep(0.05)
        now = time.monotonic()
        latest = await page.evaluate("document.readyState == 'loading' ? -1 : document.body?.innerText.length ?? 0")
        restless += 0 if rendering.pending else 0.05
        if latest != size or latest < 0 or rendering.pending:
            size, changed = latest, now
        elif now - changed > (_QUIET if size > _BLANK else _QUIET_WHEN_BLANK):
            return
