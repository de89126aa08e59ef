"""Parsers for particular sites. docs/custom-scrapers.md has the contract.

A key matches whatever the letter case, port or `www.`, and `*.example.com` matches subdomains. The most specific key
wins, and any match in the user's own map (SITECRAWLER_SCRAPERS) wins over this one.
"""

from collections.abc import Callable
from typing import Any

from sitecrawler.custom_scrapers.hacker_news import hacker_news
from sitecrawler.custom_scrapers.wechat import wechat

custom_scraper_map: dict[str, Callable[[str, str], Any]] = {
    "mp.weixin.qq.com": wechat,
    "news.ycombinator.com": hacker_news,
}
