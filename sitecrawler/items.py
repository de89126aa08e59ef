"""What the spider yields, and the pipelines edit."""

from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["page", "pdf", "document", "sheet", "slides", "api"]


@dataclass
class Document:
    """A page or a file: a line of SITE.jsonl, and an item of a feed export."""

    url: str
    kind: Kind
    # Left out of the repr, which a pipeline may quote when it drops a page for what it says.
    text: str = field(repr=False)
    title: str | None = field(repr=False)
    author: str | None
    publish_date: str | None
    language: str | None
    sha256: str | None
    depth: int | None
    fetched_at: str | None
    parser: str | None
    infos: list[dict[str, str]] = field(repr=False)
    screenshot: str | None = None

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "screenshot" or value}
