"""Marks the exponents of an EPUB's chapters, and removes their hidden elements, before anydoc reads them."""

import re
from contextlib import suppress
from html.entities import name2codepoint

from sitecrawler.extraction.document import Unreadable
from sitecrawler.extraction.office.package import Package, remove

_HIDDEN = re.compile(rb"\shidden\s*=")
_EXPONENT = re.compile(rb"<sup\b[^<>]*(?<!/)>((?:<\w[^<>]*>)*+(?:[-+(]|\xe2\x88\x92|&minus;)?\d.{0,200}?)</sup>")


def prepare(package: Package) -> None:
    for name in package.names(r".*\.x?html?"):
        package.parts[name] = _EXPONENT.sub(rb"^\1^", package.parts[name])
        if _HIDDEN.search(package.parts[name]):
            package.parts[name] = re.sub(rb"&(\w+);", _numbered, package.parts[name])
            # Many books have chapters that are not well-formed XML. Those go to anydoc with their hidden elements.
            with suppress(Unreadable), package.edit(name) as root:
                for element in root.findall(".//*[@hidden]"):
                    remove(element)


def _numbered(entity: re.Match[bytes]) -> bytes:
    """XML does not know HTML's names for characters, such as &nbsp;."""
    number = name2codepoint.get(entity[1].decode())
    return b"&#%d;" % number if number else entity[0]
