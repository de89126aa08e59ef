"""Fetches and reads one URL outside any crawl, for `parse`. The address guard and the limits still hold."""

from scrapy import Request
from scrapy.http import Response

from sitecrawler.crawling.extractor import Extractor
from sitecrawler.discovery.addresses import typed_as_local
from sitecrawler.environment import Environment
from sitecrawler.extraction.document import Unreadable
from sitecrawler.interrupts import Interrupts
from sitecrawler.middlewares.client import Client
from sitecrawler.middlewares.failures import NotFetched
from sitecrawler.middlewares.headers import HeadersMiddleware
from sitecrawler.middlewares.requests import follow_redirects, make_request
from sitecrawler.options import Options
from sitecrawler.parsing.orders import Reading
from sitecrawler.runner import project_settings


async def read_url(options: Options, environment: Environment) -> tuple[str, Reading]:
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
