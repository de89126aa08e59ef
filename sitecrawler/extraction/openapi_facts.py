"""What an API description says of a value beyond its type: the values that it may have, its limits and examples."""

import json
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]

_LIMITS = (
    *("const", "default", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "minProperties", "maxProperties"),
)
_FLAGS = ("uniqueItems", "readOnly", "writeOnly", "nullable")
_LONGEST_SEPARATOR = 4  # characters
# YAML's aliases can make an example endless.
_LONGEST_VALUE, _DEEPEST = 10_000, 30


class Unquoted(str):
    """A number, a truth value or null, as it was typed in YAML."""


def own_facts(schema: Node) -> Iterator[str]:
    """Leaves out those of the schemas within it."""
    if values := as_list(schema.get("enum")):
        yield f"One of: {', '.join(map(literal, values))}."
    for key in _LIMITS:
        if schema.get(key) is not None:
            yield f"{key}: {literal(schema[key])}."
    yield from (f"{key}." for key in _FLAGS if is_true(schema.get(key)))
    yield from (f"Example: {literal(value)}." for value in as_list(schema.get("examples")))
    if schema.get("example") is not None:
        yield f"Example: {literal(schema['example'])}."


def literal(value: Any) -> str:
    """A scalar as it is, and anything else as JSON on one line."""
    if isinstance(value, str) and len(value) <= _LONGEST_SEPARATOR and (value != value.strip() or "," in value):
        return json.dumps(value)  # a separator, which would be lost among the commas of a list
    if text := line(value):
        return text
    for piece in _json(value, 0):
        text += piece
        if len(text) > _LONGEST_VALUE:
            return f"{text[:_LONGEST_VALUE]}…"
    return text


def _json(value: Any, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        yield "…"
    elif isinstance(value, dict):
        yield "{"
        for number, (key, member) in enumerate(value.items()):
            yield f'{", " if number else ""}"{line(key)}": '
            yield from _json(member, depth + 1)
        yield "}"
    elif isinstance(value, list):
        yield "["
        for number, member in enumerate(value):
            yield ", " if number else ""
            yield from _json(member, depth + 1)
        yield "]"
    elif isinstance(value, str) and not isinstance(value, Unquoted):
        yield json.dumps(line(value), ensure_ascii=False)
    else:
        yield line(value) or "null"


def as_map(value: Any) -> Node:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def is_true(value: Any) -> bool:
    return line(value).lower() == "true"


def line(value: Any) -> str:
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""
