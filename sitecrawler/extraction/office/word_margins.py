"""Finds the page headers and footers that a .docx file shows."""

from collections.abc import Iterator

from sitecrawler.extraction.office.margins import PAGE_FIELD, PAGE_NUMBER, Margins
from sitecrawler.extraction.office.package import Element, Package, attribute, is_on


def read(package: Package) -> Margins:
    margins = Margins()
    has_even_pages = is_on(package.read("word/settings.xml").find("{*}evenAndOddHeaders"))
    for name in package.names(r"word/document\d*\.xml"):
        parts = package.relations(name, "header") | package.relations(name, "footer")
        for section in package.read(name).iterfind(".//{*}sectPr") if parts else ():
            # Word keeps the header of a first or an even page after it is switched off.
            is_shown = {"first": is_on(section.find("{*}titlePg")), "even": has_even_pages}
            for tag, texts in (("{*}headerReference", margins.headers), ("{*}footerReference", margins.footers)):
                for reference in section.iterfind(tag):
                    if is_shown.get(attribute(reference, "type") or "", True):
                        part = parts.pop(attribute(reference, "id") or "", "")
                        texts += _paragraphs(package.read(part))
    return margins


def _paragraphs(part: Element) -> Iterator[str]:
    for watermark in part.iter("{*}textpath"):
        yield watermark.get("string", "")
    for paragraph in part.iter("{*}p"):
        yield "".join(_texts(paragraph))


def _texts(paragraph: Element) -> Iterator[str]:
    is_page_number = False
    for run in paragraph.iter("{*}r"):
        if next(run.iterancestors("{*}p")) is not paragraph:
            continue  # it is in a text box
        if PAGE_FIELD.match(attribute(run.getparent(), "instr") or ""):
            yield PAGE_NUMBER
            continue
        for child in run:
            tag = str(child.tag).rpartition("}")[2]
            if tag == "instrText" and PAGE_FIELD.match(child.text or ""):
                is_page_number = True
                yield PAGE_NUMBER
            elif attribute(child, "fldCharType") == "end":
                is_page_number = False
            elif tag == "t" and not is_page_number:
                yield child.text or ""
            elif tag in ("tab", "ptab", "br"):
                yield " "
