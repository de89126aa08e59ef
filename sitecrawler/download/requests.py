"""Makes the requests of a crawl, and follows the redirects of those that are not pages."""

import string
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from sitecrawler.discovery import urls
from sitecrawler.download.failures import BadRedirect

MAX_HOPS = 10

Fetch = Callable[[Request], Awaitable[Response]]


def make_request(url: str, meta: dict[str, Any], **details: Any) -> Request:
    # One slot for all hosts, so that `concurrency` counts a worker's connections.
    return Request(url, meta={"verbatim_url": True, "download_slot": "site", **meta}, **details)


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace")


def redirect_target(response: Response) -> str | None:
    """Where a redirect leads, as written. None for any other answer."""
    if response.status not in (301, 302, 303, 307, 308):
        return None
    # Its bytes may be in any encoding, and go back to the server as they came.
    location = quote(response.headers.get("Location") or b"", safe=string.punctuation + " ")
    if not (target := location and urls.resolve(response.url, location, tidy=False)):
        raise BadRedirect(f"it redirects to something that is not an http or https URL: {location!r:.100}")
    return target


async def follow_redirects(
    fetch: Fetch, response: Response, meta: dict[str, Any], allowed: Callable[[str], object]
) -> Response:
    """The answer at the end of the redirects, or the redirect itself if it leads where it is not allowed."""
    for _ in range(MAX_HOPS):
        target = redirect_target(response)
        if not target or not allowed(target):
            break
        response = await fetch(make_request(target, meta))
    return response
