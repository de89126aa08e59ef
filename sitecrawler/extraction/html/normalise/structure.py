"""Rewrite as ordinary HTML what a page builds from roles, styles and controls, before any of those are removed."""

from turbohtml import Document

from sitecrawler.extraction.html.metadata.title import find_logos
from sitecrawler.extraction.html.normalise.code_blocks import LINES, build_code_blocks
from sitecrawler.extraction.html.normalise.diffs import sign_diff_lines
from sitecrawler.extraction.html.normalise.embedded import fill_slots, inline_frames
from sitecrawler.extraction.html.normalise.line_numbers import remove_line_numbers
from sitecrawler.extraction.html.normalise.marks import add_checkbox, strike
from sitecrawler.extraction.html.normalise.tables import TABLE_ROLES, build_table
from sitecrawler.extraction.html.normalise.tabs import label_panels
from sitecrawler.extraction.html.normalise.values import remove_readings

_STRUCK = "[style*=line-through], [class*=through]"
# A search by attribute walks the whole page, so the steps below share one.
_MARKED = f"[role]:is([role=tab], [role=tabpanel], [role=checkbox], {TABLE_ROLES}), {_STRUCK}"
_LINED = f"div[class*=ine]:is({LINES})"


def restore_structure(tree: Document) -> None:
    # First, since what they bring into the page may hold any of the rest.
    inline_frames(tree)
    fill_slots(tree)
    marked = tree.select(_MARKED)
    logos = find_logos(tree)
    lined = tree.select(_LINED)
    sign_diff_lines(tree.select("table[class*=diff]"))  # while its cells still have their classes
    build_code_blocks(tree, lined)
    remove_line_numbers(tree)
    sign_diff_lines(tree.select("pre"))
    remove_readings(tree)
    label_panels(tree, marked)
    for element in marked:
        if element.attr("role") == "checkbox":
            add_checkbox(element)
        elif element.matches(TABLE_ROLES):
            build_table(element)
    strike(marked)
    for logo in logos:
        logo.tag = "div"
