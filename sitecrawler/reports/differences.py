"""A page's difference, for a terminal."""

from collections.abc import Iterator

import click

from sitecrawler.system.terminal import escape_controls
from sitecrawler.text.diff import marked

_COLOURS = {"-": "red", "+": "green"}
_MARKS = {"-": "[-{}-]", "+": "{{+{}+}}"}  # as `git diff --word-diff` has them
_CONTEXT = 100  # characters of an unchanged paragraph


def diff_lines(diff: str, *, in_colour: bool) -> Iterator[str]:
    for sign, spans in marked(diff):
        if any(differs for _, differs in spans):
            spans = [(text if differs else _shortened(text), differs) for text, differs in spans]
        whole = escape_controls("".join(text for text, _ in spans))
        if sign not in _COLOURS:
            line = (
                f"    @ {whole}".rstrip() if sign == "@" else f"      {whole[:_CONTEXT]}{'…' * (len(whole) > _CONTEXT)}"
            )
            yield click.style(line, dim=True) if in_colour else line
        elif in_colour:
            words = (click.style(escape_controls(text), fg=_COLOURS[sign], reverse=differs) for text, differs in spans)
            yield click.style(f"    {sign} ", fg=_COLOURS[sign]) + "".join(words)
        else:
            yield escape_controls(
                f"    {sign} " + "".join(_MARKS[sign].format(text) if differs else text for text, differs in spans)
            )


def _shortened(text: str) -> str:
    return text if len(text) <= 3 * _CONTEXT else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}"
