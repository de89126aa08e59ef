"""From bytes to text."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str) -> str:
    """The text as a browser would decode it."""
    return encoding_and_text(body, content_type)[1]


def encoding_and_text(body: bytes, content_type: str) -> tuple[str, str]:
    return html_to_unicode(content_type, body)
