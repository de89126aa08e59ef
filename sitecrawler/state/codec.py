"""Records to JSON and back. Nothing in Redis is ever unpickled."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def pack(record: object) -> bytes:
    """JSON without the fields that have their defaults, which makes the defaults part of the format."""
    kind: type = type(record)
    return _adapter(kind).dump_json(record, exclude_defaults=True)


def unpack(kind: type[T], data: bytes | str) -> T:
    plain: type = kind
    record: T = _adapter(plain).validate_json(data)
    return record
