"""Blanks the hidden and deleted text of a .doc file. The structures are named as in Microsoft's [MS-DOC]."""

import io
from collections.abc import Iterator
from struct import unpack_from

from sitecrawler.extraction.office import ole

_WORD_97 = 0xC1  # the first version with this layout
_IS_LOCKED, _USES_TABLE_1 = 0x100, 0x200
_PLC_BTE_CHPX, _CLX = 0xFA, 0x1A2  # offsets of the header's pointers to these structures
_PAGE = 512
_HIDING = (0x083C, 0x0800)  # sprmCFVanish, sprmCFRMarkDel
_ON = (0x01, 0x81)
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property's top three bits; 0 where the next byte says
_ONE_BYTE_TEXT = 1 << 30


def without_hidden_text(body: bytes) -> bytes:
    file = io.BytesIO(body)
    with ole.edit(file, "WordDocument") as (container, stream):
        version, flags = unpack_from("<2xH6xH", stream)
        if version < _WORD_97 or flags & _IS_LOCKED:
            return body
        table = container.openstream("1Table" if flags & _USES_TABLE_1 else "0Table").read()
        hidden = list(_hidden_runs(stream, table))
        for first, last, width in _pieces(stream, table) if hidden else ():
            for start, end in hidden:
                ole.blank(stream, max(start, first), min(end, last), width)
    return file.getvalue()


def _hidden_runs(stream: bytearray, table: bytes) -> Iterator[tuple[int, int]]:
    """Yields the start and end offsets of each run of hidden or deleted text."""
    start, size = unpack_from("<II", stream, _PLC_BTE_CHPX)
    count = max(size - 4, 0) // 8
    for number in unpack_from(f"<{count}I", table, start + 4 * (count + 1)) if count else ():
        offset = (number & 0x3FFFFF) * _PAGE
        page = stream[offset : offset + _PAGE]
        runs = page[_PAGE - 1]
        bounds = unpack_from(f"<{runs + 1}I", page)
        for run in range(runs):
            if (at := 2 * page[4 * (runs + 1) + run]) and _hides(page[at + 1 : at + 1 + page[at]]):
                yield bounds[run], bounds[run + 1]


def _hides(properties: bytearray) -> bool:
    place = 0
    while place + 2 < len(properties):
        name, operand = unpack_from("<HB", properties, place)
        if name in _HIDING and operand in _ON:
            return True
        place += 2 + (_OPERAND_BYTES[name >> 13] or 1 + operand)
    return False


def _pieces(stream: bytearray, table: bytes) -> Iterator[tuple[int, int, int]]:
    """Yields the start and end offsets of each piece of the text, and its bytes per character."""
    (place,) = unpack_from("<I", stream, _CLX)
    while table[place] == 1:  # formatting, which comes before the list of pieces
        place += 3 + unpack_from("<H", table, place + 1)[0]
    count = (unpack_from("<I", table, place + 1)[0] - 4) // 12
    characters = unpack_from(f"<{count + 1}I", table, place + 5)
    for piece in range(count):
        (start,) = unpack_from("<2xI", table, place + 5 + 4 * (count + 1) + 8 * piece)
        start, width = ((start - _ONE_BYTE_TEXT) // 2, 1) if start & _ONE_BYTE_TEXT else (start, 2)
        yield start, start + width * (characters[piece + 1] - characters[piece]), width
