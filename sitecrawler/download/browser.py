"""Renders pages in Chromium, which starts on first need.

The browser has no network of its own: no name resolves in it. relay.py answers its requests.
"""

import asyncio
import os
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING

from sitecrawler.download.failures import NotFetched
from sitecrawler.download.reading import Reader
from sitecrawler.download.relay import Relay, Rendering, serve_moved_modules
from sitecrawler.download.requests import Fetch
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.system.interrupts import Interrupts

if TYPE_CHECKING:
    from playwright.async_api import Browser

_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--no-first-run",
)
_NO_SOCKETS = "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name]"
PAGES_AT_ONCE = 3
_PATIENCE = 120.0  # seconds for a page to load


class Renderer:
    def __init__(self, program: str, user_agent: str, fetch: Fetch, interrupts: Interrupts) -> None:
        self._program = program
        self._user_agent = user_agent
        self._relay = Relay(fetch)
        self._interrupts = interrupts
        self._stack = AsyncExitStack()
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._room = asyncio.Semaphore(PAGES_AT_ONCE)

    async def render(self, rendering: Rendering) -> None:
        from playwright.async_api import Error

        try:
            async with self._room:
                self._interrupts.check()
                # A context for each page: closing it frees all that the page held.
                context = await (await self._start()).new_context(
                    user_agent=self._user_agent, service_workers="block", accept_downloads=False
                )
                try:
                    await context.add_init_script(_NO_SOCKETS)
                    await context.route("**/*", partial(self._relay.serve, rendering))
                    page = await context.new_page()
                    await serve_moved_modules(rendering, await context.new_cdp_session(page))
                    reader = Reader(page, rendering)
                    with self._interrupts.timed_wait():
                        async with asyncio.timeout(_PATIENCE):
                            await page.goto(rendering.response.url, wait_until="commit")
                            await reader.wait()
                        await reader.read_on()
                finally:
                    await context.close()
        except TimeoutError:
            raise NotFetched(
                Reason(Code.TIMEOUT, f"timeout: the browser did not finish in {_PATIENCE:.0f} s")
            ) from None
        except Error as error:
            raise NotFetched(
                Reason(Code.BROWSER_FAILED, f"the browser failed: {error.message.splitlines()[0]}")
            ) from None
        self._interrupts.check()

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
