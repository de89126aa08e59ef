"""Answers the requests of a page in the browser through the crawl's own downloader.

So the SSRF guard and the size limit hold for all of them, and robots.txt and the delay for those to the site.
"""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scrapy.http import Response

from sitecrawler.discovery import urls
from sitecrawler.download.failures import REDIRECT_LOOP, NotFetched
from sitecrawler.download.requests import Fetch, follow_redirects, header, make_request
from sitecrawler.system.interrupts import Aborted

if TYPE_CHECKING:
    from playwright.async_api import Route

_MAX_REQUESTS = 500
_CACHE_BYTES = 32 << 20
_TRANSPORT = ("content-encoding", "content-length", "transfer-encoding", "connection", "accept-encoding", "host")


@dataclass
class Rendering:
    response: Response
    html: str  # as it was served, and in the end as it was rendered
    on_site: Callable[[str], bool]
    navigations: list[str] = field(default_factory=list)  # where its scripts and frames tried to go
    requests: int = 0
    pending: int = 0
    trouble: str = ""  # a script or data that did not load


class Relay:
    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch
        self._scripts: OrderedDict[str, Response] = OrderedDict()

    async def serve(self, rendering: Rendering, route: "Route") -> None:
        from playwright.async_api import Error

        rendering.requests += 1
        rendering.pending += 1
        try:
            # The page may be closed by the time that its answer is ready.
            with suppress(Error):
                await self._answer(rendering, route)
        finally:
            rendering.pending -= 1

    async def _answer(self, rendering: Rendering, route: "Route") -> None:
        asked, url = route.request, urls.resolve(rendering.response.url, route.request.url, tidy=False)
        if rendering.requests == 1:
            cookies = b"\n".join(rendering.response.headers.getlist("Set-Cookie")).decode(errors="replace")
            headers = {"Set-Cookie": cookies} if cookies else {}
            await route.fulfill(body=rendering.html, content_type="text/html; charset=utf-8", headers=headers)
        elif url and asked.is_navigation_request():
            # It becomes a link, subject to scope. A 204 leaves the page where it is.
            rendering.navigations.append(url)
            await route.fulfill(status=204)
        elif asked.resource_type == "stylesheet":
            # Applications wait for their styles, and show an error if these fail.
            await route.fulfill(body="", content_type="text/css")
        elif url and asked.resource_type in ("script", "xhr", "fetch") and rendering.requests < _MAX_REQUESTS:
            await self._pass_on(rendering, route, url)
        else:
            await route.abort()

    async def _pass_on(self, rendering: Rendering, route: "Route", url: str) -> None:
        try:
            response = self._scripts.get(url) or await self._download(rendering, route, url)
            if 300 <= response.status < 400:
                raise NotFetched(REDIRECT_LOOP)
        except (NotFetched, Aborted) as error:
            rendering.trouble = f"{url.partition('?')[0]}: {error}"
            await route.abort()
            return
        if response.status > 400 and response.status not in (404, 410):
            rendering.trouble = f"{url.partition('?')[0]}: HTTP {response.status}"
        names = (name.decode() for name in response.headers)
        headers = {name: header(response, name) for name in names if name.lower() not in _TRANSPORT}
        await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _download(self, rendering: Rendering, route: "Route", url: str) -> Response:
        asked = route.request
        headers = {name: value for name, value in asked.headers.items() if name not in _TRANSPORT}
        meta = {"purpose": "asset", "page": rendering.response.url, "third_party": not rendering.on_site(url)}
        request = make_request(url, meta, method=asked.method, headers=headers, body=asked.post_data_buffer)
        # The browser would follow a redirect past the downloader.
        response = await follow_redirects(self._fetch, await self._fetch(request), meta, lambda _: True)
        if asked.resource_type == "script" and response.status == 200:
            self._scripts[url] = response
            while sum(len(script.body) + 1000 for script in self._scripts.values()) > _CACHE_BYTES:
                self._scripts.popitem(last=False)
        return response
