"""Write a chosen part of a page as Markdown."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from turbohtml import Element, Markdown, Text

from sitecrawler.extraction.html.normalise.icons import spell_icons
from sitecrawler.extraction.html.render.code import join_code_spans, normalise_code
from sitecrawler.extraction.html.render.lists import mark_items
from sitecrawler.extraction.html.render.notes import demote_titles
from sitecrawler.extraction.html.render.pictures import describe_pictures, spell_pictured_cells
from sitecrawler.extraction.html.render.tables import inline_inner_tables, join_stacked_headings, square_tables
from sitecrawler.extraction.html.trace import drop
from sitecrawler.extraction.html.tree.measures import is_longer
from sitecrawler.extraction.html.tree.names import HEADINGS, names

# The text is searched and quoted as it stands, so neither escapes nor marks of emphasis break its sentences.
_WITH_LINKS = Markdown(
    strip=("b", "strong", "i", "em"),
    inline=Markdown.Inline(sup="^", sub="~"),
    tables=Markdown.Tables(cell_blocks="text"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)
_WITHOUT_LINKS = replace(_WITH_LINKS, links=Markdown.Links(ignore=True), images=Markdown.Images(mode="ignore"))
_PICTURES_ONLY = replace(_WITHOUT_LINKS, images=Markdown.Images(mode="alt"))
_FENCE = re.compile(r"\n[-*+>.)\d ]*+(```++)[^`\n]*\n.*?(?:\n[ >]*\1(?=\n)|\Z)", re.DOTALL)
_SPARE_LINES = re.compile(r"\n(?: *\\?\n)+")  # empty, or the backslash by which a second <br> is written
_EXPONENT = re.compile(r"[-+−(]?(?:\d|[a-z]\b)")


def to_markdown(root: Element, base: str | None) -> str:
    """Link and image targets are kept, and made absolute, where a `base` URL is given. Changes the tree."""
    normalise_code(root)
    join_code_spans(root)
    demote_titles(root)
    tables = list(root.iter_elements("table"))
    spell_icons(tables)
    if base is None:
        spell_pictured_cells(tables)
        describe_pictures(root)
    if tables:
        inline_inner_tables(tables)
        square_tables(root)
        join_stacked_headings(root)
    mark_items(root)
    _mark_definitions(root)
    _part_neighbours(root)
    for element in list(root.iter_elements((*HEADINGS, "li"))):
        if element.text.strip():
            continue
        shows_picture = base is not None and element.select_one("img")
        if not shows_picture:
            drop(element, "empty")
    _mark_raised_and_lowered(root)
    if base is not None:
        _resolve(root, base)
    text = _tidy(root.to_markdown(_WITHOUT_LINKS if base is None else _WITH_LINKS))
    return text or _tidy(root.to_markdown(_PICTURES_ONLY))


def _tidy(text: str) -> str:
    """Outside code, undo what pages do for spacing's sake."""
    text = f"\n{text}\n"
    if "```" not in text:
        return _tidy_prose(text).strip()
    parts = []
    start = 0
    for fence in _FENCE.finditer(text):
        parts += [_tidy_prose(text[start : fence.start() + 1]), fence[0][1:]]
        start = fence.end()
    return "".join([*parts, _tidy_prose(text[start:])]).strip()


def _tidy_prose(text: str) -> str:
    return _SPARE_LINES.sub("\n\n", text.replace("\xa0", " ").replace("\xad", "")).replace("  \n\n", "\n\n")


def _mark_raised_and_lowered(root: Element) -> None:
    """10^6^ is not 106 and 101~2~ is not 1012, but 1st, Acme® and H2O need no mark."""
    for raised in root.select("sup"):
        slash = raised.next_sibling
        below = None
        if slash and slash.text.strip() in ("/", "\u2044"):
            below = slash.next_sibling
        if isinstance(below, Element) and below.tag == "sub":
            raised.insert_before(Text(" "))  # parts a fraction from its whole number
            raised.tag = "span"
        elif not _EXPONENT.match(raised.text):
            raised.tag = "span"
    for lowered in root.select("sub"):
        before = lowered.previous_sibling
        if not (before and before.text[-1:].isdigit()):
            lowered.tag = "span"


def _mark_definitions(root: Element) -> None:
    """A colon ties a definition to the term above it, as in Pandoc and Markdown Extra."""
    for definition in list(root.iter_elements("dd")):
        for node in definition:
            if isinstance(node, Text) and node.data.strip():
                node.data = ": " + node.data
                break
            if isinstance(node, Element):
                if node.tag in ("p", "a", "b", "code", "em", "i", "span", "strong") and is_longer(node, 0):
                    holder = node if node.tag == "p" else definition
                    holder.insert(0, Text(": "))
                break


def _part_neighbours(root: Element) -> None:
    """Style sheets set these apart, and without one their words would run together."""
    for element in list(root.iter_elements(("center", "address", "button", "label", "legend", "time", "del", "s"))):
        if element.tag in ("center", "address"):
            element.tag = "div"
        elif element.tag in ("del", "s"):
            _part_struck(element)
        elif isinstance(element.next_sibling, Element):
            element.insert_after(Text(" "))
    for element in root.select(":is(div, li, td, a) > :is(span, a) + :is(span, a), a + a"):
        before = element.previous_sibling
        if isinstance(before, Element) and _are_two_words(before, element):
            element.insert_before(Text(" "))


def _are_two_words(before: Element, after: Element) -> bool:
    """Whether two inline elements that touch are set apart by a style sheet, and are not the halves of a word."""
    seam = before.text[-2:] + after.text[:2]  # the two that touch are seam[1] and seam[2]
    if len(seam) < 4:
        return _is_lone_figure_in_row(before, after)  # single letters are animated ones, or an initial
    if not seam[1:3].isalnum():
        return False
    if "a" in (before.tag, after.tag):
        return True
    if not seam[1:3].isalpha() or (seam[1].islower() and seam[2].isupper()):
        return True
    # An editor cuts running text into spans wherever its style changes. Tags, or a label and its value, stand alone.
    siblings = after.parent or ()
    is_running_text = any(isinstance(node, Text) and node.data.strip() for node in siblings)
    if is_running_text:
        return False
    have_classes = bool(before.attr("class") and after.attr("class"))
    return have_classes or seam[2].isupper()


def _is_lone_figure_in_row(before: Element, after: Element) -> bool:
    """As in "Seats", "4" and "20 kg", in a box whose class lays its parts out side by side."""
    shorter, longer = sorted((before.text, after.text), key=len)
    touch = (before.text[-1:] + after.text[:1]).isalnum()
    if not (touch and shorter.isdigit() and len(longer) > 1):
        return False
    return isinstance(after.parent, Element) and not names(after.parent).isdisjoint(("flex", "grid"))


def _part_struck(struck: Element) -> None:
    """Markdown cannot strike "$9" where it touches a word or another price."""
    parent = struck.parent
    while isinstance(parent, Element) and parent.tag in ("span", "b", "a") and len(parent) == 1:
        struck = parent  # a wrapper with nothing else in it
        parent = struck.parent
    before, after = struck.previous_sibling, struck.next_sibling
    if before and before.text[-1:].isalnum():
        struck.insert_before(Text(" "))
    if after and after.text[:1].isalnum():
        struck.insert_after(Text(" "))


def _resolve(root: Element, base: str) -> None:
    for element in list(root.iter_elements(("a", "img"))):
        name = "href" if element.tag == "a" else "src"
        target = (element.attr(name) or "").strip()
        element.attrs.pop(name, None)
        if target and not target.lower().startswith(("javascript:", "data:")):
            with suppress(ValueError):  # a target that is no URL leaves its text
                element.attrs[name] = urljoin(base, target)
        if name == "src" and name not in element.attrs:
            drop(element, "empty")
