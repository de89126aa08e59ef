"""A browser sends a link's query in the encoding of the link's page, and a server on an old encoding expects that."""

import re
import string
from urllib.parse import quote

from turbohtml import Document

_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.DOTALL)
_LEFT = string.punctuation.replace("#", "") + string.whitespace  # for the URL parser to judge
_TARGETS = {"href": "[href*='?']", "src": "[src*='?']", "data": "object", "content": "meta[http-equiv=refresh i]"}


def encode_queries(tree: Document, encoding: str) -> None:
    """Escapes the queries of the page's targets. Their paths are left, since those are always sent in UTF-8."""
    if encoding.lower().startswith("utf"):  # a page in UTF-16 sends UTF-8 too
        return
    for name, selector in _TARGETS.items():
        for element in tree.select(selector):
            target = element.attr(name) or ""
            if not target.isascii() and (parts := _QUERY.match(target)):
                query = "".join(_spelled(letter, encoding) for letter in parts[2])
                element.attrs[name] = parts[1] + quote(query, _LEFT, encoding) + parts[3]


def _spelled(letter: str, encoding: str) -> str:
    """A letter that the encoding lacks goes as an escaped character reference."""
    return letter if letter.encode(encoding, "ignore") else f"%26%23{ord(letter)}%3B"
