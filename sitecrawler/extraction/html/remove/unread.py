"""Remove what no reader reads on any page: code for the browser, form controls, icons and permalinks."""

import re

from turbohtml import Element

from sitecrawler.extraction.html.normalise.icons import SPOKEN_ONLY
from sitecrawler.extraction.html.platforms import known
from sitecrawler.extraction.html.trace import drop

_NEVER_TEXT = (
    *("script", "style", "svg", "iframe", "noembed", "canvas", "video", "audio", "title", "template"),
    *("select", "datalist", "input", "textarea", "annotation", "annotation-xml", "rp"),
)
# One tag each, so that the document's index of tags finds them.
_DECORATION = (
    f"span[class]:is({SPOKEN_ONLY})",
    "a.skip-link",
    *known("decorations"),
)
_WORDED = "p, h1, h2, h3, h4, h5, h6, dt, th, td, button[aria-controls], [role=tab]"
_IN_ITEM = ":is(li, dd) > *, :is(li, dd) > :is(span, b, strong, em, kbd) > *"  # deeper down, the item is a card
_LONGEST_DECORATION = 60  # letters
_LONGEST_COMMAND = 25  # characters
_LONGEST_NOTICE = 400  # characters
PLACE_MARK = "data-permalink"  # keeps the target of a "¶" that has gone, by which a reply is known
_PERMALINKS = ("#", "¶", "§", "🔗", "\u200b")
_LETTER = re.compile(r"[^\W\d]")
_FOLDS = re.compile(r"accord|faq|collaps|question|\btab", re.IGNORECASE)
_ABOUT_SCRIPTS = re.compile(r"javascript|\bJS\b|browser", re.IGNORECASE)


def remove_unread(body: Element) -> None:
    # Only a search from the document uses its index, which any change discards.
    *_, tree = body, *body.ancestors
    fallbacks, links = tree.select("noscript"), tree.select("a[href^='#']")
    decorations = [element for selector in _DECORATION for element in tree.select(selector)]
    for element in list(body.iter_elements(_NEVER_TEXT)):
        drop(element, "not text")
    for fallback in fallbacks:
        text = " ".join(fallback.text.split())
        if len(text) < _LONGEST_NOTICE and (not text or _ABOUT_SCRIPTS.search(text)):
            drop(fallback, "notice about scripts")
    for element in decorations:
        if len(text := element.text) < _LONGEST_DECORATION or len(_LETTER.findall(text)) < _LONGEST_DECORATION:
            drop(element, "decoration")
    for link in links:
        if link.text.strip() in _PERMALINKS:
            if isinstance(holder := link.parent, Element):
                holder.attrs[PLACE_MARK] = link.attr("href") or ""
            drop(link, "permalink")


def remove_commands(body: Element) -> None:
    """Remove buttons such as "Share". Keep a question, a tab's name, and the words of a sentence, item or cell."""
    for button in body.select("button"):
        if not (text := " ".join(button.text.split())):
            drop(button, "button")
            continue
        if len(text) > _LONGEST_COMMAND or text.endswith(("?", "？")) or _FOLDS.search(button.attr("class") or ""):
            continue
        in_item = button.matches(_IN_ITEM) and _LETTER.search(text)  # a bare number turns a page or a slide
        if not (in_item or button.closest(_WORDED)):
            drop(button, "button")
