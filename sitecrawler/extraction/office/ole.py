"""The container of .doc, .xls and .ppt files, whose streams can be overwritten but not resized."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import olefile

from sitecrawler.extraction.document import Unreadable


def has_stream(body: bytes, name: str) -> bool:
    with _open(io.BytesIO(body)) as container:
        return bool(container.exists(name))


@contextmanager
def edit(file: io.BytesIO, name: str) -> Iterator[tuple[olefile.OleFileIO, bytearray]]:
    """Gives the container and one of its streams, which is written back to `file` if it was changed."""
    with _open(file) as container:
        original = container.openstream(name).read()
        stream = bytearray(original)
        yield container, stream
        if stream != original:
            container.write_stream(name, bytes(stream))


@contextmanager
def _open(file: io.BytesIO) -> Iterator[olefile.OleFileIO]:
    try:
        with olefile.OleFileIO(file, write_mode=True) as container:
            yield container
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise Unreadable(f"the file is broken: {error!s:.200}") from None


def blank(stream: bytearray, start: int, end: int, width: int) -> None:
    """Overwrites text of `width` bytes per character with soft hyphens, which `clean` later drops.

    Control characters stay, since they end paragraphs, cells and fields.
    """
    for place in range(start, min(end, len(stream) - width + 1), width):
        if int.from_bytes(stream[place : place + width], "little") >= ord(" "):
            stream[place : place + width] = b"\xad\0"[:width]
