"""A page's title, and the `h1` that holds the site's name or logo, which is the title of no page."""

import re

from turbohtml import Document, Element

from sitecrawler.extraction.html.tree.names import label

_SEPARATOR = re.compile(r" (?:[|–—·•»-]|::) ")
_WORDS = re.compile(r"\w+")
_NAME = re.compile(
    r"(?<!has-)(?<!no-)(?<!with-)(?<![a-z])(?:logo|site[-_]?(?:title|name|brand(?:ing)?)|navbar-brand)(?![a-z])",
)
_HOME = re.compile(r"(?:(?:https?:)?//[^/?#]+/?|/)(?:index\.\w+)?")
_INDEX = re.compile(r"(?:\.\.?/)*(?:index\.\w+)?")
_PARTS = re.compile(r" (?:[|–—·•»-]|::) | \[|\]$")
_LONGEST_NAME = 60  # characters
_FIRST_HEADINGS = 4


def find_title(tree: Document, stated: list[str], site: str) -> tuple[str, Element | None]:
    """The heading that the stated titles bear out. Those alone are written for search engines, with the site's name."""
    headings = [
        (text, heading)
        for heading in tree.select("h1")[:10]
        if (text := " ".join(heading.to_text().replace("\xad", "").split()))
    ]
    if len(ends := _SEPARATOR.split(stated[0] if stated else "")) > 1 and not site:
        site = ends[-1] if len(ends[-1]) < len(ends[0]) else ""
    headings = [(text, heading) for text, heading in headings if text != site or stated[:1] == [site]]
    first = headings[0][1] if headings else None
    if not stated:
        return headings[0] if headings else ("", None)
    own = _without_site(stated[-1], site)
    words = set(_WORDS.findall(" ".join(_without_site(text, site) for text in stated).lower()))
    if headings:
        text, heading = max(headings, key=lambda found: len(words & set(_WORDS.findall(found[0].lower()))))
        found = set(_WORDS.findall(text.lower()))
        if found & words or (len(headings) == 1 and (len(found) > 2 or len(stated) == 1)):
            return text, heading
    return own, first or tree.select_one("h2")


def _without_site(title: str, site: str) -> str:
    title = title.removesuffix(f" [{site}]")
    parts = _SEPARATOR.split(title)
    if len(parts) == 1:
        return title
    if parts[0].lower() == site.lower():
        return title[len(parts[0]) :].lstrip(" |–—·•»-:")
    if parts[-1].lower() == site.lower() or len(parts[-1]) < 30:
        return title[: -len(parts[-1])].rstrip(" |–—·•»-:")
    return title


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
