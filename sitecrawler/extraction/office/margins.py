"""A document's page headers and footers, which may alone say "superseded" or give the date of its revision."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sitecrawler.extraction.characters import clean
from sitecrawler.extraction.office.tables import escape
from sitecrawler.extraction.office.typography import with_exponents

PAGE_NUMBER = "\ufdd4"  # a Unicode noncharacter, in place of the page's number or the count of pages
PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)  # Word's instruction for one

_PAGING = re.compile(
    rf"(?i)(?:\b(?:page|p\.|seite|p[aá]gina|sid[ae]|strona|стр\.?) ?)?{PAGE_NUMBER}(?: ?\S{{0,4}} ?{PAGE_NUMBER})?"
)


@dataclass(slots=True)
class Margins:
    headers: list[str] = field(default_factory=list)  # a text for each paragraph
    footers: list[str] = field(default_factory=list)

    def around(self, text: str) -> str:
        """Puts each line before or after the document's text, once, and without page numbers."""
        headers = _lines(self.headers)
        footers = [line for line in _lines(self.footers) if line not in headers]
        return "\n\n".join(filter(None, [*headers, text, *footers]))


def _lines(paragraphs: Iterable[str]) -> list[str]:
    lines = (clean(_PAGING.sub("", with_exponents(text))).strip(" |") for text in paragraphs)
    return [escape(line) for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]
