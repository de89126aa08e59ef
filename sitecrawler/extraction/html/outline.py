"""Finds the anchor of each heading. It cannot be guessed from its words, and often sits on another element."""

import re
from urllib.parse import quote

from turbohtml import Element

from sitecrawler.extraction.html.names import HEADINGS
from sitecrawler.model.outline import Entry, label_of

_MOST_WRAPPERS = 5
_PLAIN = re.compile(r"[\w.:,-]*", re.ASCII)


def find_outline(root: Element) -> list[Entry]:
    entries = []
    for element in root.iter_elements((*HEADINGS, "dt")):
        is_heading = element.tag != "dt"
        anchor = element.attr("id") or (_around(element) if is_heading else "") or _within(element)
        if anchor or is_heading:
            anchor = anchor if _PLAIN.fullmatch(anchor) else quote(anchor, safe="!$&'()*+,;=:@/?", errors="replace")
            entries.append(Entry(is_heading, label_of(element.text), anchor))
    return entries


def _within(element: Element) -> str:
    inner = element.select_one("[id], a[name]")
    return _name(inner) if inner else ""


def _around(heading: Element) -> str:
    """That of a section that the heading opens, or of an empty element just before it."""
    opener, before = heading, ""
    for _ in range(_MOST_WRAPPERS):
        for node in opener.previous_siblings:
            if any(node.stripped_strings) if isinstance(node, Element) else node.text.strip():
                return before
            before = before or (_name(node) if isinstance(node, Element) else "")
        if not isinstance(parent := opener.parent, Element) or parent.tag in ("body", "main"):
            break
        if anchor := parent.attr("id"):
            return anchor
        opener = parent
    return before


def _name(element: Element) -> str:
    return element.attr("id") or (element.attr("name") if element.tag == "a" else None) or ""
