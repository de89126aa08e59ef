"""Prints `sitecrawler parse`."""

import json
from dataclasses import asdict

from sitecrawler.api.parse import Parsed
from sitecrawler.extraction.document import Dropped
from sitecrawler.model.documents import info_lines
from sitecrawler.system.terminal import escape_controls, say

_CODE_SHOWN = 60  # characters of a script or a style sheet


def print_parsed(parsed: Parsed, as_json: bool, titled: bool) -> None:
    """The JSON is a record of SITE.jsonl, plus a scraper's links. `titled` adds the URL, to tell several apart."""
    document, links = parsed.document, parsed.links
    fields = document.as_dict() | ({} if links is None else {"links": links}) | {"detail": parsed.detail}
    if parsed.dropped is not None:
        fields["dropped"] = [asdict(part) for part in parsed.dropped]
    if parsed.failed:
        say(f"Error: {document.url}: {parsed.detail}.")
    if as_json:
        print(json.dumps(fields | {"error": parsed.failed}), flush=True)
    elif document.parser:
        names = ["url"] * titled + ["parser", "title", "author", "publish_date", "language", "screenshot", "detail"]
        lines = [f"{name + ':':14}{fields[name]}" for name in names if fields.get(name)]
        lines += ["", document.text, "", f"links ({len(links or ())}):", *(f"  {link}" for link in links or ())]
        lines += [
            f"infos ({len(document.infos)}):",
            *(f"  {line}" for line in info_lines(document)),
        ]
        if parsed.dropped is not None:
            lines += [f"left out ({len(parsed.dropped)}):", *map(_dropped_line, parsed.dropped)]
        print(escape_controls("\n".join(lines)) + "\n" * titled, flush=True)


def _dropped_line(part: Dropped) -> str:
    is_clipped = part.rule == "not text" and len(part.text) > _CODE_SHOWN
    return f"  [{part.rule}] {part.text[:_CODE_SHOWN]}…" if is_clipped else f"  [{part.rule}] {part.text}"
