"""Printing in which a site's text cannot control the terminal."""

import re
import sys

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """`text` with the characters that a terminal would obey spelled out."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def say(text: str) -> None:
    print(escape_controls(text), file=sys.stderr, flush=True)
