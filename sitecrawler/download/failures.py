"""Why a request brought no response. Each is also the exception that Scrapy would raise, for users' middlewares."""

from scrapy import exceptions

from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import Verdict

REDIRECT_LOOP = Reason(Code.BAD_REDIRECT, "a redirect loop")
# What a download handler raises for a failure that may pass, be it ours or a user's.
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
    """Not taken this time. A stored page stays."""

    verdict: Verdict = "skipped"


class Disallowed(Skipped):
    """By robots.txt. A stored page goes."""

    verdict = "disallowed"


class Excluded(Skipped):
    """By a user's middleware, before any request. A stored page goes."""

    verdict = "excluded"
