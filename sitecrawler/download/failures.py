"""Why a request brought no response. Each message is worded for the report."""

from scrapy.exceptions import IgnoreRequest

from sitecrawler.model.records import Verdict


class NotFetched(IgnoreRequest):
    verdict: Verdict = "failed"


class Unreachable(NotFetched):
    """A failure that may pass."""

    def __init__(self, reason: str, tries: int = 3) -> None:
        super().__init__(reason)
        self.tries = tries


class BadRedirect(NotFetched):
    """A redirect that leads to no http or https URL."""


class Skipped(NotFetched):
    verdict = "skipped"


class Disallowed(NotFetched):
    verdict = "barred"
