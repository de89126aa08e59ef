"""What a Scrapy user adds to a project, well made or not."""

import asyncio
import os
import sys
import time
from dataclasses import asdict, replace

from scrapy import Request, signals
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse


class Panic(BaseException):
    """As a Rust library raises."""


def misbehave(url):
    """Does what FAULT in the environment says, at /p0."""
    fault = os.environ["FAULT"] if url.endswith("/p0") else ""
    if fault == "blocks":
        time.sleep(600)
    if fault == "exits":
        sys.exit(0)
    if fault in ("raises", "panics"):
        raise ConnectionRefusedError(111, "Connection refused") if fault == "raises" else Panic("at the disco")
    return asyncio.sleep(600 if fault == "hangs" else 0)


class FaultyPipeline:
    async def process_item(self, item):
        await misbehave(item.url)
        return item


class FaultyMiddleware:
    async def process_request(self, request):
        await misbehave(request.url)


class FaultySpiderMiddleware:
    async def process_spider_output(self, response, result):
        await misbehave(response.url)
        async for item in result:
            yield item


class Redact:
    def process_item(self, item):
        item.text = item.text.replace("SECRET", "[redacted]")
        return item


class Sign:
    """A new item of another type, and not idempotent."""

    def process_item(self, item):
        return asdict(item) | {"text": f"{item.text}\n\nSigned for {item.url}.", "title": f"{item.title}!"}


class DropPrivate:
    def process_item(self, item):
        if "private" in (item["url"] if isinstance(item, dict) else item.url):
            raise DropItem("it is private")
        return item


class Spoil:
    def process_item(self, item):
        spoiled = {"none": None, "url": replace(item, url=item.url + "x"), "number": replace(item, title=5)}
        return (spoiled | {"surrogate": replace(item, text="\ud800")})[os.environ["FAULT"]]


class FailsToOpen:
    def open_spider(self):
        raise FileNotFoundError(2, "No such file or directory", "words.txt")


class FailsToClose:
    def close_spider(self):
        raise OSError(28, "No space left on the database's device")


class Steer:
    """Ignores, re-routes, answers and retries, each by the request's path."""

    def process_request(self, request):
        path = request.url.rpartition("/")[2]
        if path == "private":
            raise IgnoreRequest("not wanted")
        if path == "mirrored" and not request.url.startswith(os.environ["OTHER"]):
            return request.replace(url=os.environ["OTHER"] + "/mirrored")
        if path == "old":
            return Request(request.url.replace("old", "new"))
        if path == "made":
            return HtmlResponse(request.url, body='<meta charset="latin-1"><p>Größe, made up.</p>', encoding="utf-8")
        return None

    def process_response(self, request, response):
        if response.status == 403 and not request.meta.get("again"):
            return request.replace(dont_filter=True, meta={**request.meta, "again": True})
        if response.status == 200 and response.css("#captcha"):
            raise IgnoreRequest("a captcha")
        return response


class Endless:
    def process_request(self, request):
        return request.replace(dont_filter=True) if request.url.endswith("/p0") else None


class UseProxy:
    def process_request(self, request):
        request.meta["proxy"] = os.environ["OTHER"]


class Sift:
    """A spider middleware that leaves out, retries, asks for more and adds an item of its own."""

    async def process_spider_output(self, response, result):
        async for item in result:
            if isinstance(item, dict):
                yield item
            elif "Try again" in item.text:
                yield response.request.replace(dont_filter=True)
            elif "private" not in item.url:
                yield item
        if response.url.endswith("/"):
            yield response.follow("/unlinked")
            yield response.follow("/data.json", callback=self.count)

    def count(self, response):
        yield response.json()


class Listen:
    """An extension that counts signals in the stats."""

    @classmethod
    def from_crawler(cls, crawler):
        listener = cls()
        listener.handlers = []
        for name in ("request_scheduled", "headers_received", "bytes_received", "response_received", "item_scraped"):
            listener.handlers.append(lambda name=name, **_: crawler.stats.inc_value(f"heard/{name}"))
            crawler.signals.connect(listener.handlers[-1], getattr(signals, name))
        return listener


class NeedsMain:
    """A spider middleware that goes by the response."""

    async def process_spider_output(self, response, result):
        async for item in result:
            if response.css("main"):
                yield item


class Pause:
    @classmethod
    def from_crawler(cls, crawler):
        pauser = cls()
        pauser.crawler = crawler
        crawler.signals.connect(pauser.pause, signals.item_scraped)
        return pauser

    def pause(self):
        self.crawler.engine.pause()


class NeedsArguments:
    def __init__(self, database):
        self.database = database


class NotAsync:
    def process_spider_output(self, response, result):
        yield from result


class OddNames:
    def process_spider_input(self, answer):
        pass
