"""Renders pages in Chromium, which starts on first need.

The browser has no network of its own: no name resolves in it. relay.py answers its requests.
"""

import asyncio
import os
import time
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING

from sitecrawler.download.failures import NotFetched
from sitecrawler.download.relay import Relay, Rendering
from sitecrawler.download.requests import Fetch
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.system.interrupts import Interrupts

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page

_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--no-first-run",
)
_NO_SOCKETS = "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name]"
_PAGES_AT_ONCE = 3
# Seconds: without change before a page is done, or a blank one; of constant change; for a page in all.
_QUIET, _QUIET_WHEN_BLANK, _RESTLESS, _PATIENCE = 0.4, 3.0, 15.0, 120.0
_BLANK = 80  # characters, about as many as a menu or "Loading…" has
# With the open shadow roots, which page.content() leaves out.
_MARKUP = """() => {
  const shadowRoots = [], look = root => root.querySelectorAll("*").forEach(({shadowRoot}) => {
    if (shadowRoot) { shadowRoots.push(shadowRoot); look(shadowRoot); }
  });
  look(document);
  const root = document.documentElement, opening = root.cloneNode().outerHTML.replace("</html>", "");
  return "<!doctype html>" + opening + (root.getHTML?.({shadowRoots}) ?? root.innerHTML);
}"""


class Renderer:
    def __init__(self, program: str, user_agent: str, fetch: Fetch, interrupts: Interrupts) -> None:
        self._program = program
        self._user_agent = user_agent
        self._relay = Relay(fetch)
        self._interrupts = interrupts
        self._stack = AsyncExitStack()
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._room = asyncio.Semaphore(_PAGES_AT_ONCE)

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
                    with self._interrupts.timed_wait():
                        async with asyncio.timeout(_PATIENCE):
                            await page.goto(rendering.response.url, wait_until="commit")
                            await _settle(page, rendering)
                            rendering.html = str(await page.evaluate(_MARKUP))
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
