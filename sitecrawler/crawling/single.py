"""Fetches and reads one URL outside any crawl, for `parse`. The address guard and the limits still hold."""

from scrapy import Request
from scrapy.http import Response

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.crawling.extractor import Extractor
from sitecrawler.discovery.addresses import typed_as_local
from sitecrawler.download.client import Client
from sitecrawler.download.failures import NotFetched
from sitecrawler.download.requests import follow_redirects, make_request
from sitecrawler.extraction.document import Unreadable
from sitecrawler.middlewares.headers import HeadersMiddleware
from sitecrawler.parser_pool.messages import ParseResult
from sitecrawler.runner import project_settings
from sitecrawler.system.interrupts import Interrupts


async def read_url(options: Options, environment: Environment) -> tuple[str, ParseResult]:
    """The URL at which its redirects end, and what is there."""
    settings, url = project_settings(), options.start_url
    client = Client(options, url if typed_as_local(url) else None, settings.getfloat("DOWNLOAD_TIMEOUT"))
    headers = HeadersMiddleware(settings, environment, url)

    async def fetch(request: Request) -> Response:
        headers.process_request(request)
        return await client.fetch(request)

    extractor = Extractor(options, environment, settings, fetch, Interrupts())
    try:
        response = await follow_redirects(fetch, await fetch(make_request(url, {})), {}, lambda _: True)
        if response.status != 200:
            raise Unreadable(f"HTTP {response.status}")
        return response.url, await extractor.extract(response, options.scope_at(response.url), footer=False)
    except NotFetched as error:
        raise Unreadable(str(error)) from None
    finally:
        await extractor.close()
        await client.close()
