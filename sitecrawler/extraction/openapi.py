"""An OpenAPI or Swagger description as Markdown: a section for each operation, and one for each named schema."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

import yaml

from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.document import Extracted, Page, PageInput, TooLarge, Unreadable
from sitecrawler.extraction.markdown_blocks import pipe_table
from sitecrawler.model.reasons import Code, Reason

Node = dict[str, Any]

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_FACTS = ("const", "default", "minimum", "maximum", "minLength", "maxLength", "pattern")
_DEEPEST = 12  # levels of fields and arrays that are written within a schema
# YAML aliases and shared references let a small file expand without limit.
_MOST_STEPS, _MOST_CHARACTERS = 2_000_000, 50_000_000


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as they were typed: YAML would turn version 1.10 into 1.1, and the country NO into false."""

    yaml_implicit_resolvers = {"<": yaml.CSafeLoader.yaml_implicit_resolvers["<"]}  # noqa: RUF012


def extract_api(source: PageInput) -> Page:
    text = decode(source.body, source.content_type)
    try:
        root = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, _Loader)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise Unreadable(f"the API description is broken: {_line(str(error)):.200}") from None
    if not _map(root).keys() & {"openapi", "swagger"}:
        raise Unreadable("it begins as an API description does, and names no OpenAPI or Swagger version")
    writer = _Writer(root)
    page = Page(Extracted("\n\n".join(filter(None, writer.blocks())), "openapi", writer.title))
    if writer.missing:
        message = f"partial: parts of it are missing or in other files, such as {min(writer.missing):.100}"
        page.partial = Reason(Code.OTHER_FILES, message)
    return page


class _Writer:
    def __init__(self, root: Node) -> None:
        self._root, self._steps, self._characters = root, 0, 0
        self.title = _line(_map(root.get("info")).get("title")) or None
        self.missing: set[str] = set()

    def blocks(self) -> Iterator[str]:
        for block in self._blocks():
            self._spend(len(block))
            yield block

    def _blocks(self) -> Iterator[str]:
        root, info = self._root, _map(self._root.get("info"))
        yield f"# {self.title or 'API'}"
        servers = [_line(_map(server).get("url")) for server in _list(root.get("servers"))]
        servers = list(filter(None, [*servers, _line(root.get("host")) + _line(root.get("basePath"))]))
        yield " ".join(
            f"{name}: {value}."
            for name, value in (("Version", _line(info.get("version"))), ("Servers", ", ".join(servers)))
            if value
        )
        yield _prose(info.get("description"))
        components = _map(root.get("components"))
        schemes = _map(components.get("securitySchemes") or root.get("securityDefinitions"))
        rows = [
            [
                name,
                ", ".join(filter(None, (_line(one.get(key)) for key in ("type", "scheme", "in", "name")))),
                _line(one.get("description")),
            ]
            for name, one in self._each(schemes)
        ]
        yield _table("## Authentication", ["Scheme", "Kind", "Description"], rows)
        tags = [_map(tag) for tag in _list(root.get("tags")) if _map(tag).get("description")]
        yield from (f"## {_line(tag.get('name'))}\n\n{_prose(tag['description'])}" for tag in tags)
        for path, item in (*self._each(root.get("paths")), *self._each(root.get("webhooks"))):
            for method in (method for method in item if method in _METHODS):
                yield from self._operation(f"{method.upper()} {path}", self._follow(item[method]), item)
        for name, schema in self._each(components.get("schemas") or root.get("definitions")):
            yield f"## Schema: {name}"
            yield "\n\n".join(
                filter(None, (_prose(schema.get("description")), f"Type: {self._type(schema)}.", self._facts(schema)))
            )
            yield self._fields_table("", schema)

    def _operation(self, name: str, operation: Node, item: Node) -> Iterator[str]:
        yield ": ".join(filter(None, (f"## {name}", _line(operation.get("summary")))))
        yield "Deprecated." * _is_true(operation.get("deprecated"))
        yield _prose(operation.get("description") or item.get("description"))
        # An operation's own parameter replaces the path's of that name and place.
        given = map(self._follow, (*_list(item.get("parameters")), *_list(operation.get("parameters"))))
        parameters = {(_line(one.get("name")), _line(one.get("in"))): one for one in given if one}
        rows = [
            [
                *place,
                self._type(schema := self._schema_of(one)),
                "yes" * _is_true(one.get("required")),
                self._about(one, schema),
            ]
            for place, one in parameters.items()
        ]
        yield _table("Parameters:", ["Name", "In", "Type", "Required", "Description"], rows)
        if body := self._follow(operation.get("requestBody")):
            kinds, schema = ", ".join(map(_line, _map(body.get("content")))), self._schema_of(body)
            yield f"Request body ({kinds}): {self._type(schema)}. {_line(body.get('description'))}".strip()
            yield self._fields_table("", self._follow(schema))
        responses = list(self._each(operation.get("responses")))
        rows = [[status, _line(one.get("description")), self._type(self._schema_of(one))] for status, one in responses]
        yield _table("Responses:", ["Status", "Description", "Body"], rows)
        for status, response in responses:
            yield self._fields_table(f"Fields of {status}:", self._schema_of(response))
            rows = [
                [name, self._type(self._schema_of(one)), _line(one.get("description"))]
                for name, one in self._each(response.get("headers"))
            ]
            yield _table(f"Headers of {status}:", ["Name", "Type", "Description"], rows)

    def _fields_table(self, caption: str, schema: Node) -> str:
        return _table(caption, ["Field", "Type", "Required", "Description"], list(self._fields(schema, "", 0)))

    def _fields(
        self, schema: Node, prefix: str, depth: int, when: str = "yes", also: Sequence[str] = ()
    ) -> Iterator[list[str]]:
        """Yields a table row for each field. A named schema has its own section, so only inherited fields are repeated.

        `when` is what the Required column says of a required field. `also` names fields that a parent schema requires.
        """
        if depth > _DEEPEST or not schema or "$ref" in schema:
            return
        self._spend(0)
        parts = [_map(part) if prefix else self._follow(part) for part in _list(schema.get("allOf"))]
        required = [*also, *(name for part in (schema, *parts) for name in _list(part.get("required")))]
        for part in parts:
            yield from self._fields(part, prefix, depth + 1, when, required)
        for number, part in enumerate((*_list(schema.get("oneOf")), *_list(schema.get("anyOf"))), 1):
            yield from self._fields(_map(part), prefix, depth + 1, f"in alternative {number}")
        yield from self._fields(_map(schema.get("additionalProperties")), f"{prefix}*.", depth + 1)
        if "items" in schema:
            yield from self._fields(_map(schema["items"]), f"{prefix.removesuffix('.')}[].", depth + 1)
        for name, field in _map(schema.get("properties")).items():
            field, path = _map(field), prefix + _line(name)
            yield [path, self._type(field), when * (name in required), self._about(field, field)]
            yield from self._fields(field, f"{path}.", depth + 1)

    def _type(self, schema: Node, depth: int = 0) -> str:
        self._spend(0)
        if "$ref" in schema:
            self._follow(schema)
            return _line(schema["$ref"]).rpartition("/")[2]
        for key, word in (("oneOf", " or "), ("anyOf", " or "), ("allOf", " and ")):
            if key in schema and depth < _DEEPEST:
                return word.join(
                    filter(None, dict.fromkeys(self._type(_map(one), depth + 1) for one in _list(schema[key])))
                )
        if "items" in schema and depth < _DEEPEST:
            return f"array of {self._type(_map(schema['items']), depth + 1)}"
        if (values := _map(schema.get("additionalProperties"))) and depth < _DEEPEST:
            return f"map of {self._type(values, depth + 1)}"
        kind = " or ".join(map(_line, _list(schema.get("type")))) or _line(schema.get("type"))
        form = _line(schema.get("format"))
        return f"{kind} ({form})" if form else kind or "object" * ("properties" in schema)

    def _about(self, node: Node, schema: Node) -> str:
        parts = "Deprecated." * _is_true(node.get("deprecated")), _line(node.get("description")), self._facts(schema)
        about = " ".join(filter(None, parts))
        self._spend(len(about))
        return about

    def _facts(self, schema: Node) -> str:
        values = ", ".join(map(_line, _list(schema.get("enum") or _map(schema.get("items")).get("enum"))))
        facts = (f"{key}: {value}." for key in _FACTS if (value := _line(schema.get(key))))
        return " ".join([*[f"One of: {values}."] * bool(values), *facts])

    def _schema_of(self, node: Node) -> Node:
        """Swagger 2 puts a parameter's type in the parameter itself, and OpenAPI 3 a body's under its media type."""
        return _map(next(map(_map, _map(node.get("content")).values()), node).get("schema", node))

    def _each(self, nodes: Any) -> Iterator[tuple[str, Node]]:
        return ((_line(name), self._follow(node)) for name, node in _map(nodes).items() if _line(name)[:2] != "x-")

    def _follow(self, node: Any) -> Node:
        """Resolves a `$ref`. One into another file is noted as missing, and never fetched."""
        for _ in range(_DEEPEST):
            self._spend(0)
            if not (reference := _line(_map(node).get("$ref"))):
                break
            if not reference.startswith("#/"):
                self.missing.add(reference.partition("#")[0])
                return {}
            node = self._root
            for step in unquote(reference).split("/")[1:]:
                steps = {str(at): one for at, one in enumerate(node)} if isinstance(node, list) else _map(node)
                node = steps.get(step.replace("~1", "/").replace("~0", "~"))
            if node is None:
                self.missing.add(reference)
        return _map(node)

    def _spend(self, characters: int) -> None:
        """Counts one step and some output against the limits on expansion."""
        self._steps, self._characters = self._steps + 1, self._characters + characters
        if self._steps > _MOST_STEPS or self._characters > _MOST_CHARACTERS:
            raise TooLarge("the API description is too large once its references are written out")


def _map(value: Any) -> Node:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_true(value: Any) -> bool:
    return _line(value).lower() == "true"


def _line(value: Any) -> str:
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""


def _prose(value: Any) -> str:
    """A description is Markdown already. Its headings go below those of the operations."""
    text = value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""
    parts = re.split(r"(?ms)(^```.*?^```)", text + "\n```" * (len(re.findall("(?m)^```", text)) % 2))
    return "".join(part if at % 2 else re.sub(r"(?m)^#{1,4} ", r"##\g<0>", part) for at, part in enumerate(parts))


def _table(caption: str, heading: list[str], rows: list[list[str]]) -> str:
    return f"{caption}\n\n{pipe_table([heading, *rows])}".strip() if rows else ""
