"""Scrapy's settings. The options of a crawl are spider arguments: see options.py."""

import os

from sitecrawler import __version__
from sitecrawler.config import environment

globals().update({name: os.environ[name] for name in environment.NAMES if name in os.environ})

BOT_NAME = "sitecrawler"
SPIDER_MODULES = ["sitecrawler.spiders"]
COMMANDS_MODULE = "sitecrawler.commands"
USER_AGENT = f"Mozilla/5.0 (compatible; sitecrawler/{__version__})"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"}
TWISTED_REACTOR_ENABLED = False

# Seconds: to wait for an answer, to parse a page, and before the first retry.
DOWNLOAD_TIMEOUT = 30
SITECRAWLER_PARSE_TIMEOUT = 30
SITECRAWLER_BACKOFF = 0.5

SCHEDULER = "sitecrawler.scheduler.SiteScheduler"
ITEM_PIPELINES = {
    "sitecrawler.pipelines.DedupePipeline": 10,
    "sitecrawler.pipelines.RecordPipeline": 20,
    "sitecrawler.pipelines.DumpPipeline": 30,
    "sitecrawler.pipelines.VectorStorePipeline": 40,
}

# Scrapy's own middlewares for robots.txt, redirects, retries, depth and other sites each lose pages or let requests
# through, and act on one worker's knowledge alone. Cookies, proxies and decompression are the download handler's.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES = {
    "sitecrawler.middlewares.robots.RobotsMiddleware": 100,
    "sitecrawler.middlewares.headers.HeadersMiddleware": 400,
    "sitecrawler.middlewares.pacing.PacingMiddleware": 800,
}
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "sitecrawler.download.handler.GuardedHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}

# Nothing listens on a port.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
EXTENSIONS_BASE = {"scrapy.extensions.corestats.CoreStats": 0, "scrapy.extensions.feedexport.FeedExporter": 0}

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "sitecrawler.destinations.feeds.SafeCsvExporter"}

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
CONCURRENT_ITEMS = 1
WARN_ON_GENERATOR_RETURN_VALUE = False
