"""The hash that shows whether a file in a vector store is out of date."""

import hashlib

ATTRIBUTE_BYTES = 256  # the most that OpenAI takes for an attribute's value


def clipped(value: str) -> str:
    return value.encode()[:ATTRIBUTE_BYTES].decode(errors="ignore")


def sent_title(url: str, title: str | None) -> str:
    return " ".join((title or "").split()) or url


def sent_hash(url: str, sha256: str, title: str | None, redirected_to: str | None) -> str:
    """The hash of a file as sent. It is made of the file's attributes alone, so it can be rebuilt from the store."""
    parts = (url, sha256, clipped(sent_title(url, title)).strip(), clipped(redirected_to or ""))
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
