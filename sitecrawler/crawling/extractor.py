"""Reads a body in a parser process, after rendering it in the browser where it must be."""

import re
import time
from dataclasses import replace
from functools import cached_property

from scrapy.http import Response
from scrapy.settings import BaseSettings

from sitecrawler.config.chromium import HOW_TO_INSTALL, find_browser
from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.discovery.scope import Scope
from sitecrawler.download.browser import Renderer
from sitecrawler.download.failures import NotFetched, Skipped
from sitecrawler.download.relay import Rendering
from sitecrawler.download.requests import Fetch, header
from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.pdf import is_pdf
from sitecrawler.parser_pool.messages import NEEDS_JAVASCRIPT, ParseRequest, ParseResult
from sitecrawler.parser_pool.pool import ParserBroke, Pool
from sitecrawler.system.interrupts import Interrupts


class Extractor:
    def __init__(
        self, options: Options, environment: Environment, settings: BaseSettings, fetch: Fetch, interrupts: Interrupts
    ) -> None:
        self.pool = Pool(settings.getfloat("SITECRAWLER_PARSE_TIMEOUT"))
        self._options = options
        self._environment = environment
        self._user_agent = settings["USER_AGENT"]
        self._fetch = fetch
        self._interrupts = interrupts

    async def extract(self, response: Response, scope: Scope, footer: bool) -> ParseResult:
        options, scraper = self._options, load_registry(self._environment.scrapers).find(response.url)
        tags = None if options.focus is None else list(options.focus) if isinstance(options.focus, dict) else []
        robots = [value.decode(errors="replace") for value in response.headers.getlist("X-Robots-Tag")]
        order = ParseRequest(
            response.body,
            header(response, "Content-Type"),
            response.url,
            options.keep_links,
            footer,
            robots if options.robots else None,
            self._environment.scrapers,
            tags,
            re.findall(r"(?i)\burl\s*=\s*['\"]?([^'\"]+)", header(response, "Refresh")),
        )
        wants_browser = options.render == "always" or (scraper and scraper.render)
        if (
            wants_browser
            and not is_pdf(order.body)
            and not order.content_type.startswith(("text/plain", "text/markdown"))
        ):
            return await self._render(response, order, scope)
        reading = await self._parse(order)
        if reading.snapshot.note == NEEDS_JAVASCRIPT and self._renderer:
            return await self._render(response, order, scope)
        return reading

    async def close(self) -> None:
        await self.pool.close()
        if renderer := vars(self).get("_renderer"):
            await renderer.close()

    @cached_property
    def _renderer(self) -> Renderer | None:
        program = self._options.render != "never" and find_browser(self._environment.browser)
        return Renderer(program, self._user_agent, self._fetch, self._interrupts) if program else None

    async def _parse(self, order: ParseRequest) -> ParseResult:
        try:
            with self._interrupts.allowed():
                reading = await self.pool.read(order)
        except ParserBroke as error:
            raise NotFetched(str(error)) from None
        reading.snapshot.fetched_at = int(time.time())
        return reading

    async def _render(self, response: Response, order: ParseRequest, scope: Scope) -> ParseResult:
        if not self._renderer:
            remedy = "render is never" if self._options.render == "never" else HOW_TO_INSTALL
            raise NotFetched(f"its scraper asks for the browser: {remedy}")
        rendering = Rendering(response, decode(order.body, order.content_type), scope.on_site)
        await self._renderer.render(rendering)
        # The mark outranks whatever charset the page declares.
        body, limit = rendering.html.encode("utf-8-sig", errors="replace"), self._options.max_page_size
        if len(body) > limit:
            raise Skipped(f"max_size: larger than {limit:,} bytes once rendered")
        reading = await self._parse(
            replace(order, body=body, content_type="text/html", rendered=True, more_links=rendering.navigations)
        )
        reading.rendered, reading.trouble = True, rendering.trouble
        if reading.snapshot.note == NEEDS_JAVASCRIPT:
            reading.snapshot.note = "the page has no text, even with its JavaScript run"
        return reading
