"""Why a request brought no response. Each is also the exception that Scrapy would raise, for users' middlewares."""

from scrapy import exceptions

from sitecrawler.model.reasons import Reason
from sitecrawler.model.records import Verdict

# What a download handler, ours or a user's, raises for a transient failure.
PASSING_FAILURES = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
)


class NotFetched(Exception):
    verdict: Verdict = "failed"

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class ConnectionBroke(NotFetched, exceptions.DownloadFailedError):
    pass


class CannotConnect(NotFetched, exceptions.DownloadConnectionRefusedError):
    pass


class UnknownHost(NotFetched, exceptions.CannotResolveHostError):
    pass


class TimedOut(NotFetched, exceptions.DownloadTimeoutError):
    pass


class Skipped(NotFetched, exceptions.IgnoreRequest):
    """The URL was left out of this run. If its page is stored, it stays."""

    verdict: Verdict = "skipped"


class Disallowed(Skipped):
    """robots.txt disallows the URL. If its page is stored, it is removed."""

    verdict = "disallowed"


class Excluded(Skipped):
    """A user's middleware refused the URL before any request. If its page is stored, it is removed."""

    verdict = "excluded"
