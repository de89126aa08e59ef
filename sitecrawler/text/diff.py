"""The difference between two texts: by paragraph, and within a changed paragraph by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from sitecrawler.items import Document

# Each piece of a line, with whether it differs from the line that it replaces or that replaces it.
Spans = list[tuple[str, bool]]

_HEADING = re.compile(r"#{1,6} (.*)")
# A figure such as 1,250.50 is one word, and so is each character of Chinese or Japanese.
_WORD = re.compile(r"\d[\d.,]*\d|[^\W\u3040-\u9fff]+|\s+|.")
_MOST_WORDS = 4000  # that are compared one by one, which takes time by their square
_LEAST_ALIKE = 0.4  # below it a paragraph has been replaced, not edited


def page_diff(before: Document | None, after: Document | None) -> str:
    """A unified diff without blank lines, with a line of context, and with the heading above each hunk."""
    old, new = _lines(before, after), _lines(after, before)
    hunks, heading, passed = [], "", 0
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        heading = next(
            (found[1] for line in reversed(new[passed : new_start + 1]) if (found := _HEADING.match(line))), heading
        )
        passed = new_start
        hunks.append(f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@ {heading:.100}".rstrip())
        for tag, old_from, old_to, new_from, new_to in group:
            hunks += [f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to]]
            hunks += [f"+{line}" for line in new[new_from:new_to] if tag != "equal"]
    return "\n".join(["--- before", "+++ after", *hunks, ""]) if hunks else ""


def marked(diff: str) -> Iterator[tuple[str, Spans]]:
    """Each line of a diff with its sign, which is `-`, `+`, a space, or `@` for the heading of a hunk."""
    for is_change, group in groupby(diff.split("\n")[2:-1], lambda line: line[0] in "-+"):
        lines = list(group)
        if not is_change:
            yield from (
                (line[0], [(line.split("@@", 2)[2].strip() if line[0] == "@" else line[1:], False)]) for line in lines
            )
            continue
        old, new = ("\n".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
        for sign, spans in zip("-+", _by_word(old, new), strict=True):
            yield from ((sign, line) for line in _split(spans))


def _lines(document: Document | None, other: Document | None) -> list[str]:
    if not document:
        return []
    title = [f"Title: {document.title or ''}"] if other and other.title != document.title else []
    infos = ("{tag}: {content}".format(**info) for info in document.infos)
    return [line for part in (*title, document.text, *infos) for line in part.splitlines() if line.strip()]


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _by_word(old: str, new: str) -> tuple[Spans, Spans]:
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    if old and new and len(old_words) + len(new_words) <= 2 * _MOST_WORDS:
        matcher = SequenceMatcher(str.isspace, old_words, new_words, autojunk=False)
        steps = matcher.get_opcodes()
        if 2 * sum(
            len("".join(old_words[start:end])) for tag, start, end, *_ in steps if tag == "equal"
        ) >= _LEAST_ALIKE * len(old + new):
            return (
                [("".join(old_words[start:end]), tag != "equal") for tag, start, end, _, _ in steps],
                [("".join(new_words[start:end]), tag != "equal") for tag, _, _, start, end in steps],
            )
    return [(old, False)], [(new, False)]


def _split(spans: Spans) -> list[Spans]:
    lines: list[Spans] = [[]]
    for text, differs in spans:
        first, *rest = text.split("\n")
        lines[-1] += [(first, differs)] * bool(first)
        lines += [[(piece, differs)] * bool(piece) for piece in rest]
    return list(filter(None, lines))
