"""Write out the values that a page shows by other means than text: as formulas, in fields, as icons, or scrambled."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from turbohtml import Document, Element, Text

from sitecrawler.extraction.html.facts import PRICE
from sitecrawler.extraction.html.formulas import find_formulas

SPOKEN_ONLY = ".sr-only, .screen-reader-text, .visually-hidden"
_SHOWN_FIELDS = (
    "input[value]:is([readonly], [disabled])"
    ":is(:not([type]), [type=text], [type=url], [type=email], [type=tel], [type=number], [type=date])"
)
_FIRST_OPTIONS = 8
_UNSHOWN = "[hidden], .hidden, .hide, [class*=template], [style*='display:none'], [style*='display: none']"


def spell_values(tree: Document) -> None:
    # Every search comes before any change, which would discard the document's index of tags.
    areas, cells = tree.select("textarea"), tree.select("td")
    texts = dict(chain(_fields(tree), _addresses(tree))) | find_formulas(tree)
    for element, text in texts.items():
        element.replace_with(Text(text))
    for area in areas:
        # One that a form sends holds a prompt, and a hidden one holds data for a script.
        if "readonly" in area.attrs or not (area.closest(_UNSHOWN) or "{%" in area.text or area.matches("form [name]")):
            area.tag = "pre"
    for cell in cells:
        _spell_icon(cell)


def _fields(tree: Document) -> Iterator[tuple[Element, str]]:
    for field in tree.select(_SHOWN_FIELDS):
        yield field, f" {field.attr('value')} "
    for choice in tree.select("select"):
        if PRICE.search(" ".join(islice(choice.stripped_strings, _FIRST_OPTIONS))):
            options = filter(None, (option.text.strip() for option in choice.iter_elements("option")))
            yield choice, f" {'; '.join(options)} "


def _addresses(tree: Document) -> Iterator[tuple[Element, str]]:
    """Cloudflare scrambles an e-mail address as a key, then each byte XOR the key."""
    for address in (*tree.select("a[data-cfemail]"), *tree.select("span[data-cfemail]")):
        with suppress(ValueError):
            key, *scrambled = bytes.fromhex(address.attr("data-cfemail") or "")
            yield address, bytes(byte ^ key for byte in scrambled).decode()


def _spell_icon(cell: Element) -> None:
    """A tick or a cross is the whole of a cell's answer, and its words are those meant for screen readers."""
    if not (icon := cell.select_one(f"{SPOKEN_ONLY}, svg, :is(i, span):is([aria-label], [title])")):
        return
    text = "".join(cell.stripped_strings)
    spoken = cell.select(f"{SPOKEN_ONLY}, svg title")
    if text != "".join(part for element in spoken for part in element.stripped_strings):
        return
    if said := " ".join(element.text for element in spoken) or icon.attr("aria-label") or icon.attr("title"):
        cell.remove(SPOKEN_ONLY).append(Text(said))
