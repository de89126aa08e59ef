import gzip
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.download.codings import BrokenCoding, Decoders, known_codings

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
    ("gzip, GZIP", gzip.compress(gzip.compress(TEXT))),
    ("deflate,identity, br", brotli.compress(zlib.compress(TEXT), quality=3)),
]


def decode(coding, body, size):
    decoder = Decoders(known_codings(coding))
    chunks = [chunk for at in range(0, len(body), size) for chunk in decoder.decode(body[at : at + size])]
    decoder.finish()
    return chunks


@given(st.sampled_from(BODIES), st.integers(100, 200_000), st.integers(1, 1000))
def test_a_stream_in_any_pieces_is_whole_and_one_that_is_cut_short_is_refused(pair, size, lacking):
    coding, body = pair
    assert b"".join(decode(coding, body, size)) == TEXT
    with pytest.raises(BrokenCoding, match="cut short"):
        decode(coding, body[:-lacking], size)


@given(st.sampled_from(BODIES), st.integers(100, 200_000), st.sampled_from([b"\n", b"\r\n\0", b"<!-- cached -->" * 99]))
def test_bytes_after_a_stream_are_ignored(pair, size, after):
    coding, body = pair
    assert b"".join(decode(coding, body + after, size)) == TEXT


@pytest.mark.parametrize(
    "coding, body, told",
    [
        ("gzip, gzip", gzip.compress(gzip.compress(TEXT)[:-99]), "cut short"),
        ("gzip, gzip", gzip.compress(gzip.compress(b"Text") + bytes(20_000_000)), "far more"),
        ("gzip," * 5, b"", "4 times"),
        ("br", b"<html>" * 99, "damaged"),
    ],
    ids=["an inner stream cut short", "a bomb between layers", "too many layers", "not compressed"],
)
def test_what_is_refused(coding, body, told):
    with pytest.raises(BrokenCoding, match=told):
        decode(coding, body, 999)


def test_a_bomb_comes_in_steps():
    for coding, pack in (("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstd.compress)):
        assert len(next(Decoders([coding]).decode(pack(bytes(20_000_000))))) < 1_000_000
