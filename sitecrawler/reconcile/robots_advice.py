"""Says when the site's rules for robots have kept content out, and which option would let it in."""

import re
from collections import Counter
from collections.abc import Mapping

from sitecrawler.model.reasons import Code
from sitecrawler.model.records import PageRecord
from sitecrawler.reconcile.data import RunData

_ROBOTS = " If the site is yours, the robots option turns that off."
REMEDIES = {
    Code.ROBOTS_TXT: _ROBOTS,
    Code.NOFOLLOW: _ROBOTS,
    Code.NOINDEX: " To store pages that are marked noindex, set the noindex option to false.",
}
# What sites rightly keep from robots, since nobody would read it.
_UTILITY_PAGE = re.compile(
    r"/(?:special:|(?:wp-)?(?:admin|login)|log-?out|sign-?(?:in|up)|register|(?:my-)?account|cart|checkout|search"
    r"|feeds?|tags?|categor(?:y|ies)|authors?|users?|lib/exe|cgi-bin)\b",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r"[^/]*/|.*\.(?:php|aspx?|jsp|cgi)")


def robots_advice(records: Mapping[str, PageRecord], data: RunData) -> list[str]:
    advice = []
    shut_out = Counter(records[key].code for key in _content(records, data))
    if shut_out.total() > sum(record.stored for record in records.values()) and (code := shut_out.most_common()[0][0]):
        advice.append(f"The site's rules for robots kept most of it out.{REMEDIES[code]}")
    gone = sorted(
        one.url for one in records.values() if one.code is Code.NOINDEX and (one.outcome == "removed" or one.held_back)
    )
    if gone:
        which = gone[0] + (f" and {len(gone) - 1:,} more" if gone[1:] else "")
        advice.append(f"Stored before, and now marked noindex: {which}.{REMEDIES[Code.NOINDEX]}")
    return advice


def _content(records: Mapping[str, PageRecord], data: RunData) -> list[str]:
    """The keys that the rules kept out, except utility pages and URLs that only add parameters to a page read."""
    kept_out = [key for key, record in records.items() if record.code in REMEDIES and record.outcome == "skipped"]
    read: dict[str, list[set[str]]] = {key.partition("?")[0]: [] for key in kept_out}
    for key in data.fresh:
        path, _, query = key.partition("?")
        # Behind a script's own address, such as /index.php, any parameter may name another page.
        if path in read and not data.fresh[key].noindex and (query or not _SCRIPT.fullmatch(path)):
            read[path].append(set(query.split("&")) - {""})
    return [
        key
        for key in kept_out
        if not _UTILITY_PAGE.search(key)
        if not any(own < set(key.partition("?")[2].split("&")) for own in read[key.partition("?")[0]])
    ]
