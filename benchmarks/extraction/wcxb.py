"""The WCXB data set and its measure.

The file is xz-compressed JSON lines with `id`, `url`, `type`, `html` and the labels `text`, `title`, `author` and
`publish_date`.
"""

import json
import lzma
import re
import zlib
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Sample = dict[str, Any]
HELD_OUT = 0  # the fifth on which nothing is trained or tuned


def load(path: Path) -> list[Sample]:
    with lzma.open(path) as lines:
        return [json.loads(line) for line in lines]


def host(sample: Sample) -> str:
    """Some pages have the name of a file for their URL, such as `hard::example.com-title.html`."""
    if named := re.match(r"\w+::([^.]+\.[a-z]+)", sample["url"] or ""):
        return named[1]
    return str(urlsplit(sample["url"]).hostname or sample.get("id", sample["url"])).removeprefix("www.")


def fifth(sample: Sample) -> int:
    """Split by host, since the pages of a site share their template."""
    return zlib.crc32(host(sample).encode()) % 5


def words(text: str | None) -> list[str]:
    return re.findall(r"\w+", (text or "").lower())


def overlap(text: str, label: str | None) -> tuple[float, float, float]:
    """F1, precision and recall of the bag of words."""
    found, wanted = Counter(words(text)), Counter(words(label))
    if not found and not wanted:
        return 1, 1, 1
    shared = (found & wanted).total()
    if not shared:
        return 0, 0, 0
    return 2 * shared / (found.total() + wanted.total()), shared / found.total(), shared / wanted.total()
