"""Tells a page from other files, by its type and its first bytes."""

import re

SNIFF = 4096
_TEXT_TYPES = ("text/html", "application/xhtml+xml", "text/plain", "text/markdown", "text/x-markdown")
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


def is_page(content_type: str, head: bytes) -> bool:
    if b"\0" in head[:512] and not head.startswith(_BYTE_ORDER_MARKS) and content_type not in _TEXT_TYPES[:2]:
        return False
    is_vague = content_type in ("application/octet-stream", "application/pdf", "application/xml", "text/xml")
    return content_type in _TEXT_TYPES or (is_vague and bool(re.search(rb"(?i)<(!doctype html|html|body)\b", head)))
