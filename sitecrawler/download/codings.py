"""Decompresses a body as it comes, and knows when it was cut short. aiohttp passes half a gzip stream as whole."""

import sys
import zlib
from collections.abc import Iterator
from typing import Any

ACCEPTED = "gzip, deflate, br, zstd"
_STEP = 1 << 18  # bytes of output at a time, so that a bomb is refused at the size limit


class BrokenCoding(Exception):
    pass


def is_known(coding: str) -> bool:
    return coding.strip().lower() in ("gzip", "x-gzip", "deflate", "br", "zstd")


class Decoder:
    def __init__(self, coding: str) -> None:
        self._coding = coding.strip().lower().removeprefix("x-")
        self._stream: Any = None
        self._is_padded = False

    def decode(self, data: bytes) -> Iterator[bytes]:
        while data and not self._is_padded:
            if self._stream is not None and self._has_ended():
                # Another member may follow. Anything else after the stream is ignored, as browsers do.
                magic = {"gzip": b"\x1f\x8b", "zstd": b"\x28\xb5\x2f\xfd"}.get(self._coding)
                self._is_padded = not (magic and magic.startswith(data[: len(magic)]))
                if self._is_padded:
                    return
                self._stream = None
            self._stream = self._stream or self._open(data)
            try:
                yield from self._drain(data)
            except self._errors as error:
                raise BrokenCoding(f"its {self._coding} stream is damaged: {error}") from None
            data = getattr(self._stream, "unused_data", b"")

    def finish(self) -> None:
        if self._stream is not None and not self._has_ended():
            raise BrokenCoding(f"its {self._coding} stream is cut short")

    def _open(self, head: bytes) -> Any:
        self._errors: type[Exception] = zlib.error
        if self._coding == "br":
            import brotli

            self._errors = brotli.error
            return brotli.Decompressor()
        if self._coding == "zstd":
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                from backports import zstd

            self._errors = zstd.ZstdError
            return zstd.ZstdDecompressor()
        # Some servers send `deflate` without its two bytes of header.
        return zlib.decompressobj(31 if self._coding == "gzip" else 15 if head[0] & 0xF == 8 else -15)

    def _has_ended(self) -> bool:
        return bool(self._stream.is_finished() if self._coding == "br" else self._stream.eof)

    def _drain(self, data: bytes) -> Iterator[bytes]:
        stream = self._stream
        while not self._has_ended():
            if self._coding == "br":
                chunk = stream.process(data, output_buffer_limit=_STEP)
            else:
                chunk = stream.decompress(data, _STEP)
            data = getattr(stream, "unconsumed_tail", b"")
            if not chunk and not data:
                return
            yield chunk
