"""Reads sitemaps: XML, plain lists and gzip."""

import gzip
import html
import io
import re
import zlib
from dataclasses import dataclass

from sitecrawler.discovery import urls
from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.document import NotASitemap, Unreadable

MAX_BYTES = 52_428_800  # the protocol's own limit


@dataclass(slots=True)
class Sitemap:
    entries: list[str]
    is_index: bool = False


def read_sitemap(body: bytes, url: str) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Unreadable(f"broken gzip: {error}") from None
        if len(body) > MAX_BYTES:
            raise Unreadable("larger than the 50 MB that a sitemap may be")
    text = decode(body, "")
    # Patterns and not an XML parser: real sitemaps have bare ampersands and stray output, and entities stay inert.
    if root := re.search(r"<(\w+:|)(urlset|sitemapindex)\b", text):
        text = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL)
        found = re.findall(rf"<{root[1]}loc>\s*(?:<!\[CDATA\[([^<]*)\]\]>|([^<]*))", text)
        entries = (raw or re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), loc) for raw, loc in found)
        return Sitemap(urls.resolve_all(url, filter(str.strip, entries)), root[2] == "sitemapindex")
    if text.lstrip().startswith(("http://", "https://")):
        return Sitemap(urls.resolve_all(url, text.split()))
    raise NotASitemap("not a sitemap")
