"""A file's name and attributes. They identify its site and page, so a lost Redis can be rebuilt from the store."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from sys import intern
from typing import Any

from sitecrawler.discovery import urls
from sitecrawler.model.files import ATTRIBUTE_BYTES, clipped, sent_hash, sent_title
from sitecrawler.state.journal import WHOLE_SITE

_URL_PARTS = ("url", *(f"url_{n}" for n in range(2, 9)))
_MOST_ATTRIBUTES = 16  # of a file, at OpenAI
_OPENING = 1000  # a text's own title is looked for in this many characters at its start
_NAME = re.compile(r"\.([0-9a-f]{12})-[0-9a-f]{16}\.md$")


def sha256_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def owner_of(store: str, site: str) -> str:
    """A short hash that identifies one site's files in one store."""
    return sha256_of(f"sitecrawler {store} {site}")[:12]


def owner_in_name(filename: str) -> str | None:
    found = _NAME.search(filename)
    return intern(found[1]) if found else None


def url_in(attributes: Mapping[str, Any]) -> str:
    return "".join(str(attributes.get(part, "")) for part in _URL_PARTS)


def key_in(attributes: Mapping[str, Any]) -> str | None:
    """The key of the page that a file holds, or None if the file's attributes are incomplete."""
    url = urls.from_typed(url_in(attributes))
    if not url or not all(isinstance(attributes.get(name), str) for name in ("sha256", "version")):
        return None
    return WHOLE_SITE if attributes.get("kind") == "site" else urls.key(url)


def sent_hash_in(attributes: Mapping[str, Any]) -> str:
    """Rebuilds a file's `sent_hash` from its attributes, which must be complete: see `key_in`."""
    title = str(attributes.get("title", ""))
    redirected_to = str(attributes.get("redirected_to", ""))
    return sent_hash(url_in(attributes), attributes["sha256"], title, redirected_to)


def text_in(content: str, sha256: str) -> str:
    """Returns the page's text from a file's content. `sha256` tells whether a title was added above the text."""
    below_url = content.partition("\n")[2].removesuffix("\n")
    if sha256_of(below_url) == sha256:
        return below_url
    return content.partition("\n\n")[2].removesuffix("\n")


@dataclass(frozen=True, slots=True)
class DesiredFile:
    """A file that the store should hold."""

    key: str
    url: str
    kind: str
    title: str
    sha256: str
    redirected_to: str | None = None
    had_login: bool = False  # it was read with one, so its text may be for members

    @property
    def sent_hash(self) -> str:
        return sent_hash(self.url, self.sha256, self.title, self.redirected_to)

    def filename(self, owner: str) -> str:
        readable = re.sub(r"[^A-Za-z0-9.]+", "-", urls.key(self.url))[:80].strip("-.")
        return f"{readable}.{owner}-{self.sent_hash}.md"

    def content(self, text: str) -> bytes:
        has_title = any(line.lstrip("#") == f" {self._title}" for line in text[:_OPENING].splitlines())
        if has_title:
            return f"{self.url}\n{text}\n".encode()
        return f"{self.url}\n# {self._title}\n\n{text}\n".encode()

    def attributes(self, owner: str, site: str, company: str) -> dict[str, str | float | bool]:
        # A URL may be longer than an attribute's limit, so it continues in url_2, url_3 and so on.
        parts = (self.url[n : n + ATTRIBUTE_BYTES] for n in range(0, len(self.url), ATTRIBUTE_BYTES))
        values = dict(zip(_URL_PARTS, parts, strict=False))
        values |= {"site": site, "company": company, "kind": self.kind, "title": self._title, "sha256": self.sha256}
        values |= {"owner": owner, "version": self.sent_hash}
        if self.redirected_to:
            values["redirected_to"] = self.redirected_to
        if self.had_login and len(values) < _MOST_ATTRIBUTES:
            values["login"] = "yes"
        return {name: clipped(value) for name, value in values.items()}

    @property
    def _title(self) -> str:
        return sent_title(self.url, self.title)
