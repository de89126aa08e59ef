"""The Retry-After header."""

import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime


def retry_after(value: str) -> float | None:
    """Seconds, from either form of the header."""
    if re.fullmatch(r"\s*[0-9]+(\.[0-9]+)?\s*", value):
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
        # HTTP's dates are in UTC, also in the old form that names no zone.
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
