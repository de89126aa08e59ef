"""From bytes to text."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str) -> str:
    """The text as a browser would decode it."""
    return html_to_unicode(content_type, body)[1]
