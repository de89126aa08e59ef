"""Takes stored Markdown apart into its headings, page marks, code blocks, tables and paragraphs.

A Markdown parser would take ten times as long, and all that is needed here is where each block begins and ends.
"""

import re
from collections.abc import Iterator

_INDENT = r"[ >]*+(?:(?:[-*+:]|\d++[.)]) ++)*+"  # code also stands within lists and quotations
_TABLE_HEAD = r"[ >]*+\|.*+\n[ >]*+\|[ :|]*+-[ :|-]*+$"
_HEADING = r" *+(?:(?:[-*+]|\d++[.)]) ++)*+#{1,6} "  # Javadoc has each method's in a list
_LINE = r"[ >]*+\S.*+"
_KINDS = {
    "code": rf"{_INDENT}(?P<fence>`{{3,}}+|~{{3,4}}+(?!~))[^`\n]*+$(?s:.*?)(?:\n[ >]*+(?P=fence)[`~]*+ *+$|\Z)",
    "heading": rf"{_HEADING}.*+",
    "page": r"\[Page \d{1,9}\]$",
    "table": rf"{_TABLE_HEAD}(?:\n[ >]*+\|.*+)*+",
    "prose": rf"[^\S\n]*+\S.*+(?:\n(?!{_INDENT}(?:```|~~~~?(?!~))|{_HEADING}|{_TABLE_HEAD}){_LINE})*+",
}
_BLOCK = re.compile("|".join(f"^(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.MULTILINE)


def blocks(text: str) -> Iterator[tuple[str, str, int]]:
    """Each block's kind, text and offset. Only white space lies between them."""
    return ((found.lastgroup or "", found[0], found.start()) for found in _BLOCK.finditer(text))
