"""Whether a product can be had, which a shop shows by a button or a badge and not in a sentence."""

import re
from itertools import islice

from turbohtml import Document, Element, Text

from sitecrawler.extraction.html.trace import drop
from sitecrawler.extraction.html.tree.facts import PRICE
from sitecrawler.extraction.html.tree.measures import is_longer

STATE_MARK = "data-stock-state"  # on a paragraph that the choice of content must keep
SOLD_OUT = re.compile(
    r"sold[ -]?out|out of stock|(?:currently |temporarily )?unavailable|no longer available|fully booked|ausverkauft"
    r"|nicht (?:lieferbar|verfügbar|vorrätig)|épuisé|rupture de stock|agotado|esaurito|esgotado|uitverkocht"
    r"|нет в наличии|売り切れ|在庫切れ|售罄|품절",
    re.IGNORECASE,
)
# What a disabled button says where it is only waiting for a choice, or has no page to turn to.
_COMMAND = re.compile(
    r"add to|buy|prev|next|submit|send|search|apply|select|choose|load|check ?out|sign", re.IGNORECASE
)
_LONGEST_OFFER = 1500  # letters of the box that has a product's price and its button
_LEVELS = 6
_LONGEST_BADGE = 30  # letters
_LONGEST_SIZE = 4  # letters, as in "XXXL"


def spell_disabled_buttons(tree: Document) -> None:
    """A button that cannot be pressed is a statement, where it stands in place of "Add to cart"."""
    buttons = tree.select("button:is([disabled], [aria-disabled=true])") + tree.select("input[type=submit][disabled]")
    for button in buttons:
        words = " ".join(_shown_text(button).split())
        is_state = SOLD_OUT.search(words) or (_is_beside_price(button) and _is_statement(words))
        if is_state and not button.closest("nav, p, td, th"):
            button.replace_with(Element("p", {STATE_MARK: "", **_hiding(button)}, [Text(words)]))


def drop_false_badges(body: Element) -> None:
    """For a product that the page declares to be in stock. A theme has the badge ready, and its style sheet hides it."""
    if not (title := body.select_one("h1")):
        return
    for badge in body.select(":is(span, div, p):is([class*=sold], [class*=stock], [class*=badge], [class*=avail])"):
        is_of_another = badge.closest("a, li, label, table") is not None  # product, size or branch
        is_badge = not is_longer(badge, _LONGEST_BADGE) and SOLD_OUT.fullmatch(badge.text.strip())
        if is_badge and not is_of_another and badge.closest("body") and _is_beside_title(badge, title):
            drop(badge, "badge that the page's data contradicts")


def _shown_text(button: Element) -> str:
    """Some themes keep both labels in the button, and hide one."""
    if button.tag == "input":
        return button.attr("value") or ""
    return "".join(node.text for node in button if not (isinstance(node, Element) and _is_hidden_label(node)))


def _is_hidden_label(element: Element) -> bool:
    return element.matches("svg, [hidden], .hidden, .hide, [style*='display:none'], [style*='display: none']")


def _hiding(button: Element) -> dict[str, str]:
    """The attributes by which it may be a hidden state."""
    return {name: button.attr(name) or "" for name in ("hidden", "style", "class") if name in button.attrs}


def _is_statement(words: str) -> bool:
    """Not a command, nor a size such as "XL" that has run out."""
    return sum(map(str.isalpha, words)) > _LONGEST_SIZE and not _COMMAND.search(words)


def _is_beside_price(button: Element) -> bool:
    if not button.matches("[type=submit], form button:not([type])"):
        return False
    for box in islice(button.ancestors, _LEVELS):
        if is_longer(box, _LONGEST_OFFER):
            break
        if PRICE.search(box.text):
            return True
    return False


def _is_beside_title(badge: Element, title: Element) -> bool:
    """Whether the nearest heading before it is the page's own, so that it is not of a product that is recommended."""
    headings = (node for node in badge.preceding if isinstance(node, Element) and node.tag in ("h1", "h2", "h3", "h4"))
    nearest = next(headings, None)
    return nearest is not None and nearest.text.strip() == title.text.strip()
