"""Write out the values that a page shows by other means than text: as formulas, in fields, as icons, or scrambled."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from turbohtml import Document, Element, Text

from sitecrawler.extraction.html.normalise.formulas import find_formulas
from sitecrawler.extraction.html.normalise.icons import note_icons
from sitecrawler.extraction.html.normalise.marks import find_ticks, write_tick
from sitecrawler.extraction.html.normalise.stock import spell_disabled_buttons
from sitecrawler.extraction.html.platforms import known
from sitecrawler.extraction.html.trace import drop, drop_all
from sitecrawler.extraction.html.tree.facts import PRICE
from sitecrawler.extraction.html.tree.hiding import MAYBE_HIDDEN

_SHOWN_FIELDS = (
    "input[value]:is([readonly], [disabled])"
    ":is(:not([type]), [type=text], [type=url], [type=email], [type=tel], [type=number], [type=date])"
)
_GOALS = ("data-to-value", "data-to", "data-count", "data-target", "data-number", "data-end", "data-stop")
_COUNTERS = f"span[class*=count]:is({', '.join(f'[{name}]' for name in _GOALS)})"
_FIGURE = re.compile(r"\d[\d.,]*")
_FIRST_OPTIONS = 8
_UNSHOWN = f"{MAYBE_HIDDEN}, [class*=template]"


def spell_values(tree: Document) -> None:
    spell_disabled_buttons(tree)
    # Every search comes before any change, which would discard the document's index of tags.
    areas = tree.select("textarea")
    cells = tree.select("td")
    ticks = dict(find_ticks(tree))
    texts = dict(chain(_fields(tree), _addresses(tree), _counters(tree))) | find_formulas(tree)
    for element, text in texts.items():
        if text:
            element.replace_with(Text(text))
        else:
            drop(element, "typeset copy of a formula")
    for area in areas:
        if _shows_text(area):
            area.tag = "pre"
    for element, mark in ticks.items():
        write_tick(element, mark)
    note_icons(cells)


def _shows_text(area: Element) -> bool:
    """A `textarea` that a form sends holds a prompt, and a hidden one holds data or a template for a script."""
    if "readonly" in area.attrs:
        return True
    if area.closest(_UNSHOWN) or "{%" in area.text:
        return False
    return not area.matches("form [name]")


def _fields(tree: Document) -> Iterator[tuple[Element, str]]:
    for field in tree.select(_SHOWN_FIELDS):
        yield field, f" {field.attr('value')} "
    for choice in tree.select("select"):
        if PRICE.search(" ".join(islice(choice.stripped_strings, _FIRST_OPTIONS))):
            options = filter(None, (option.text.strip() for option in choice.iter_elements("option")))
            yield choice, f" {'; '.join(options)} "


def _counters(tree: Document) -> Iterator[tuple[Element, str]]:
    """A figure that a script counts up to is served as 0."""
    for counter in tree.select(_COUNTERS):
        if counter.text.strip() != "0":
            continue
        goals = (counter.attr(name) or "" for name in _GOALS)
        if goal := next(filter(_FIGURE.fullmatch, goals), None):
            yield counter, goal


def _addresses(tree: Document) -> Iterator[tuple[Element, str]]:
    """Cloudflare scrambles an e-mail address as a key, then each byte XOR the key."""
    addresses = [address for selector in known("scrambled_addresses") for address in tree.select(selector)]
    for address in addresses:
        with suppress(ValueError):
            key, *scrambled = bytes.fromhex(address.attr("data-cfemail") or "")
            yield address, bytes(byte ^ key for byte in scrambled).decode()


def remove_readings(tree: Document) -> None:
    """Ruby are the small readings above Chinese and Japanese words.

    Written in the line, a reading would split the word that a reader searches for.
    """
    for ruby in reversed(tree.select("ruby")):
        drop_all(ruby, "rt, rtc, rp", "reading of a word")
        ruby.strip_tags("rb")
        for node in ruby:
            if isinstance(node, Text) and "\n" in node.data:  # the markup's indentation
                node.data = node.data.strip()
        ruby.unwrap()
