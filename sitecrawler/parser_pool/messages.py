"""What a worker process is given, and what it gives back."""

import hashlib
import zlib
from dataclasses import dataclass, field

from sitecrawler.model.records import PageVersion

NEEDS_JAVASCRIPT = "the page needs JavaScript"


@dataclass(slots=True)
class ParseRequest:
    body: bytes
    content_type: str
    url: str
    keep_links: bool = False
    footer: bool = False
    robots: list[str] | None = None  # the X-Robots-Tag headers; None ignores robots directives altogether
    scrapers: str | None = None
    focus_tags: list[str] | None = None  # None without focus, and empty where any tag will do
    more_links: list[str] = field(default_factory=list)  # from a Refresh header, or where scripts tried to go
    rendered: bool = False  # the body comes from the browser
    text_only: bool = False  # no crawl goes on from it, so it needs neither its links nor the forms that Redis holds


@dataclass(slots=True)
class ParseResult:
    snapshot: PageVersion
    text: str = ""
    footer: str = ""  # the end of the text
    links: list[str] = field(default_factory=list)
    candidates: dict[str, str] = field(default_factory=dict)  # the links that a model may pick among, with their text
    error: str = ""  # a custom scraper's
    rendered: bool = False
    trouble: str = ""  # a script or data that did not load in the browser
    packed_text: bytes = b""
    packed_links: bytes = b""

    def set_links(self, links: list[str]) -> None:
        joined = "\n".join(links).encode()
        self.links = links
        self.snapshot.links = hashlib.sha256(joined).hexdigest()[:20] if links else ""
        self.packed_links = zlib.compress(joined, 3) if links else b""
