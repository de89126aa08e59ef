"""Trafilatura's evaluation pages, most of them in German, and their measure.

The file is xz-compressed JSON lines with `url`, `bytes` (the page read as Latin-1), and the snippets that its text must
hold (`with`) and must not (`without`).
"""

import re

from wcxb import Sample


def body(sample: Sample) -> bytes:
    return str(sample["bytes"]).encode("latin-1")


def letters(text: str) -> str:
    return "".join(re.findall(r"\w+", text))


def count(text: str, sample: Sample) -> tuple[int, int, int]:
    """The snippets that are wanted, the wanted ones that the text holds, and the unwanted ones that it holds."""
    text = letters(text)
    found = sum(letters(snippet) in text for snippet in sample["with"])
    return len(sample["with"]), found, sum(key in text for key in map(letters, sample["without"]) if key)


def measure(counts: list[tuple[int, int, int]]) -> tuple[float, float, float]:
    """F1, precision and recall over the snippets of all pages."""
    wanted, found, junk = map(sum, zip(*counts, strict=True))
    return 2 * found / (wanted + found + junk), found / (found + junk), found / wanted
