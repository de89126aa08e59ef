"""Know the `h1` that holds the site's name or logo, which is the title of no page."""

import re

from turbohtml import Document, Element

from sitecrawler.extraction.html.names import label

_NAME = re.compile(
    r"(?<!has-)(?<!no-)(?<!with-)(?<![a-z])(?:logo|site[-_]?(?:title|name|brand(?:ing)?)|navbar-brand)(?![a-z])",
)
_HOME = re.compile(r"(?:(?:https?:)?//[^/?#]+/?|/)(?:index\.\w+)?")
_INDEX = re.compile(r"(?:\.\.?/)*(?:index\.\w+)?")
_PARTS = re.compile(r" (?:[|–—·•»-]|::) | \[|\]$")
_LONGEST_NAME = 60  # characters
_FIRST_HEADINGS = 4


def find_logos(tree: Document) -> list[Element]:
    headings = tree.select("h1")[:_FIRST_HEADINGS]
    title = _text(element) if (element := tree.select_one("title")) else ""
    if not title and len(headings) < 2:  # it is all the title that there is
        return []
    return [
        heading
        for heading in headings
        if len(_text(heading)) <= _LONGEST_NAME
        and not heading.closest("article")
        and (
            _is_called_logo(heading)
            or _leads_home(heading, alone=len(headings) == 1)
            or (heading == headings[0] and _names_the_site(heading, headings[1:], title))
        )
    ]


def _is_called_logo(heading: Element) -> bool:
    named = [heading, *heading.select("a")[:1]]
    if isinstance(parent := heading.parent, Element) and parent.tag != "body":
        named.append(parent)
    labels = " ".join(map(label, named))
    called = any(word in labels for word in ("logo", "site", "brand")) and _NAME.search(labels) is not None
    # An id that was made from the heading's words, as in "Logo guidelines", names nothing.
    return called and "logo" not in heading.text.lower() and not heading.closest("main, [role=main]")


def _leads_home(heading: Element, *, alone: bool) -> bool:
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    if not link or len(_text(link)) < len(_text(heading)):
        return False
    target = (link.attr("href") or "").strip()
    return bool(
        link.matches("[rel~=home], [accesskey=h], [accesskey='1']")
        or _HOME.fullmatch(target)
        or (not alone and target and _INDEX.fullmatch(target) and not heading.closest("main, [role=main]"))
    )


def _names_the_site(heading: Element, later: list[Element], title: str) -> bool:
    """The title is "Page - Site" or "Page [Site]", and a later heading is the page's."""
    parts = [part.lower() for part in _PARTS.split(title) if part]
    name = _text(heading).lower()
    if len(parts) < 2 or name not in (parts[0], parts[-1]) or heading.closest("main, [role=main]"):
        return False
    others = [_text(other).lower() for other in later if not other.closest("footer, aside")]
    if name == parts[-1] and title.endswith("]"):
        return True
    return any(other != name and other in parts for other in others) and (
        name == parts[-1] or heading.closest("header, [role=banner], #header") is not None
    )


def _text(element: Element) -> str:
    return " ".join(element.text.split())
