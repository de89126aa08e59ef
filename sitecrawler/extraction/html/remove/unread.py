"""Remove what no reader reads on any page: code for the browser, form controls, icons and permalinks."""

import re
from itertools import groupby, takewhile

from turbohtml import Element, Node, Text

from sitecrawler.extraction.html.normalise.icons import SPOKEN_ONLY
from sitecrawler.extraction.html.normalise.stock import COMMAND
from sitecrawler.extraction.html.platforms import known
from sitecrawler.extraction.html.trace import drop, without
from sitecrawler.extraction.html.tree.measures import first_with_text
from sitecrawler.extraction.html.tree.names import HEADINGS, names
from sitecrawler.extraction.html.tree.parsing import top_of

_NEVER_TEXT = (
    *("script", "style", "svg", "iframe", "noembed", "canvas", "video", "audio", "title", "template"),
    *("select", "datalist", "input", "textarea", "annotation", "annotation-xml", "rp"),
)
# One tag each, so that the document's index of tags finds them.
_DECORATION = (
    f"span[class]:is({SPOKEN_ONLY})",
    "a.skip-link",
    "span.icon-only",
    *known("decorations"),
)
_WORDED = "p, h1, h2, h3, h4, h5, h6, dt, th, td, button[aria-controls], [role=tab]"
_IN_ITEM = ":is(li, dd) > *, :is(li, dd) > :is(span, b, strong, em, kbd) > *"  # deeper down, the item is a card
_LONGEST_DECORATION = 60  # letters
_LONGEST_COMMAND = 25  # characters
_LONGEST_NOTICE = 400  # characters
PLACE_MARK = "data-permalink"  # keeps the target of a "¶" that has gone, by which a reply is known
_PERMALINKS = ("#", "¶", "§", "🔗", "\u200b")
_SKIPS = re.compile(r"(?i)skip[-_ ]?(?:to|link|nav)|jump-link")
_ACTS = re.compile(r"/(?:add|new|edit|reply)/?(?:[?#]|$)|/edit/(?:main|master)/")
_BUTTONS = "button, a[onclick]:is([href='#'], [href^='javascript:'])"
_BROWSERS_OWN = re.compile(r"javascript:\s*(?:window\.)?(?:history\.(?:back|go)|print|close)\(")
_DISABLED = "span.btn.disabled"
_OWN_EXPORT = "a[rel~=nofollow][href^='/']"
_LETTER = re.compile(r"[^\W\d]")
_FOLDS = re.compile(r"accord|faq|collaps|question|\btab", re.IGNORECASE)
_ABOUT_SCRIPTS = re.compile(r"javascript|\bJS\b|browser", re.IGNORECASE)


def remove_unread(body: Element) -> None:
    # Only a search from the document uses its index, which any change discards.
    tree = top_of(body)
    fallbacks = tree.select("noscript")
    links = tree.select("a[href^='#']")
    decorations = [element for selector in _DECORATION for element in tree.select(selector)]
    for element in list(body.iter_elements(_NEVER_TEXT)):
        drop(element, "not text")
    for fallback in fallbacks:
        text = " ".join(fallback.text.split())
        if len(text) < _LONGEST_NOTICE and (not text or _ABOUT_SCRIPTS.search(text)):
            drop(fallback, "notice about scripts")
    for element in decorations:
        text = element.text
        if len(text) < _LONGEST_DECORATION or len(_LETTER.findall(text)) < _LONGEST_DECORATION:
            _keep_figures_apart(element)
            drop(element, "decoration")
    for link in links:
        if link.text.strip() in _PERMALINKS:
            holder = link.parent
            if isinstance(holder, Element):
                holder.attrs[PLACE_MARK] = link.attr("href") or ""
            drop(link, "permalink")
        elif _SKIPS.search(f"{link.attr('class')} {link.text.strip()}") and not link.closest("p, li, td"):
            drop(link, "skip link")


def _keep_figures_apart(leaving: Element) -> None:
    """Without the "+" that is only spoken, 5+1/2 would read 51/2."""
    before, after = leaving.previous_sibling, leaving.next_sibling
    if before and after and before.text[-1:].isdigit() and after.text[:1].isdigit():
        leaving.insert_before(Text(" "))


def remove_commands(body: Element) -> None:
    """Remove buttons such as "Share". Keep a question, a tab's name, and the words of a sentence, item or cell."""
    for link in body.select("a[href]:is([class*=edit], [class*=btn], [class*=button], [href*='/edit/'])"):
        if _is_command_link(link):
            drop(link, "command")
    for link in body.select("a[href^='javascript:']"):
        if _BROWSERS_OWN.match(link.attr("href") or "") and not _is_in_sentence(link):
            drop(link, "command")
    for line in body.select(f"p:has({_OWN_EXPORT})"):
        if _is_list_of_exports(line):
            drop(line, "other formats")
    for button in body.select(_DISABLED):
        if COMMAND.search(button.text) and len(button.text.strip()) <= _LONGEST_COMMAND:
            drop(button, "button")
    for button in body.select(_BUTTONS):
        text = " ".join(button.text.split())
        if not text:
            drop(button, "button")
            continue
        if len(text) > _LONGEST_COMMAND or text.endswith(("?", "？")):
            continue
        if _FOLDS.search(button.attr("class") or ""):
            continue
        in_item = button.matches(_IN_ITEM) and _LETTER.search(text)  # a bare number turns a page or a slide
        if not (in_item or button.closest(_WORDED)):
            drop(button, "button")


def remove_empty_headings(body: Element) -> None:
    """A row of headings before the title with nothing under them, which head the menus that a script fills in."""
    headings = list(takewhile(lambda heading: heading.tag != "h1", body.iter_elements(HEADINGS)))
    if not headings or not body.select_one("h1"):
        return
    for _, row in groupby(headings, key=lambda heading: (heading.parent, heading.tag)):
        alike = list(row)
        if len(alike) > 1 and all(map(_heads_nothing, alike)):
            for heading in alike:
                drop(heading, "heading of a menu")


def _heads_nothing(heading: Element) -> bool:
    """It has an empty box after it. Headings that merely follow each other are the lines of a slogan."""
    under = list(takewhile(lambda node: not _is_heading(node), heading.next_siblings))
    has_box = any(isinstance(node, Element) and node.tag not in ("br", "hr", "img") for node in under)
    return has_box and first_with_text(under) is None


def _is_heading(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in HEADINGS


def _is_command_link(link: Element) -> bool:
    """Such as "Edit this page" or "Write a review", unless it is a part of a sentence."""
    acts = "edit" in names(link) or _ACTS.search(link.attr("href") or "") is not None
    return acts and len(link.text.strip()) <= _LONGEST_COMMAND and not _is_in_sentence(link)


def _is_in_sentence(link: Element) -> bool:
    return any(isinstance(node, Text) and _LETTER.search(node.data) for node in link.parent or ())


def _is_list_of_exports(line: Element) -> bool:
    """Such as "Also available in: Atom PDF", whose links the site asks robots not to follow."""
    rest = without(line, _OWN_EXPORT).text.strip(" |,\n\t")
    is_short = len(" ".join(line.text.split())) <= _LONGEST_DECORATION
    return is_short and rest.endswith(":") and all(map(_is_named_for_its_format, line.select("a")))


def _is_named_for_its_format(link: Element) -> bool:
    return (link.attr("href") or "").partition("?")[0].endswith(f".{link.text.strip().lower()}")
