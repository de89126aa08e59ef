"""The HTTP client: http and https, certificates verified, and no body past its limits of size and time.

A request's meta may hold `purpose`: `page` (the default, a page or a PDF), `robots`, `sitemap` or `asset`.
"""

import asyncio
import os
import time
from typing import Any

import aiohttp
from scrapy import Request
from scrapy.http import Response
from yarl import URL

from sitecrawler.config.options import Options
from sitecrawler.discovery.scope import NOT_A_PAGE
from sitecrawler.download.failures import NotFetched, Skipped, Unreachable
from sitecrawler.download.ssrf import Sessions, refusal_in
from sitecrawler.extraction import sitemaps
from sitecrawler.extraction.pdf import is_pdf
from sitecrawler.extraction.sniffing import SNIFF, is_page

_ROBOTS_BYTES = 1 << 20  # RFC 9309 asks for at least 500 KiB, and lets the rest be ignored
_ERROR_BYTES = 1 << 16  # reading a small error page keeps the connection usable
_SLOWEST = 2000  # bytes a second
_LONGEST = 900


class Client:
    def __init__(self, options: Options, trusted_url: str | None, patience: float) -> None:
        self._options = options
        self._patience = patience
        self._timeout = aiohttp.ClientTimeout(total=_LONGEST, connect=patience / 2, sock_read=patience)
        self._sessions = Sessions(options.allow_private, trusted_url)

    async def fetch(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except aiohttp.ClientConnectorCertificateError as error:
            reason = getattr(error.certificate_error, "verify_message", error.certificate_error)
            raise NotFetched(f"the TLS certificate is not trusted: {reason}") from None
        except aiohttp.ClientSSLError:
            raise NotFetched("the TLS handshake failed: if the site has no https, begin its URL with http://") from None
        except aiohttp.ClientConnectorDNSError as error:
            raise Unreachable(f"the name {error.host} does not resolve", tries=2) from None
        except aiohttp.ClientConnectorError as error:
            reason = os.strerror(error.errno) if error.errno else error.strerror or error.os_error
            raise refusal_in(error) or Unreachable(f"cannot connect to {error.host}:{error.port}: {reason}") from None
        except TimeoutError:
            raise Unreachable("timeout: the server did not answer in time", tries=2) from None
        except aiohttp.ClientResponseError as error:
            # Its own text quotes the URL, which for a proxy may hold a password.
            who = "the proxy refused" if isinstance(error, aiohttp.ClientHttpProxyError) else "a broken answer"
            raise Unreachable(f"{who}: {error.message:.100}") from None
        except (aiohttp.InvalidURL, ValueError):
            raise NotFetched("the URL, a header or the proxy's address is not valid") from None
        except (aiohttp.ClientError, OSError) as error:
            raise Unreachable(f"the connection broke: {error!s:.100}") from None

    async def close(self) -> None:
        await self._sessions.close()

    async def _download(self, request: Request) -> Response:
        session, proxy = await self._sessions.route(request.url)
        sent = [(name.decode(), value.decode()) for name, values in request.headers.items() for value in values]
        async with asyncio.timeout(self._patience):
            answer = await session.request(
                request.method,
                URL(request.url, encoded=True),
                headers=sent,
                data=request.body or None,
                proxy=proxy,
                timeout=self._timeout,
                allow_redirects=False,
            )
        async with answer:
            body = await self._body(answer, request.meta.get("purpose", "page"))
        headers: dict[bytes, list[bytes]] = {}
        for name, value in answer.raw_headers:
            headers.setdefault(name.title(), []).append(value)
        return Response(request.url, answer.status, headers, body)

    async def _body(self, answer: aiohttp.ClientResponse, purpose: str) -> bytes:
        limit: Any = {"robots": _ROBOTS_BYTES, "sitemap": sitemaps.MAX_BYTES}.get(purpose)
        is_error = answer.status >= 300 and purpose != "asset"
        body, began = bytearray(), time.monotonic()
        async for chunk in answer.content.iter_any():
            body += chunk
            if is_error and len(body) > _ERROR_BYTES:
                break
            if purpose == "robots" and len(body) > limit:
                return bytes(body[: body.rfind(b"\n", 0, limit) + 1])
            if not is_error and limit is None and len(body) >= SNIFF:
                limit = self._limit(answer, bytes(body[:SNIFF]), purpose)
                _check_size(answer.content_length or 0, limit)
            if limit:
                _check_size(len(body), limit)
            if time.monotonic() - began > self._patience / 2 + len(body) / _SLOWEST and not answer.content.at_eof():
                raise NotFetched(f"timeout: the body dripped in at under {_SLOWEST} bytes a second")
        if is_error:
            return b""
        if limit is None:
            _check_size(len(body), self._limit(answer, bytes(body), purpose))
        return bytes(body)

    def _limit(self, answer: aiohttp.ClientResponse, head: bytes, purpose: str) -> int:
        """The most bytes that this body may have, judged by its first ones."""
        if is_pdf(head):
            return self._options.max_size
        kind = (answer.headers.get("Content-Type") or "application/octet-stream").lower().partition(";")[0].strip()
        if purpose == "page" and not is_page(kind, head):
            if kind == "text/html":
                raise NotFetched("it is labelled HTML, but is binary or in an unknown Content-Encoding")
            raise Skipped(f"{NOT_A_PAGE}: {kind:.80}")
        return self._options.max_page_size


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Skipped(f"max_size: larger than {limit:,} bytes")
