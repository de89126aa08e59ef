"""From bytes to text."""

from w3lib.encoding import html_to_unicode, http_content_type_encoding


def decode(body: bytes, content_type: str) -> str:
    """The text as a browser would decode it."""
    return encoding_and_text(body, content_type)[1]


def decode_file(body: bytes, content_type: str, host: str) -> str:
    """For a file such as a CSV, which cannot state its encoding. The host's country is a hint, as in a browser."""
    from turbohtml.detect import Detection, detect  # slow to import, and the crawl's own process has no use for it

    country = host[-2:] if host[-3:-2] == "." and host[-2:].isalpha() else None
    # A guess that is no better than even would turn a lone £ into Ł. Without one, the browsers' default stands.
    encoding = (
        http_content_type_encoding(content_type)
        or detect(body, Detection(threshold=0 if country else 0.6, tld=country)).encoding
    )
    return decode(body, f"text/plain; charset={encoding or 'windows-1252'}")


def encoding_and_text(body: bytes, content_type: str) -> tuple[str, str]:
    return html_to_unicode(content_type, body)
