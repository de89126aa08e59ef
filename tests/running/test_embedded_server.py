"""The embedded server after what a machine does to it."""

import shutil
from collections import namedtuple
from pathlib import Path

import pytest
from redis import ResponseError

from sitecrawler import StateError
from sitecrawler.config.environment import Environment
from sitecrawler.state.connection import connect


def test_a_socket_that_was_swept_away(product):
    environment = Environment(product.data)
    with connect(environment) as first:
        first.set("kept", 1)
        shutil.rmtree(Path(first.url.removeprefix("unix://")).parent)
        with connect(environment) as second:
            assert second.get("kept") == b"1" and len(product.servers()) == 1
        assert first.get("kept") == b"1"
    assert not product.servers()


@pytest.mark.parametrize("torn", [b"", b"*3\r\n$3\r\nSET\r\n$4\r\nlo"])
def test_zeros_at_the_end_of_the_append_only_file(product, torn):
    with connect(Environment(product.data)) as redis:
        redis.set("kept", 1)
    [log] = product.data.rglob("*.incr.aof")
    log.write_bytes(damaged := log.read_bytes() + torn + bytes(200_000))
    with connect(Environment(product.data)) as redis:
        assert redis.get("kept") == b"1"
    assert [copy.read_bytes() for copy in product.data.rglob("*.damaged-*")] == [damaged]


def test_a_full_disk_says_to_make_room(product, monkeypatch):
    with pytest.raises(StateError, match="Make room"), connect(Environment(product.data)):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
        raise ResponseError("MISCONF Errors writing to the AOF file")
