"""The difference between two texts: by paragraph, and within a changed paragraph by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from sitecrawler.items import Document
from sitecrawler.model.documents import info_lines

# Each piece of a line, with whether it differs from the line that it replaces or that replaces it.
Spans = list[tuple[str, bool]]

_PLACE = re.compile(r"#{1,6} (.*)|(\[Page \d+\])$")
_TABLE_RULE = re.compile(r"\|[ :|-]+$")
# A figure such as 1,250.50 is one word, and so is each character of Chinese or Japanese.
_WORD = re.compile(r"(?:\d[\d.,]*\d(?!\w)|[^\W\u3040-\u9fff]+|.)")
_MOST_WORDS = 500  # a longer stretch from a paragraph's first change to its last is marked as one change
_LEAST_ALIKE = 0.3  # the share of words below which a paragraph has been replaced, not edited
_LOOK_AHEAD = 10  # lines among which an old line's new form is looked for


def page_diff(before: Document | None, after: Document | None) -> str:
    """A unified diff without blank lines, with a line of context. Each hunk names its heading, and its table's head."""
    old, new = _lines(before, after), _lines(after, before)
    hunks, places = [], _places(new) or [""]
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        place = places[min(new_start, len(places) - 1)]
        hunks.append(f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@ {place:.200}".rstrip())
        for tag, old_from, old_to, new_from, new_to in group:
            hunks += [f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to]]
            hunks += [f"+{line}" for line in new[new_from:new_to] if tag != "equal"]
    return "\n".join(["--- before", "+++ after", *hunks, ""]) if hunks else ""


def marked(diff: str) -> Iterator[tuple[str, Spans]]:
    """Each line of a diff with its sign: `-`, `+`, a space, or `@` for a hunk's heading.

    An edited line comes straight after its old form, and the words that differ are marked in both.
    """
    for is_change, group in groupby(diff.split("\n")[2:-1], lambda line: line[0] in "-+"):
        lines = list(group)
        if is_change:
            yield from _paired(*([line[1:] for line in lines if line[0] == sign] for sign in "-+"))
        else:
            yield from (
                (line[0], [(line.split("@@", 2)[2].strip() if line[0] == "@" else line[1:], False)]) for line in lines
            )


def _lines(document: Document | None, other: Document | None) -> list[str]:
    if not document:
        return []
    title = [f"Title: {document.title or ''}"] if other and other.title != document.title else []
    infos = info_lines(document)
    return [line for part in (*title, document.text, *infos) for line in part.splitlines() if line.strip()]


def _places(lines: list[str]) -> list[str]:
    places, heading, head = [], "", ""
    for before, line in zip(["", *lines], lines, strict=False):
        if found := _PLACE.match(line):
            heading = found[1] or found[2] or ""
        head = before if _TABLE_RULE.match(line) else head if line.startswith("|") else ""
        places.append(f"{heading:.100} {head}".strip())
    return places


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _paired(old: list[str], new: list[str]) -> Iterator[tuple[str, Spans]]:
    done, words = 0, [set(_WORD.findall(line)) - {" "} for line in new]
    for number, line in enumerate(old):
        own = set(_WORD.findall(line)) - {" "}
        # If the number of lines is unchanged, as when each row of a table has new figures, they are paired in order.
        near = [number] if len(old) == len(new) else range(done, min(done + _LOOK_AHEAD, len(new)))
        alike = {at: 2 * len(own & words[at]) / (len(own) + len(words[at])) for at in near}
        if not alike or alike[best := max(alike, key=alike.__getitem__)] < _LEAST_ALIKE:
            yield "-", [(line, False)]
            continue
        yield from (("+", [(added, False)]) for added in new[done:best])
        yield from zip("-+", _by_word(line, new[best]), strict=True)
        done = best + 1
    yield from (("+", [(added, False)]) for added in new[done:])


def _shared(old: list[str], new: list[str]) -> int:
    """The length of the two lists' common prefix."""
    return next(
        (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), min(len(old), len(new))
    )


def _by_word(old_line: str, new_line: str) -> Iterator[Spans]:
    old, new = _WORD.findall(old_line), _WORD.findall(new_line)
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    middles = old[start : len(old) - end], new[start : len(new) - end]
    is_short = max(map(len, middles)) <= _MOST_WORDS
    steps = (
        SequenceMatcher(str.isspace, *middles).get_opcodes() if is_short else [("replace", 0, len(old), 0, len(new))]
    )
    for side, (words, middle) in enumerate(zip((old, new), middles, strict=True)):
        changed = [(middle[slice(*ends[2 * side : 2 * side + 2])], tag != "equal") for tag, *ends in steps]
        spans = [(words[:start], False), *changed, (words[len(words) - end :], False)]
        yield [("".join(piece), differs) for piece, differs in spans if piece]
