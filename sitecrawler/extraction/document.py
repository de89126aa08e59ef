"""What extraction is given, and what it returns."""

from dataclasses import dataclass, field

from sitecrawler.model.outline import Entry
from sitecrawler.model.reasons import Reason
from sitecrawler.model.records import Surrounding

SNIFF = 4096  # how many of a body's first bytes a download looks at to tell its format
MAX_SCANS = 200  # pages of a file that OCR reads


class Unreadable(Exception):
    """A document that is locked or broken. The message is the reason, worded for the report."""


class TooLarge(Unreadable):
    """A document that is sound, and past a limit. A stored one keeps its text for as long as that lasts."""


class NotASitemap(Unreadable):
    """The body is in none of the formats of a sitemap."""


def foremost(*reasons: Reason | None) -> Reason | None:
    """Joins the reasons' messages. The code is that of the first that makes a document partial, or else the first's."""
    given = sorted(filter(None, reasons), key=lambda reason: reason.code.family != "partial")
    if not given:
        return None
    others = (reason.message.removeprefix("partial: ") for reason in given[1:])
    return Reason(given[0].code, "; ".join([given[0].message, *others]))


@dataclass(frozen=True, slots=True)
class Ocr:
    """How scans are to be read. The languages have Tesseract's names, such as `deu`."""

    installed: tuple[str, ...]
    languages: tuple[str, ...] = ()  # the user's choice
    site_language: str | None = None  # as the start page states it


@dataclass(slots=True)
class PageInput:
    body: bytes
    content_type: str
    url: str
    keep_links: bool = False
    footer: bool = False  # also give the site's footer
    text_only: bool = False  # no crawl goes on from it, so what only a crawl needs is not looked for
    anchors: bool = False  # also give the text of each link
    surroundings: bool = False  # also find what the rest of the site may repeat
    explain: bool = False  # also give what was left out
    rendered: bool = False  # its scripts have run, or never will, so a nearly empty page is not waiting for them
    select: str | None = None  # CSS selectors: the content, and parts to take out
    remove: str | None = None
    ocr: Ocr | None = None
    served: tuple[bytes, str] | None = None  # the body and content type that a rendered page came with
    max_size: int = 100_000_000  # the most bytes that a file may unpack to


@dataclass(slots=True)
class Extracted:
    """Markdown, and what its source says about itself. What the source does not say is None."""

    text: str
    parser: str
    title: str | None = None
    author: str | None = None
    publish_date: str | None = None  # YYYY-MM-DD
    language: str | None = None


@dataclass(frozen=True, slots=True)
class Dropped:
    """A part of a page that is not in its text."""

    rule: str
    text: str


@dataclass(slots=True)
class Page:
    """A web page: its document, and what a crawler needs to go on from it. No URL here is resolved."""

    document: Extracted
    footer: str = ""  # Markdown of the site's footer, which is not in the document
    links: list[str] = field(default_factory=list)  # distinct, in the page's order
    nofollow_links: list[str] = field(default_factory=list)  # those of them with a query, if always marked nofollow
    anchors: dict[str, str] = field(default_factory=dict)  # the text of each link
    base: str | None = None
    canonical: str | None = None
    robots: list[str] = field(default_factory=list)  # content of the robots meta tags that address this crawler
    needs_javascript: bool = False
    partial: Reason | None = None  # why the document is not all of it
    outline: list[Entry] | None = None
    scans: int = 0  # pages of a PDF, or pictures in another file, that need OCR
    surroundings: list[Surrounding] = field(default_factory=list)
    selected: bool | None = None  # whether `select` matched any text
    removed: dict[str, str] = field(default_factory=dict)  # the text that each selector of `remove` took out
    served: str | None = None  # a web page's visible text, before any rule
    has_password_field: bool = False
    is_unclosed: bool = False  # its markup has no `</html>`
    feeds: list[str] = field(default_factory=list)
    has_form: bool = False
    beside_form: list[str] | None = None  # the few short texts around its form, if it has nothing else
    lists_pages: bool = False  # its headings, or its table's rows, are links
    post_links: list[str] = field(default_factory=list)
    banner_links: list[str] = field(default_factory=list)  # those of a box that says that its version is not current
    steady_text: str | None = None  # its text without what changes by itself, such as a clock, if anything does
    cards: dict[str, str] = field(default_factory=dict)  # the text of each link in a box of related pages
    dropped: list[Dropped] = field(default_factory=list)
    leads_to: str | None = None  # the target of a redirect stub, which has no text
