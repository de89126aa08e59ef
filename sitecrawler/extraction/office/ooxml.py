"""Edits .docx, .xlsx and .pptx files so that anydoc reads what a person sees, and no more."""

import re

from lxml import etree

from sitecrawler.extraction.office.markdown import HIDDEN_SLIDE, NEW_SLIDE
from sitecrawler.extraction.office.package import Element, Package, attribute, remove

_OFF = ("0", "false", "off")
_NO_RESULT = re.compile(rb"</(?:\w+:)?f>(?!<(?:\w+:)?v>[^<])")
_EXPONENT = re.compile(r"[-+−]?\d+")


def prepare_document(package: Package) -> None:
    styles = _hiding_styles(package.read("word/styles.xml"))
    for name in package.names(r"word/(?:document\d*|footnotes|endnotes)\.xml"):
        with package.edit(name) as root:
            for row in root.findall(".//{*}tr"):
                if row.find("{*}trPr/{*}del") is not None:
                    remove(row)
            for moved in root.findall(".//{*}moveFrom"):
                remove(moved)
            for paragraph in list(root.iter("{*}p")):
                inherited = styles.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), False)
                for run in list(paragraph.iter("{*}r")):
                    _prepare_run(run, styles, inherited)


def prepare_sheets(package: Package) -> None:
    """Where a formula was saved without its result, puts the formula in the cell, which would otherwise be blank."""
    for name in package.names(r"xl/worksheets/[^/]+\.xml"):
        if not _NO_RESULT.search(package.parts[name]):
            continue
        with package.edit(name) as sheet:
            for formula in sheet.findall(".//{*}c/{*}f"):
                cell = formula.getparent()
                result = cell.find("{*}v")
                if formula.text and (result is None or not (result.text or cell.get("t") == "str")):
                    cell[:] = [formula]
                    cell.set("t", "str")
                    formula.tag, formula.text = formula.tag[:-1] + "v", f"={formula.text}"


def prepare_slides(package: Package) -> None:
    """Removes hidden shapes, and marks the start of each slide, since anydoc runs all slides together."""
    for name in package.names(r"ppt/slides/[^/]+\.xml"):
        with package.edit(name) as slide:
            for shape in list(slide.iter("{*}sp", "{*}grpSp", "{*}graphicFrame")):
                if attribute(shape.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
                    remove(shape)
            if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
                mark = HIDDEN_SLIDE if slide.get("show") in _OFF else NEW_SLIDE
                shapes.insert(0, _text_box(etree.QName(slide).namespace or "", mark))


def _prepare_run(run: Element, styles: dict[str | None, bool], inherited: bool) -> None:
    is_hidden = _vanishes(run)
    if is_hidden is None:
        is_hidden = styles.get(attribute(run.find("{*}rPr/{*}rStyle"), "val"), inherited) if styles else False
    if is_hidden:
        # The marks around a field stay, or the text after it would be taken for the field's code.
        for child in list(run):
            if not str(child.tag).endswith(("}fldChar", "}instrText")):
                run.remove(child)
    elif attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript":
        for text in run.iterfind("{*}t"):
            if _EXPONENT.fullmatch(text.text or ""):
                text.text = f"^{text.text}^"  # 10^6^ is not 106


def _vanishes(owner: Element) -> bool | None:
    """Whether a run or a style is set to hidden, or None if it does not say."""
    vanish = owner.find("{*}rPr/{*}vanish")
    return None if vanish is None else attribute(vanish, "val") not in _OFF


def _hiding_styles(root: Element) -> dict[str | None, bool]:
    """Whether a style hides its text, for those that say so themselves or through the styles they are based on."""
    styles = {attribute(style, "styleId"): style for style in root.iter("{*}style")}
    hiding = {}
    for name, style in styles.items():
        base, seen = style, {name, None}
        while (is_hidden := _vanishes(base)) is None:
            parent = attribute(base.find("{*}basedOn"), "val")
            if parent in seen or parent not in styles:
                break
            base = styles[parent]
            seen.add(parent)
        if is_hidden is not None:
            hiding[name] = is_hidden
    return hiding


def _text_box(namespace: str, text: str) -> Element:
    drawing = namespace.replace("presentationml", "drawingml")
    element = box = etree.Element(f"{{{namespace}}}sp")
    for tag in (f"{{{namespace}}}txBody", f"{{{drawing}}}p", f"{{{drawing}}}r", f"{{{drawing}}}t"):
        element = etree.SubElement(element, tag)
    element.text = text
    return box
