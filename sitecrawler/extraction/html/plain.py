"""Choose the content of a plainly built page: a manual, a hand-written page, a listing.

Such a page is nearly all content once its menus have gone, so rules that keep by default beat the scorer's guesses.
"""

from turbohtml import Element, Node

from sitecrawler.extraction.html.measures import is_longer, letters, link_letters, link_share
from sitecrawler.extraction.html.names import MAIN, names

_MOST_STYLES = 18
_ASIDE = "aside, header, footer, [role=banner], [role=complementary], [role=search]"
_SENTENCE = 60  # letters
_DEEPEST_FRAME = 12  # elements between the body and the content


def is_plain(body: Element) -> bool:
    """Each widget, teaser and advertisement brings classes of its own, and a document repeats the same few."""
    styles = body.xpath(".//div/@class")
    return isinstance(styles, list) and len(set(styles)) < _MOST_STYLES


def trim_plain(body: Element) -> None:
    mains = [main for main in body.select(MAIN) if is_longer(main, 0) and not _is_in_main(main)]
    if len(mains) == 1:
        _trim_around(mains[0], body)
    elif not mains:
        _trim_link_bars(body)


def _is_in_main(element: Element) -> bool:
    return isinstance(element.parent, Element) and element.parent.closest(MAIN) is not None


def _trim_around(main: Element, body: Element) -> None:
    """Outside the landmark, keep the page's title and any prose, which authors do leave there."""
    titled = main.select_one("h1") is not None
    branch: Node = main
    while branch != body and (parent := branch.parent):
        for node in [*branch.previous_siblings, *branch.next_siblings]:
            if not isinstance(node, Element):
                continue
            title = not titled and (node.tag == "h1" or node.select_one("h1"))
            if not title and (_is_aside(node, main) or not _has_prose(node)):
                node.extract()
        branch = parent


def _is_aside(element: Element, main: Element) -> bool:
    return element.matches(_ASIDE) or ("sidebar" in names(element) and is_longer(main, letters(element)))


def _has_prose(element: Element) -> bool:
    return element.tag == "p" or (is_longer(element, _SENTENCE) and link_share(element) < 0.5)


def _trim_link_bars(frame: Element) -> None:
    """Go down to the prose, and drop the links that come before it or stand in a column beside it."""
    for _ in range(_DEEPEST_FRAME):
        parts = [part for part in frame if isinstance(part, Element) and is_longer(part, 0)]
        if not parts or any(part.tag in ("h1", "h2", "p", "pre") for part in parts):
            return
        if len(parts) == 1:
            frame = parts[0]
            continue
        prose = {part: letters(part) - link_letters(part) for part in parts}
        frame = max(parts, key=prose.__getitem__)
        if prose[frame] < max(2 * _SENTENCE, 0.6 * sum(prose.values())) or frame.tag in ("table", "ul", "ol", "dl"):
            return
        for part in parts if frame.has_class("layout-td") else parts[: parts.index(frame)]:
            if part != frame and _is_link_bar(part):
                part.extract()


def _is_link_bar(element: Element) -> bool:
    return len(element.select("a[href]")) > 2 and link_share(element) > 0.7 and not element.select_one("h1, h2")
