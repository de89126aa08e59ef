"""Reads robots.txt."""

import re

from protego import Protego

from sitecrawler.discovery.directives import AGENT
from sitecrawler.model.reasons import Code, Reason

DISALLOWED = Reason(Code.ROBOTS_TXT, "robots: robots.txt disallows it")
_GROUP = re.compile(r"^([ \t]*user-agent[ \t]*:[ \t]*)([\w-]+)[^\r\n]*", re.IGNORECASE | re.MULTILINE)


def read_robots(text: str) -> Protego:
    # RFC 9309 compares whole product tokens. Protego would take a group for `site` as ours, and miss `sitecrawler/1`.
    return Protego.parse(_GROUP.sub(lambda line: line[1] + (AGENT if line[2].lower() == AGENT else "other"), text))
