"""From bytes to text."""

from w3lib.encoding import html_to_unicode, http_content_type_encoding

from sitecrawler.extraction.document import Unreadable

# What spreadsheets and databases export in. Among all that chardet knows, a short German file can pass for DOS Hebrew.
_EXPORTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"),
    *(f"cp{page}" for page in (850, 874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs", "euc_jis_2004", "koi8-r", "koi8-u", "iso8859-2", "mac-roman"),
)


def decode(body: bytes, content_type: str) -> str:
    """The text as a browser would decode it."""
    return encoding_and_text(body, content_type)[1]


def decode_file(body: bytes, content_type: str) -> str:
    """For a file such as a CSV, which has no place to state its encoding."""
    import chardet  # slow to import, and the crawl's own process has no use for it

    if http_content_type_encoding(content_type):
        return decode(body, content_type)
    encoding = chardet.detect(body, max_bytes=len(body) + 1, include_encodings=_EXPORTED)["encoding"]
    if encoding is None:
        raise Unreadable("the file is not text in any known encoding")
    return body.decode(encoding, "replace")


def encoding_and_text(body: bytes, content_type: str) -> tuple[str, str]:
    return html_to_unicode(content_type, body)
