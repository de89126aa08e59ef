"""Blanks the hidden slides of a .ppt file, and their notes. The records are named as in Microsoft's [MS-PPT]."""

import io
from collections.abc import Iterator
from struct import unpack_from
from typing import NamedTuple

from sitecrawler.extraction.office import ole

_DOCUMENT, _SLIDE, _NOTES, _NOTES_ATOM, _SLIDE_PERSIST_ATOM, _SHOW_INFO_ATOM = 1000, 1006, 1008, 1009, 1011, 1017
_SLIDE_LIST, _PERSIST_DIRECTORY = 4080, 6002
_TEXT_WIDTHS = {4000: 2, 4008: 1}  # TextCharsAtom, TextBytesAtom
_HEADER = 8
_IS_HIDDEN = 0x4


class _Record(NamedTuple):
    type: int
    start: int  # of its content
    end: int
    is_container: bool


def without_hidden_slides(body: bytes) -> bytes:
    file = io.BytesIO(body)
    with ole.edit(file, "PowerPoint Document") as (_, stream):
        top = list(_records(stream, 0, len(stream)))
        hidden = {one.start - _HEADER: one for one in top if one.type == _SLIDE and _is_hidden(stream, one)}
        if not hidden:
            return body
        listed, slide_ids = _listed_text(stream, top, hidden)
        notes = [one for one in top if one.type == _NOTES and _slide_of(stream, one) in slide_ids]
        for record in [*listed, *(part for one in [*hidden.values(), *notes] for part in _within(stream, one))]:
            if width := _TEXT_WIDTHS.get(record.type):
                ole.blank(stream, record.start, record.end, width)
    return file.getvalue()


def _listed_text(stream: bytearray, top: list[_Record], hidden: dict[int, _Record]) -> tuple[list[_Record], set[int]]:
    """Returns the hidden slides' records in the slide list, where older files keep text, and those slides' ids."""
    offsets: dict[int, int] = {}
    for directory in (one for one in top if one.type == _PERSIST_DIRECTORY):  # a later save overrides an earlier
        place = directory.start
        while place < directory.end:
            count, first = divmod(unpack_from("<I", stream, place)[0], 1 << 20)
            offsets |= enumerate(unpack_from(f"<{count}I", stream, place + 4), first)
            place += 4 + 4 * count
    records, ids = [], set()
    for document in [one for one in top if one.type == _DOCUMENT][-1:]:
        for slides in (one for one in _records(stream, document.start, document.end) if one.type == _SLIDE_LIST):
            is_hidden = False
            for record in _within(stream, slides):
                if record.type == _SLIDE_PERSIST_ATOM:
                    reference, slide_id = unpack_from("<I8xI", stream, record.start)
                    if is_hidden := offsets.get(reference) in hidden:
                        ids.add(slide_id)
                elif is_hidden:
                    records.append(record)
    return records, ids


def _is_hidden(stream: bytearray, slide: _Record) -> bool:
    shows = (one for one in _records(stream, slide.start, slide.end) if one.type == _SHOW_INFO_ATOM)
    return any(stream[one.start + 10] & _IS_HIDDEN for one in shows)


def _slide_of(stream: bytearray, notes: _Record) -> int | None:
    atoms = (one for one in _records(stream, notes.start, notes.end) if one.type == _NOTES_ATOM)
    return next((unpack_from("<I", stream, one.start)[0] for one in atoms), None)


def _records(stream: bytearray, start: int, end: int) -> Iterator[_Record]:
    while start + _HEADER <= end:
        version, kind, size = unpack_from("<HHI", stream, start)
        start += _HEADER
        yield _Record(kind, start, min(start + size, end), version & 0xF == 0xF)
        start += size


def _within(stream: bytearray, container: _Record) -> Iterator[_Record]:
    for record in _records(stream, container.start, container.end):
        yield from _within(stream, record) if record.is_container else (record,)
