"""Calls to OpenAI: which failures pass, which cost one file, and which end the sync."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from json import JSONDecodeError
from typing import Any, TypeVar

import openai

from sitecrawler.errors import StoreError

T = TypeVar("T")

_OUT_OF_MONEY = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
)
_TRIES, _TRIES_WHEN_LIMITED = 4, 8
_LONGEST_WAIT = 300
_STEPS_BACK = 20
_FAILURES_IN_A_ROW = 20


class CallFailed(StoreError):
    """One call failed. Others may still work."""


class Refused(CallFailed):
    """The server understood the call and will not do it."""


class Missing(Refused):
    """The object does not exist."""


class KeyRefused(StoreError):
    """The key is wrong, or may not make this call."""


class Api:
    """The SDK retries nothing here: it would repeat an upload unnoticed, and wait on a quota that is spent."""

    def __init__(self, check: Callable[[], None] = lambda: None, backoff: float = 0.5) -> None:
        """`check` is called before each call and during each wait, and raises to stop."""
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not key or not key.isascii() or not key.isprintable():
            raise StoreError("OPENAI_API_KEY is not set to a key. A vector store, focus, search and ask all need one.")
        self.client = openai.OpenAI(api_key=key, max_retries=0, timeout=openai.Timeout(120, connect=10))
        self.backoff = backoff
        self.hold: Callable[[float], float] = lambda seconds: seconds  # may share a wait with other jobs
        self._key = key
        self._check = check
        self._fatal: StoreError | None = None
        self._failures = 0
        self._lock = threading.Lock()

    def close(self) -> None:
        self.client.close()

    def call(self, request: Callable[[], T], *, tries: int = _TRIES) -> T:
        """Makes the request, and again after a failure that may pass. `tries` does not count rate limits."""
        failed = limited = 0
        while True:
            self.sleep(self.hold(0))
            try:
                answer = request()
                if not isinstance(answer, str | list | None):
                    self._failures = 0
                    return answer
                reason = f"{self._server} sent something that is no API object"
            except JSONDecodeError:
                reason = f"{self._server} sent broken JSON"
            except openai.APIError as error:
                status, reason = getattr(error, "status_code", 500), self._reason(error)
                self._refuse(error, status, reason)
                if status == 429:
                    limited += 1
                    self._await_rate(error, limited, reason)
                    continue
            failed += 1
            if failed >= tries:
                raise self._exhausted(reason)
            self.sleep(self.backoff * 2 ** (failed - 1))

    def pages(self, request: Callable[..., Any], **parameters: Any) -> Iterator[Any]:
        """Every object of a list. The SDK's own paging would not retry a page."""
        cursors: list[str] = []
        restarts = 3
        given: set[str] = set()
        while True:
            try:
                page = self.call(partial(request, **parameters, **({"after": cursors[-1]} if cursors else {})))
            except Refused:
                # Another job may have deleted the object that the list was to go on from.
                if not cursors:
                    raise
                cursors.pop()
                if not cursors and not (restarts := restarts - 1):
                    raise
                continue
            if not isinstance(getattr(page, "data", None), list):
                raise StoreError(f"{self._server} does not answer as OpenAI's API does. Check OPENAI_BASE_URL.")
            new = [one for one in page.data if one.id not in given]
            given.update(one.id for one in new)
            yield from new
            if not page.data or page.has_more is False:
                return
            if cursors and page.data[-1].id == cursors[-1]:
                raise StoreError(
                    f"{self._server} gives the same page of a list again and again. Check OPENAI_BASE_URL."
                )
            cursors = [one.id for one in page.data[-_STEPS_BACK:]]

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while True:
            self._check()
            if self._fatal:
                raise self._fatal
            if (left := end - time.monotonic()) <= 0:
                return
            time.sleep(min(left, 0.1))

    @property
    def _server(self) -> str:
        return self.client.base_url.host

    def _reason(self, error: openai.APIError) -> str:
        if isinstance(error, openai.APIConnectionError):
            return f"no answer from {self._server} ({error.__cause__ or error.message})".replace(self._key, "[key]")
        body = error.body if isinstance(error.body, dict) else {}
        return str(body.get("message") or error.message).replace(self._key, "[key]")[:300].rstrip(".")

    def _refuse(self, error: openai.APIError, status: int, reason: str) -> None:
        """Raises, unless the call is worth making again."""
        if status == 401:
            raise self._end(f"{self._server} refused the key. Check OPENAI_API_KEY.", KeyRefused)
        if error.code in _OUT_OF_MONEY or error.type in _OUT_OF_MONEY:
            raise self._end(f"The OpenAI quota is spent: {reason}. Add credit or raise the limit, and run again.")
        if status == 403:
            raise self._end(
                f"OPENAI_API_KEY may not do this: {reason}. Check the key's project and permissions.", KeyRefused
            )
        if status < 500 and status not in (408, 409, 429):
            if "expired" in reason.lower():
                raise self._end(f"The vector store has expired: {reason}. Name a new one in vector_store.")
            # Some compatible servers answer 400 for an object that they do not have.
            raise Missing(reason) if status == 404 or "not found" in reason.lower() else Refused(reason)

    def _await_rate(self, error: Any, count: int, reason: str) -> None:
        headers = error.response.headers
        asked = (_number(headers.get("retry-after-ms")) / 1000) or _number(headers.get("retry-after"))
        if count >= _TRIES_WHEN_LIMITED or asked > _LONGEST_WAIT:
            raise self._end(f"OpenAI's rate limit does not lift: {reason}. Run again later.")
        self.sleep(self.hold(asked or self.backoff * 2 ** (count - 1)))

    def _exhausted(self, reason: str) -> StoreError:
        with self._lock:
            self._failures += 1
            is_down = self._failures >= _FAILURES_IN_A_ROW
        return self._end(f"OpenAI keeps failing: {reason}. Run again later.") if is_down else CallFailed(reason)

    def _end(self, message: str, kind: type[StoreError] = StoreError) -> StoreError:
        """Stops the calls of every thread."""
        self._fatal = self._fatal or kind(message)
        return self._fatal


def _number(header: str | None) -> float:
    try:
        return max(float(header or 0), 0)
    except ValueError:
        return 0
