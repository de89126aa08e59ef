"""Edits an .xlsx file so that anydoc reads all its data, with the formatting that changes a cell's meaning."""

import re

from lxml import etree

from sitecrawler.extraction.office import excel_grid
from sitecrawler.extraction.office.markdown import STRUCK
from sitecrawler.extraction.office.package import Element, Package, attribute, is_on
from sitecrawler.extraction.office.typography import in_font, is_symbol_font, raised

# Parsing a large sheet is slow, so its bytes are first searched for a sign that a step has work to do.
_NO_RESULT = re.compile(rb"</(?:\w+:)?f>(?!<(?:\w+:)?v>[^<])")
_RICH_TEXT = re.compile(rb"<(?:\w+:)?rPr\b")
_FILTER = re.compile(rb"<(?:\w+:)?(?:filterColumn|tablePart)\b")
_FAR_CELL = re.compile(rb"""\br=["'](?:[A-Z]{2}|[A-Z]\d{5})""")


def prepare(package: Package) -> None:
    for name in package.of_kind("worksheet", "sharedStrings"):
        if _RICH_TEXT.search(package.parts[name]):
            with package.edit(name) as root:
                _mark_runs(root)
    _spell_symbols(package)
    for name in package.of_kind("worksheet"):
        if _NO_RESULT.search(package.parts[name]):
            with package.edit(name) as sheet:
                _show_formulas(sheet)
        if _FILTER.search(package.parts[name]):
            tables = map(package.read, package.relations(name, "table").values())
            with package.edit(name) as sheet:
                excel_grid.show_filtered_rows(sheet, [sheet, *tables])
        if _FAR_CELL.search(package.parts[name]):
            with package.edit(name) as sheet:
                excel_grid.close_gaps(sheet)


def mark_struck_cells(package: Package) -> bool:
    """Puts STRUCK in place of each struck cell's value, and returns whether there was any.

    Only anydoc knows how a number is displayed, and it gives no cell's style or address. So the file is read twice.
    """
    styles = {style for style, font in _fonts(package).items() if is_on(font.find("{*}strike"))}
    is_marked = False
    for name in package.of_kind("worksheet") if styles else ():
        with package.edit(name) as sheet:
            for cell in _cells_in(sheet, styles):
                _set_text(cell, STRUCK)
                is_marked = True
    return is_marked


def _mark_runs(root: Element) -> None:
    for run in root.iter("{*}r"):
        text = run.find("{*}t")
        if text is None or not text.text or not (words := text.text.strip()):
            continue
        marked = in_font(words, attribute(run.find("{*}rPr/{*}rFont"), "val"))
        if attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript":
            marked = raised(marked)
        if is_on(run.find("{*}rPr/{*}strike")):
            marked = f"~~{marked}~~"
        text.text = text.text.replace(words, marked)


def _spell_symbols(package: Package) -> None:
    """A tick in a sheet is often a letter in a cell whose font is Wingdings."""
    names = {style: attribute(font.find("{*}name"), "val") for style, font in _fonts(package).items()}
    styles = {style for style, name in names.items() if is_symbol_font(name)}
    if not styles:
        return
    shared = (one for name in package.of_kind("sharedStrings") for one in package.read(name).iterfind("{*}si"))
    strings = {str(number): one for number, one in enumerate(shared)}
    for name in package.of_kind("worksheet"):
        with package.edit(name) as sheet:
            for cell in _cells_in(sheet, styles):
                holder = strings.get(cell.findtext("{*}v", "")) if cell.get("t") == "s" else cell.find("{*}is")
                text = cell.findtext("{*}v") if cell.get("t") == "str" else None
                if holder is not None:
                    text = holder.findtext("{*}t")
                if text:
                    _set_text(cell, in_font(text, names[cell.get("s", "0")]))


def _show_formulas(sheet: Element) -> None:
    """Where a formula was saved without its result, puts the formula in the cell, which would otherwise be blank."""
    for formula in sheet.findall(".//{*}c/{*}f"):
        cell = formula.getparent()
        result = cell.find("{*}v")
        if formula.text and (result is None or not (result.text or cell.get("t") == "str")):
            _set_text(cell, f"={formula.text}")


def _fonts(package: Package) -> dict[str, Element]:
    """The font of each style, by the number that a cell gives in its `s`."""
    root = package.read(next(iter(package.of_kind("styles")), ""))
    fonts = {str(number): font for number, font in enumerate(root.iterfind("{*}fonts/{*}font"))}
    used = (style.get("fontId", "0") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(number): fonts[font] for number, font in enumerate(used) if font in fonts}


def _cells_in(sheet: Element, styles: set[str]) -> list[Element]:
    styled = (cell for cell in sheet.iter("{*}c") if cell.get("s", "0") in styles)
    return [cell for cell in styled if cell.findtext("{*}v") or cell.findtext("{*}is//{*}t")]


def _set_text(cell: Element, text: str) -> None:
    value = etree.Element(etree.QName(etree.QName(cell).namespace, "v"))
    value.text = text
    cell[:] = [value]
    cell.set("t", "str")
