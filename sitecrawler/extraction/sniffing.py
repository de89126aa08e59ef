"""Tells a page from other files, by its type and its first bytes."""

import re

SNIFF = 4096
_TEXT_TYPES = ("text/html", "application/xhtml+xml", "text/plain", "text/markdown", "text/x-markdown")
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


def is_page(content_type: str, head: bytes) -> bool:
    is_binary = head.startswith(b"\x1f\x8b") or (b"\0" in head[:512] and not re.search(rb"<[a-zA-Z!]\w*[ >]", head))
    if is_binary and not head.startswith(_BYTE_ORDER_MARKS):
        return False
    is_vague = content_type in ("application/octet-stream", "application/pdf", "application/xml", "text/xml")
    return content_type.startswith(_TEXT_TYPES) or (
        is_vague and bool(re.search(rb"(?i)<(!doctype html|html|body)\b", head))
    )
