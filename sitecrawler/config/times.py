"""Reads a point in time, given as a date or as a duration such as `7d`."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from sitecrawler.config.options import duration
from sitecrawler.errors import OptionError

Time = str | datetime | date | timedelta
_CLOCKS_DIFFER = 3600  # seconds by which the caller's clock may be ahead


def moment(name: str, value: Time, now: float) -> float:
    if (found := _unix_time(name, value, now)) > now + _CLOCKS_DIFFER:
        raise OptionError(f"Bad {name} {value!r}: that is in the future.")
    return found


def _unix_time(name: str, value: Time, now: float) -> float:
    """A duration counts back from `now`. A text without a time zone is in UTC, as are the times that we print."""
    if isinstance(value, timedelta):
        return now - value.total_seconds()
    if isinstance(value, datetime):
        return value.timestamp()
    typed = str(value).strip()
    with suppress(OptionError):
        return now - duration(name, typed.removesuffix(" ago"))
    with suppress(ValueError, OverflowError):
        given = datetime.fromisoformat(typed.upper().removesuffix(" UTC"))
        return given.replace(tzinfo=given.tzinfo or UTC).timestamp()
    raise OptionError(
        f"Bad {name} {value!r}: expected a duration such as 7d, or a time such as 2026-03-01 or 2026-03-01T09:30Z."
    )
