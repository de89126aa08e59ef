"""What robots meta tags and X-Robots-Tag headers ask of this crawler."""

from collections.abc import Iterable

AGENT = "sitecrawler"
_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


def directives(values: Iterable[str]) -> set[str]:
    """The directives in `values`, less those addressed to another crawler as in `otherbot: noindex`."""
    found: set[str] = set()
    for value in values:
        ours = True
        for part in value.lower().replace(";", ",").split(","):
            name, colon, rest = (piece.strip() for piece in part.partition(":"))
            if colon and (name in _WITH_VALUES or " " in name):
                continue
            if colon:
                ours = name in (AGENT, "*")
            if ours:
                found.update((rest if colon else name).split())
    return found | {"noindex", "nofollow"} if "none" in found else found
