"""Cuts a page along its outline into chunks: passages that can be found, quoted and opened by themselves."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitecrawler.items import Document
from sitecrawler.model.outline import Entry, label_of
from sitecrawler.model.results import Chunk
from sitecrawler.text.blocks import blocks
from sitecrawler.text.cutting import Part, by_term, fitted, grouped

VERSION = 1  # raise it with any change to the chunks, so that indexes are built again
_LINK_TARGET = re.compile(r"\]\(\S*\)")
_LONGEST_NAME = 120  # characters of a heading or a term in a chunk's section


@dataclass(slots=True)
class _Section:
    path: tuple[tuple[int, str], ...] = ()  # the level and the words of each heading above it
    anchor: str = ""
    parts: list[Part] = field(default_factory=list)


def chunks_of(document: Document, outline: list[Entry] | None, is_edited: bool = False) -> Iterator[Chunk]:
    """A line that looks like a heading is one if the `outline` has it, if there is none, or if a pipeline edited it."""
    seen: Counter[str] = Counter()
    infos = _Section(
        parts=[Part(text) for info in document.infos for text in fitted("prose", "{tag}: {content}".format(**info))]
    )
    for section in (*_sections(document, outline or [], is_edited or outline is None), infos):
        for parts in (group for run in by_term(section.parts) for group in grouped(run)):
            first, text = parts[0], "\n\n".join(part.text for part in parts)
            path = " > ".join(filter(None, (*(words for _, words in section.path), first.term)))
            fields = _opening(document.url, first.anchor or section.anchor), document.title or "", path, text
            seen[content := "\0".join(fields)] += 1
            digest = hashlib.sha256(f"{content}\0{seen[content]}".encode(errors="replace")).hexdigest()
            yield Chunk(digest[:32], *fields)


def _sections(document: Document, outline: list[Entry], trusts_marks: bool) -> Iterator[_Section]:
    anchors: defaultdict[tuple[bool, str], deque[str]] = defaultdict(deque)
    for entry in outline:
        anchors[entry.is_heading, entry.label].append(entry.anchor)
    has_terms, is_pdf = any(not is_heading for is_heading, _ in anchors), document.kind == "pdf"

    def anchor_of(line: str, is_heading: bool) -> str | None:
        found = anchors.get((is_heading, label_of(_LINK_TARGET.sub("]", line[:2000]))))
        return found.popleft() if found else None

    section, term, term_anchor, bare = _Section(), "", "", ""  # `bare` is a heading that has no text under it yet
    for kind, text in blocks(document.text):
        anchor = anchor_of(text, is_heading=True) if kind == "heading" else None
        if kind == "page" and is_pdf:
            yield section
            section = _Section(section.path, f"page={text[6:-1]}")
        elif kind == "heading" and (trusts_marks or anchor is not None):
            level = text.index(" ")
            if bare and level <= section.path[-1][0]:
                section.parts.append(Part(bare))
            yield section
            path = (*(above for above in section.path if above[0] < level), (level, _name(text[level:])))
            # Without an anchor of its own, the nearest one above still opens the page close to it.
            section, term, term_anchor, bare = _Section(path, anchor or section.anchor), "", "", text
        else:
            line = text.partition("\n")[0]
            goes_on = text.startswith(": ") or bool(section.parts and section.parts[-1].text.endswith(":"))
            reluctance, bare = 2 if goes_on else 1, ""
            if has_terms and kind == "prose" and (anchor := anchor_of(line, is_heading=False)):
                term, term_anchor, reluctance = _name(line.removeprefix(": ")), anchor, 0
            first, *rest = fitted(kind, text) or [""]
            section.parts += [
                Part(first, term, term_anchor, reluctance),
                *(Part(one, term, term_anchor) for one in rest),
            ]
    section.parts += [Part(bare)] if bare else []
    yield section


def _name(line: str) -> str:
    return re.sub(r"\[([^\[\]]*)\]\(\S*\)", r"\1", line[:2000]).replace("`", "").strip()[:_LONGEST_NAME]


def _opening(url: str, anchor: str) -> str:
    """A route already uses the fragment, and only its application knows how to name a place within it."""
    return f"{url}#{anchor}" if anchor and "#" not in url else url
