"""The site's footer, which is the same on every page and often alone in giving the legal name and address."""

import re

from turbohtml import Element

from sitecrawler.extraction.html.blocks import cut
from sitecrawler.extraction.html.names import HEADINGS, MAIN, label
from sitecrawler.extraction.html.unread import remove_commands

FOOTER_NAMES = frozenset(("<footer>", "footer", "contentinfo"))
_LABEL = re.compile(r"(?:^| )(?:(?:site|page|global|main)[-_]*)?footer(?:[-_]*(?:wrap\w*|container))?(?: |$)")
_LEGAL = re.compile(r"©|\(c\) *\d|copyright|rights reserved", re.IGNORECASE)
_CONTACT = re.compile(r"@\w|\d\W{0,2}\d\W{0,2}\d")  # an e-mail address, or a telephone, house or licence number


def is_site_footer(element: Element, *, repeated: bool) -> bool:
    """`repeated` is whether the page has another footer of the same class."""
    declared = element.attr("role") == "contentinfo"
    if not (declared or element.tag == "footer" or _LABEL.search(label(element))):
        return False
    if element.select_one(f"h1, pre, {MAIN}") or element.closest("blockquote, figure, li"):
        return False
    if declared or element.matches("body > footer"):
        return True
    # Cards, posts and sections have footers too, with no claim of copyright in them.
    inside = element.closest(f"{MAIN}, article, section:not([class*=footer], [id*=footer]), aside, dialog")
    return not (inside or repeated) or bool(_LEGAL.search(element.text))


def without_link_lists(footers: list[Element]) -> Element:
    """The footers as one element, less their menus and the headings of those."""
    root = Element("div", children=footers)
    root.remove("form:has(label, button):not(:has(address))")
    remove_commands(root)
    for item in root.select("li"):
        item.tag = "div"  # so that an address in a list is judged apart from the links beside it
    following = False
    for block in reversed(cut(root, finely=True)[0]):
        if block.tag in HEADINGS and not following and not _states_fact(block.text):
            wanted = False
        else:
            unlinked = sum(map(str.isalnum, block.text)) > block.link_size
            wanted = unlinked or _states_fact(block.text)
        following = wanted and block.tag not in HEADINGS
        if not wanted:
            for node in block.nodes:
                node.extract()
    return root


def _states_fact(text: str) -> bool:
    return bool(_LEGAL.search(text) or _CONTACT.search(text))
