"""The lines of a diff get their signs, where a page shows them only by colour. A removed line is not the code."""

import re

from turbohtml import Document, Element, Text

_MARKED = "ins, del, [data-diff], [class]:is([class*=add], [class*=ins], [class*=rem], [class*=del], [class*=diff])"
_ADDED = re.compile(r"(?<![a-z])(?:add(?:ed|ition)?|ins(?:ert(?:ed|ion)?)?|plus)(?![a-z])")
_REMOVED = re.compile(r"(?<![a-z])(?:remov(?:ed?|al)|del(?:et(?:ed?|ion))?|minus)(?![a-z])")


def sign_diff_lines(tree: Document) -> None:
    for block in tree.select("pre"):
        signs: dict[Element, str] = {}
        for line in block.select(_MARKED):
            if (sign := _sign_of(line)) and _is_whole_line(line, block) and signs.keys().isdisjoint(line.ancestors):
                signs[line] = sign
        # A list in YAML begins with a dash too, so the signs count as written only if every marked line has its own.
        if not all(line.text.startswith(sign) for line, sign in signs.items()):
            for line, sign in signs.items():
                line.insert(0, Text(f"{sign} "))


def _sign_of(line: Element) -> str:
    name = f"{line.tag} {line.attr('class') or ''} {line.attr('data-diff') or ''}".lower()
    if _REMOVED.search(name):
        return "-"
    return "+" if _ADDED.search(name) else ""


def _is_whole_line(line: Element, block: Element) -> bool:
    """Not a word within one, such as a highlighter's token for `del`."""
    if not line.text.strip():
        return False
    if line.tag == "div" or "line" in (line.attr("class") or ""):
        return True
    before, after = line.previous_sibling, line.next_sibling
    begins_line = before.text.endswith("\n") if before else line.parent in (block, block.select_one("code"))
    ends_line = after is None or after.text.startswith("\n") or line.text.endswith("\n")
    return begins_line and ends_line
