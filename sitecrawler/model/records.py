"""The records that Redis holds, as JSON.

A *key* is a URL without what does not tell pages apart, such as its scheme: see `key` in discovery/urls.py.

A field that has its default is not written, so a new optional field needs no migration. Any other change needs a new
format version and a step in state/migrations/.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from sitecrawler.items import Kind
from sitecrawler.model.reasons import Code, Reason

# The queue that a request waits in, and the limit that it counts towards.
Lane = Literal["sitemap", "page", "file"]
# `disallowed` is by robots.txt, and `excluded` by a user's middleware. `unreadable` is a locked or broken file.
Verdict = Literal[
    "read",
    "gone",
    "disallowed",
    "excluded",
    "permanent_redirect",
    "temporary_redirect",
    "skipped",
    "unreadable",
    "failed",
    "sitemap",
]
Outcome = Literal[
    "added", "changed", "unchanged", "kept", "removed", "duplicate", "redirected", "skipped", "empty", "failed"
]
# What a short text speaks of: see discovery/notices.py.
Notice = Literal["", "missing", "maintenance", "login", "error"]


@dataclass(slots=True)
class QueuedRequest:
    key: str
    url: str
    depth: int = 0
    lane: Lane = "page"
    # `known`: queued from the links of an earlier run. `recheck`: a stored page that no link led to in this run.
    # `guess`: /sitemap.xml, where robots.txt does not name it. `list`: a sitemap of an index that the user gave.
    role: Literal["start", "link", "known", "recheck", "guess", "list"] = "link"
    via: str | None = None  # the referrer's URL
    via_fingerprint: str = ""  # of the referrer's text
    echoes: int = 0  # how many pages in a row, on the way here, repeated their referrer at a longer path


class Surrounding(NamedTuple):
    """A part of a page's text that stands around its content, and so may be the site's boilerplate."""

    key: str  # a hash of its words
    place: str  # a hash of its place in the template
    start: int
    end: int
    is_outside: bool  # the markup sets it apart from the content; otherwise it is only at the content's edge
    is_links: bool


@dataclass(frozen=True, slots=True)
class Provenance:
    """What the site served, and how it was read. By comparing two, reconcile/provenance.py tells whose change it is."""

    served: str = ""  # a hash of a page's visible text before any rule, or of a file's bytes; empty if not measured
    served_length: int = 0  # of that text, without its spaces
    extracted_length: int = 0  # of the text that the user's pipelines were given
    recipe: str = ""  # a hash of the code, options and settings that read it; under others, a 304 proves nothing
    rules: tuple[str, ...] = ()  # those of the user's that matched, such as "remove .staff" or "scraper HASH"
    login: str = ""  # a hash of the SITECRAWLER_HEADERS that were sent for it
    pipelines: str = ""  # a hash of the user's pipelines that it has passed through, with their settings
    edited_by: tuple[str, ...] = ()  # those of the user's components that changed it
    ocr_languages: str | None = None  # the languages that Tesseract had, if a file's scans were not all read

    @property
    def options(self) -> str:
        """The part of its recipe that stands for the user's options, components and settings."""
        return self.recipe[:8]


@dataclass(frozen=True, slots=True)
class Fingerprints:
    """The signs by which traps and walls are known. discovery/fingerprints.py makes the four hashes.

    A *trap* is an endless series of URLs, such as a calendar's. A *wall* is a text in place of a page, such as a login.
    """

    plain: str = ""  # of the text without times and ids
    series: str = ""  # without dates and the page's own number
    masked: str = ""  # without ids, addresses and the page's titles
    opening: str = ""  # of the first words alone
    notice: Notice = ""
    has_password_field: bool = False
    is_unclosed: bool = False  # its markup has no `</html>`


@dataclass(frozen=True, slots=True)
class Signs:
    """What a page shows of its part in the site. reconcile/needless.py weighs them against the other pages."""

    has_form: bool = False  # in its content
    beside_form: tuple[str, ...] | None = None  # a hash of each label, if labels are all that it has besides
    lists_pages: bool = False  # it has entries that link to pages of their own
    quoted: tuple[str, ...] = ()  # the keys of other pages to whose single posts it links, if there are several
    newer: str | None = None  # the key that it names as being of the current version
    steady: str = ""  # a hash of its text without ages, counters and the like, if it has any
    cards: tuple[tuple[str, str], ...] = ()  # hashes of the target and the text of each link to a related page


NO_SIGNS = Signs()


@dataclass(frozen=True, slots=True)
class Validators:
    """The ETag and Last-Modified of a conditional GET."""

    etag: str | None = None
    modified: str | None = None


@dataclass(slots=True)
class PageVersion:
    """What one fetch of a URL gave. Its text and its links are stored apart, each under its hash.

    A page has three hashes. `identity` is of the text as extracted, and finds duplicates. `sha256` is of the text as
    stored, after the pipelines, and finds changes. The third, of a file as sent to a store, is in model/files.py.

    Redis holds the *whole* text, with the site's boilerplate still in it, under `text_key`. So the text can be reused
    after a 304 even if other parts count as boilerplate by then. `as_stored` gives what the dumps and the stores get.
    """

    kind: Kind = "page"
    parser: str | None = None
    sha256: str = ""  # empty when there is no text
    extracted_sha256: str = ""  # empty when it equals `text_key`
    whole_sha256: str = ""  # empty when it equals `sha256`
    surroundings: tuple[Surrounding, ...] = ()
    taken_out: tuple[str, ...] = ()  # the keys of the surroundings that are boilerplate
    appendix: str = ""  # on the start page, the boilerplate that it lacks
    selected: bool | None = None  # whether the `select` option matched, if it was given
    title: str | None = None
    author: str | None = None
    publish_date: str | None = None
    language: str | None = None
    screenshot: str | None = None
    infos: list[dict[str, str]] | None = None
    scraped: bool = False  # by a custom scraper
    length: int = 0
    links: str = ""  # the hash of its list of links
    outline: str = ""  # the hash of its outline, which is kept with the lists of links: see outline.py
    view_links: int = 0  # how many of its links, the last ones, have `rel=nofollow` and a query, and are not followed
    feeds: tuple[str, ...] = ()  # those that the start page names
    canonical: str | None = None
    leads_to: str | None = None  # the key that a redirect stub sends its reader to
    noindex: bool = False
    nofollow: bool = False
    rendered: bool = False  # in the browser
    partial: Reason | None = None  # why its text is not all of the page
    no_text: Reason | None = None
    provenance: Provenance = Provenance()
    fingerprints: Fingerprints = Fingerprints()
    signs: Signs = NO_SIGNS
    validators: Validators | None = None
    fetched_at: int = 0
    whole_at: int = 0  # when it was last fetched without a 304

    @property
    def identity(self) -> str:
        return self.extracted_sha256 or self.text_key

    @property
    def text_key(self) -> str:
        return self.whole_sha256 or self.sha256

    @property
    def edited_by(self) -> tuple[str, ...]:
        return self.provenance.edited_by

    @property
    def is_chosen(self) -> bool:
        """Whether the user chose its content, by a custom scraper or the `select` option."""
        return self.scraped or bool(self.selected)

    @property
    def own_infos(self) -> str:
        """The infos that tell it from a page with the same text. Not a model's, which come from that text."""
        if self.infos and (self.scraped or self.edited_by):
            return repr(self.infos)
        return ""

    @property
    def cuts(self) -> list[int]:
        """Where each piece of boilerplate starts and ends in the whole text."""
        edges = []
        for part in self.surroundings:
            if part.key in self.taken_out:
                edges.append(part.start)
                edges.append(part.end)
        return edges

    def as_stored(self, whole: str) -> str:
        """The `whole` text without the site's boilerplate, and with the appendix."""
        if not self.whole_sha256:
            return whole
        edges = self.cuts
        starts = [0, *edges[1::2]]
        ends = [*edges[::2], len(whole)]
        pieces = [whole[start:end].strip("\n") for start, end in zip(starts, ends, strict=True)]
        pieces.append(self.appendix.strip("\n"))
        return "\n\n".join(filter(None, pieces))

    def with_boilerplate(self) -> Self:
        return replace(self, sha256=self.text_key, whole_sha256="", taken_out=(), appendix="")

    def followed(self, links: list[str]) -> list[str]:
        """Those of its `links` that the page lets a crawl follow."""
        return [] if self.nofollow else links[: len(links) - self.view_links]

    def without_text(self, why: Reason) -> Self:
        """A copy for a page that is not stored. It keeps the links, and the hashes that show a block page."""
        return replace(
            self,
            sha256="",
            extracted_sha256=self.identity,
            surroundings=(),
            title=None,
            author=None,
            publish_date=None,
            screenshot=None,
            infos=None,
            outline="",
            no_text=why,
        )

    @property
    def lane(self) -> Lane:
        return "page" if self.kind == "page" else "file"

    @property
    def needs_browser(self) -> bool:
        return any(reason and reason.code.needs_browser for reason in (self.no_text, self.partial))

    def is_empty_for(self, code: Code) -> bool:
        return self.no_text is not None and self.no_text.code is code


@dataclass(frozen=True, slots=True)
class Reply:
    """How a text began that the site gave in place of a page, to be shown to the user."""

    title: str = ""
    opening: str = ""
    notice: Notice = ""
    is_short: bool = False  # no longer than a notice
    has_password_field: bool = False

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.title, self.opening)))


@dataclass(frozen=True, slots=True)
class SuspectText:
    """A text that was taken for a wall. It is remembered, since fewer pages may show it in the next run."""

    masked: str
    opening: str
    length: int = 0
    is_certain: bool = False  # not even `force` stores it
    is_shared: bool = False  # several pages showed it


class RestlessLine(NamedTuple):
    """A line of a page that has changed in two runs in a row."""

    text: str
    selector: str | None  # by which `remove` would take it out


@dataclass(slots=True)
class FetchResult:
    """What a run found at a URL. What that means for the page is decided in reconcile/, when the run ends."""

    url: str
    verdict: Verdict
    reason: Reason | None = None
    version: PageVersion | None = None
    target: str | None = None  # of a redirect
    links: str = ""  # the hash of the links that were followed
    pinned: bool = False  # the server chose this spelling of the URL
    remembered: bool = False  # an earlier run's link led to it
    is_list: bool = False  # the user gave it as a list of pages, so its links are start pages
    dates: str = ""  # of a sitemap or a feed, the hash of a list in which each entry is followed by its date
    is_feed: bool = False
    left_out: dict[Code, int] | None = None  # how many of a sitemap's entries each limit had no room for
    missed: Reason | None = None  # why the language model gave no answer
    status: int = 0  # of an HTTP error
    reply: Reply | None = None  # only where it may not be the page
    takes_out: bool = False  # the user's rules were seen to take words out of it that the ledger has
    spares_boilerplate: bool = False  # none of those is of the site's boilerplate, which the start page stores
    edited_out: tuple[str, ...] = ()  # the words that the site itself took out of it at the same time
    restless: tuple[RestlessLine, ...] = ()
    at: int = 0

    @property
    def may_pass(self) -> bool:
        return self.reason is not None and self.reason.code.may_pass


@dataclass(slots=True)
class PageRecord:
    """What the ledger knows of one URL."""

    url: str
    outcome: Outcome
    reason: Reason | None = None
    stored: bool = False  # its text is in the dumps and belongs in the store
    stores: tuple[str, ...] = ()  # those that may get its text: see reconcile/views.py
    held_back: bool = False  # it would have been removed or cut, so it goes to no store that lacks it
    needs_login: bool = False  # its text was read with a login that the last run lacked, so only its stores have it
    version: PageVersion | None = None
    depth: int | None = None
    via: str | None = None
    linked_from: list[str] | None = None  # for a broken link
    more_referrers: int = 0  # the pages that have it, beyond those in `linked_from`
    successor: str | None = None  # the key of the page that has its text now
    first_seen: int = 0
    checked_at: int = 0
    unlinked_checks: int = 0  # how often it has been checked since it lost its links
    doubt_since: int = 0  # since when the site's answer has not been believed; 0 if it is
    suspect: SuspectText | None = None  # the new text that is not believed, if any
    reply: Reply | None = None  # what the site gave, if the page is kept or failed
    # What the site's sitemap, and its feed, said of the page when it was last read: see reconcile/declared.py.
    declared: str | None = None
    announced: str | None = None
    if_forced: Literal["", "removed", "replaced"] = ""  # what `force` would have done with a page that is kept

    @property
    def is_document(self) -> bool:
        """Whether it is in the dumps: with its text, or as a listing that has only infos."""
        if not self.version or self.needs_login:
            return False
        if self.stored:
            return True
        is_listing = bool(self.version.infos) and not self.version.sha256
        return is_listing and not self.version.noindex

    @property
    def code(self) -> Code | None:
        return self.reason.code if self.reason else None

    @property
    def detail(self) -> str:
        return self.reason.message if self.reason else ""


@dataclass(frozen=True)
class NotFoundPage:
    """The text of a site's soft 404. See discovery/soft_errors.py."""

    folder: str
    opening: str  # all of it, unless it has a part that varies
    ending: str = ""
    longest: int = 0  # 0 unless it has a part that varies


@dataclass(frozen=True)
class MissingAnswer:
    """How a site answers for a URL that cannot exist."""

    status: int
    target: str | None = None  # the key, less its query, that it redirects to
    is_start_page: bool = False
    page: NotFoundPage | None = None


@dataclass(slots=True)
class SiteProfile:
    """What the start page showed of the site, which every worker needs."""

    root: str  # where the start URL's redirects ended
    missing: MissingAnswer | None = None
    language: str | None = None


@dataclass(slots=True)
class StoreFile:
    """A file of one site in one store."""

    id: str
    key: str  # the page's; empty for the file of a whole site
    url: str
    sent_hash: str
    # Written before the call that makes it true, so an `attached` file may not be, and a `doomed` one may be gone.
    state: Literal["uploaded", "attached", "completed", "failed", "doomed"]
    aliases: tuple[str, ...] = ()
    successor: str | None = None  # set when its page is removed: the key of a file to be indexed first, or empty
    entries: int = 1  # how often the store lists it
    unread_bytes: int = 0  # the size of a whole site's file whose pages could not be read back
