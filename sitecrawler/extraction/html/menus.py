"""Know a menu, take it out of a page, and put it back if it turns out to be what the page is for."""

from copy import deepcopy

from turbohtml import Element

from sitecrawler.extraction.html.measures import is_longer, link_share
from sitecrawler.extraction.html.names import HEADINGS, MAIN, names

_PAGING_NAMES = frozenset(("navheader", "navfooter"))  # DocBook's, which repeat titles outside their links
MENU_NAMES = _PAGING_NAMES | frozenset(
    (
        *("<nav>", "<header>", "<aside>", "nav", "navbar", "navigation", "subnav", "topnav", "sidenav", "menu"),
        *("mainmenu", "submenu", "megamenu", "breadcrumb", "breadcrumbs", "sidebar", "share", "sharing", "social"),
        *("pagination", "pager", "masthead"),
    )
)
_INTRODUCTION = 300  # letters; with more text than this, a page is not there for its links
_INDEX_NAMES = frozenset(("toc", "contents", "index", "sitemap"))
_WAYFINDING_NAMES = _PAGING_NAMES | {"breadcrumb", "breadcrumbs", "share", "sharing", "social", "pagination", "pager"}


def is_menu(element: Element) -> bool:
    if element.select_one(f"h1, pre, {MAIN}"):
        return False
    if names(element) & _PAGING_NAMES:
        return True
    if element.tag == "nav" or element.attr("role") == "navigation":
        # One that was never closed has the page's text in it.
        return link_share(element) > 0.3 or (not is_longer(element, 100) and not element.select_one("p"))
    # A restaurant's menu has prices, and a card's header a heading, where a site's menu has only links.
    if element.closest(f"{MAIN}, article") and element.select_one("h2, h3, h4, p"):
        return False
    return len(element.select("a[href]")) > 1 and link_share(element) > 0.7


def lift_menus(menus: list[Element]) -> dict[Element, Element]:
    """Returns each menu by the empty element that keeps its place."""
    lifted = {}
    for menu in menus:
        place = menu.wrap(Element("div"))
        lifted[place] = menu.extract()
    return lifted


def restore_listings(body: Element, lifted: dict[Element, Element]) -> None:
    """A table of contents or an index is marked up as a menu, and leaves a stub when it is taken for one."""
    main = body.select_one(MAIN)
    scope = main or body
    if not lifted or is_longer(scope, _INTRODUCTION):
        return
    bare = not is_longer(deepcopy(scope).remove(", ".join(HEADINGS)), 0)
    title = scope.select_one("h1, h2")
    below_title = set(title.following if title else scope.descendants)
    for place, menu in lifted.items():
        if place not in below_title or names(menu) & _WAYFINDING_NAMES or (main and main not in place.ancestors):
            continue
        if bare or (main and title) or names(menu) & _INDEX_NAMES:
            place.append(menu)
