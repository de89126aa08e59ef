"""The records that Redis holds, as JSON. A change of meaning here needs a new format version and a migration."""

from dataclasses import dataclass, field
from typing import Literal

from sitecrawler.discovery.soft_errors import NotFoundPage

Kind = Literal["page", "pdf"]
Lane = Literal["sitemap", "page", "pdf"]
# `barred` is by robots.txt. `moved` is a permanent redirect and `diverted` a temporary one.
Verdict = Literal["read", "gone", "barred", "moved", "diverted", "skipped", "unreadable", "failed", "sitemap"]
Outcome = Literal[
    "added", "changed", "unchanged", "kept", "removed", "duplicate", "redirected", "skipped", "empty", "failed"
]


@dataclass(slots=True)
class QueuedRequest:
    """A request in the queue."""

    key: str
    url: str
    depth: int = 0
    lane: Lane = "page"
    # A `guess` is a sitemap that nothing named. A `known` page is one that an earlier run was led to.
    role: Literal["start", "link", "known", "recheck", "guess"] = "link"
    via: str | None = None
    via_text: str = ""  # the referrer's skeleton
    echoes: int = 0


@dataclass(slots=True)
class PageVersion:
    """One reading of a URL. Its text and its links are stored apart, each under its hash."""

    kind: Kind = "page"
    parser: str | None = None
    sha256: str = ""  # empty when there is no text
    body_sha256: str = ""  # the start page's text less the footer
    skeleton: str = ""  # see discovery/likeness.py
    shape: str = ""
    title: str | None = None
    author: str | None = None
    publish_date: str | None = None
    language: str | None = None
    screenshot: str | None = None
    infos: list[dict[str, str]] | None = None
    scraped: bool = False
    length: int = 0
    links: str = ""
    canonical: str | None = None
    noindex: bool = False
    nofollow: bool = False
    has_routes: bool = False  # it links to views of an application, after a #
    note: str = ""  # why there is no text
    etag: str | None = None
    modified: str | None = None
    recipe: str = ""  # the validators hold only for the code and the options that this names
    fetched_at: int = 0

    @property
    def identity(self) -> str:
        """Equal for duplicates."""
        return self.body_sha256 or self.sha256


@dataclass(slots=True)
class FetchResult:
    """What a run found at a URL. Only `gone`, `barred` and `moved` are evidence against a page."""

    url: str
    verdict: Verdict
    detail: str = ""
    snapshot: PageVersion | None = None
    target: str | None = None
    links: str = ""  # those that were followed
    pinned: bool = False  # the server chose this spelling of the URL
    remembered: bool = False  # an earlier run's link led to it
    missed: str = ""  # why the language model gave no answer
    at: int = 0


@dataclass(slots=True)
class PageRecord:
    """The ledger's line for a URL."""

    url: str
    outcome: Outcome
    detail: str = ""
    stored: bool = False  # its text is in the dumps and belongs in the store
    held_back: bool = False  # it would have been removed, so it goes to no store that lacks it
    snapshot: PageVersion | None = None
    depth: int | None = None
    via: str | None = None
    linked_from: list[str] | None = None  # for a broken link
    successor: str | None = None  # the key of the page that has its text now
    first_seen: int = 0
    checked_at: int = 0
    unlinked_checks: int = 0


@dataclass(slots=True)
class SiteProfile:
    """What the start page taught, which every worker needs."""

    root: str
    not_found: NotFoundPage | None = None


@dataclass(slots=True)
class StoreFile:
    """A file of one site in one store."""

    id: str
    key: str  # the page's; empty for the file of a whole site
    url: str
    version: str
    # Written before the call that makes it true, so an `attached` file may not be, and a `doomed` one may be gone.
    state: Literal["uploaded", "attached", "completed", "failed", "doomed"]
    aliases: list[str] = field(default_factory=list)
    successor: str | None = None  # the key whose file must be in place before this one goes


@dataclass(slots=True)
class Problem:
    kind: str  # the name of a class in sitecrawler.errors
    message: str


@dataclass(slots=True)
class Summary:
    """How a run ended."""

    site: str
    url: str
    run: str = ""
    started_at: int = 0
    finished_at: int = 0
    complete: bool = False
    counts: dict[str, int] = field(default_factory=dict)
    skipped_by: dict[str, int] = field(default_factory=dict)
    pages: int = 0
    pdfs: int = 0
    start_key: str = ""
    redirected_to: str | None = None
    cut_by: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    site_failed: bool = False
    vector_store: str | None = None
    files: int = 0
    uploaded: int = 0
    deleted: int = 0
    upload_failures: dict[str, str] = field(default_factory=dict)
    model_calls: int = 0
    model_tokens: int = 0
    model_misses: int = 0
    machine: str = ""
    folder: str = ""
    dry_run: bool = False
