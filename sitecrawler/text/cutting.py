"""Cuts a section's blocks into pieces of a size that a search and an embedding model can use.

Filling each piece in turn would move every later cut when one paragraph grows. So a cut is chosen by a hash of the text
that follows it, and an edit changes only the pieces near it.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

_SHORTEST, _LONGEST = 400, 1400  # characters of a piece
_SHORTEST_TERM = 250  # a term and its definition of this length get a piece of their own
_LONGEST_WHOLE = 2400  # a code block or a table's row up to this length is not cut
# From the best place to cut prose to the worst: lines, sentences and words.
_SEPARATORS = tuple(map(re.compile, (r"(?<=\n)", r"(?<=[.!?;] )|(?<=[。！？])", r"(?<= )")))


@dataclass(slots=True)
class Part:
    text: str
    term: str = ""  # the defined term that it belongs to, and that term's anchor
    anchor: str = ""
    cut_cost: int = 1  # of a cut before this part: 0 at a new term, and 2 where it continues the part before


def fitted(kind: str, text: str) -> list[str]:
    """Splits a block that is too long. Each piece of a table repeats its header, and each piece of code is fenced."""
    if len(text) <= (_LONGEST_WHOLE if kind == "code" else _LONGEST):
        return [text]
    lines = text.split("\n")
    if kind == "table" and lines[2:] and len(head := "\n".join(lines[:2])) <= _LONGEST:
        return [f"{head}\n{rows}" for rows in _by_lines(lines[2:])]
    if kind == "code" and lines[2:] and len(lines[0]) < _SHORTEST and not lines[-1].strip(" >`~"):
        return [f"{lines[0]}\n{code}\n{lines[-1]}" for code in _by_lines(lines[1:-1])]
    return [piece.rstrip() for piece in _by_separators(text) if piece.strip()]


def by_term(parts: list[Part]) -> list[list[Part]]:
    """Groups parts by their defined term, so that a chunk is about the term that it names. Short groups are joined."""
    runs: list[list[Part]] = []
    was_long = was_bare = False
    for _, group in groupby(parts, lambda part: part.anchor):
        own = list(group)
        is_long = sum(len(part.text) for part in own) >= _SHORTEST_TERM
        # A term without a definition shares that of the next, as a function's two signatures do.
        if not runs or (not was_bare and (is_long or was_long)):
            runs.append([])
        runs[-1] += own
        was_long, was_bare = is_long, len(own) == 1 and bool(own[0].term) and not is_long
    return runs


def grouped(parts: list[Part]) -> Iterator[list[Part]]:
    """Splits the parts in two at the cheapest cut, again and again, until each group is short enough."""
    ends = [0, *accumulate(len(part.text) for part in parts)]
    ranks = [(part.cut_cost, zlib.crc32(part.text[:60].encode(errors="replace"))) for part in parts]
    waiting = [(0, len(parts))] if parts else []
    while waiting:
        start, stop = waiting.pop()
        if stop - start == 1 or ends[stop] - ends[start] <= _LONGEST:
            yield parts[start:stop]
            continue
        places = range(start + 1, stop)
        good = [at for at in places if min(ends[at] - ends[start], ends[stop] - ends[at]) >= _SHORTEST]
        # A short line stays with the long block that it introduces.
        if not good and ends[stop] - ends[start] <= _LONGEST + _SHORTEST:
            yield parts[start:stop]
            continue
        cut = min(good or places, key=lambda at: (ranks[at], abs(2 * at - start - stop)))
        waiting += [(cut, stop), (start, cut)]


def _by_lines(lines: list[str]) -> Iterator[str]:
    whole = (piece for line in lines for piece in (_by_separators(line) if len(line) > _LONGEST_WHOLE else [line]))
    return ("".join(part.text for part in group)[:-1] for group in grouped([Part(f"{line}\n") for line in whole]))


def _by_separators(text: str, level: int = 0) -> Iterator[str]:
    if len(text) <= _LONGEST + _SHORTEST * bool(level):
        yield text
    elif level == len(_SEPARATORS):
        yield from (text[start : start + _LONGEST] for start in range(0, len(text), _LONGEST))
    else:
        for group in grouped([Part(piece) for piece in _SEPARATORS[level].split(text) if piece]):
            yield from _by_separators("".join(part.text for part in group), level + 1)
