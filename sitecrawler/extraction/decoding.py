"""From bytes to text."""

from turbohtml.detect import detect
from w3lib.encoding import html_to_unicode, http_content_type_encoding


def decode(body: bytes, content_type: str) -> str:
    """The text as a browser would decode it."""
    return encoding_and_text(body, content_type)[1]


def decode_file(body: bytes, content_type: str) -> str:
    """For a file such as a CSV, which has no place to state its encoding and is seldom served with one."""
    return decode(body, f"text/plain; charset={http_content_type_encoding(content_type) or detect(body).encoding}")


def encoding_and_text(body: bytes, content_type: str) -> tuple[str, str]:
    return html_to_unicode(content_type, body)
