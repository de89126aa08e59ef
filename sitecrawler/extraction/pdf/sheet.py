"""One page of a PDF as a library read it, and what a library must offer."""

from dataclasses import dataclass, field
from typing import Protocol

from sitecrawler.extraction.pdf.characters import garbage_share


@dataclass(slots=True)
class Line:
    """A line of text or a whole table. Its box is in points from the top left of the page as it is shown."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    is_table: bool = False

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(slots=True)
class Sheet:
    """The lines of a page, in reading order."""

    parser: str
    lines: list[Line]
    height: float
    fields: list[str] = field(default_factory=list)  # what was filled in, as "label: value"
    ruled: bool = False  # has enough rules for a table
    pictured: bool = False  # has an image or a drawing, which explains a lack of text

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def garbage(self) -> float:
        return garbage_share(self.text)


class Reader(Protocol):
    """An open PDF. Any method may raise anything on a damaged file."""

    def __len__(self) -> int: ...

    def read(self, index: int) -> Sheet: ...

    def info(self) -> dict[str, object]:
        """The information dictionary, with the catalog's `Lang`."""
