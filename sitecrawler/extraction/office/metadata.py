"""An Office file's title, author, date and language, under the keys of a PDF's information dictionary."""

import io

import olefile

from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.office.package import Package

# Office Open XML, OpenDocument and EPUB all use Dublin Core. The first element that is present counts.
_ELEMENTS = {
    "Title": ("title",),
    "Author": ("initial-creator", "creator"),
    "CreationDate": ("created", "creation-date", "date"),
    "Lang": ("language",),
}
_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE, _TITLE, _AUTHOR, _CREATED = 1, 2, 4, 12
_UTF8 = 65001


def package_info(package: Package) -> dict[str, object]:
    names = package.names(r"docProps/core\.xml|meta\.xml|.*\.opf")
    root = package.read(names[0] if names else "")
    return {
        key: next(filter(None, (root.findtext(f".//{{*}}{tag}") for tag in tags)), None)
        for key, tags in _ELEMENTS.items()
    }


def ole_info(body: bytes) -> dict[str, object]:
    with olefile.OleFileIO(io.BytesIO(body)) as file:
        said = file.getproperties(_SUMMARY, convert_time=True) if file.exists(_SUMMARY) else {}
    page = (said.get(_CODE_PAGE) or 1252) % 0x10000  # it is stored as a signed number
    content_type = "text/plain; charset=" + {_UTF8: "utf-8", 10000: "macintosh"}.get(page, f"cp{page}")
    info: dict[str, object] = {
        key: decode(value, content_type) if isinstance(value := said.get(number), bytes) else value
        for key, number in (("Title", _TITLE), ("Author", _AUTHOR))
    }
    # A date that was never set counts from 1601.
    if (created := said.get(_CREATED)) and created.year > 1601:
        info["CreationDate"] = created.isoformat()
    return info
