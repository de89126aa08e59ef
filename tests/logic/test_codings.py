import gzip
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.download.codings import BrokenCoding, Decoder

try:
    from compression import zstd
except ImportError:
    from backports import zstd

TEXT = b"".join(b"line %d\n" % n for n in range(60_000))
BODIES = [
    ("gzip", gzip.compress(TEXT)),
    ("X-Gzip", gzip.compress(TEXT[:99]) + gzip.compress(TEXT[99:])),
    ("deflate", zlib.compress(TEXT)),
    ("deflate", zlib.compress(TEXT, wbits=-15)),
    ("br", brotli.compress(TEXT, quality=3)),
    ("zstd", zstd.compress(TEXT)),
]


def decode(coding, body, size):
    decoder = Decoder(coding)
    chunks = [chunk for at in range(0, len(body), size) for chunk in decoder.decode(body[at : at + size])]
    decoder.finish()
    return chunks


@given(st.sampled_from(BODIES), st.integers(100, 200_000), st.integers(1, 1000))
def test_a_stream_in_any_pieces_is_whole_and_one_that_is_cut_short_is_refused(pair, size, lacking):
    coding, body = pair
    assert b"".join(decode(coding, body, size)) == TEXT
    with pytest.raises(BrokenCoding, match="cut short"):
        decode(coding, body[:-lacking], size)


def test_bytes_after_a_gzip_stream_are_ignored_and_a_bomb_comes_in_steps():
    assert b"".join(decode("gzip", gzip.compress(b"Text") + b"\r\n\0", 99)) == b"Text"
    for coding, pack in (("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstd.compress)):
        assert len(next(Decoder(coding).decode(pack(bytes(20_000_000))))) < 1_000_000
