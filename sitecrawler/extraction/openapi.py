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
from sitecrawler.extraction.openapi_facts import Node, Unquoted, as_list, as_map, is_true, line, literal, own_facts
from sitecrawler.model.reasons import Code, Reason

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_BARE = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false|null")
_DEEPEST = 12  # levels of fields and arrays that are written within a schema
# YAML aliases and shared references let a small file expand without limit.
_MOST_STEPS, _MOST_CHARACTERS = 2_000_000, 50_000_000


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as they were typed: YAML would turn version 1.10 into 1.1, and the country NO into false."""

    yaml_implicit_resolvers = {"<": yaml.CSafeLoader.yaml_implicit_resolvers["<"]}  # noqa: RUF012

    def construct_scalar(self, node: Any) -> Any:
        text = super().construct_scalar(node)
        return Unquoted(text) if not node.style and _BARE.fullmatch(str(text)) else text


def extract_api(source: PageInput) -> Page:
    text = decode(source.body, source.content_type)
    try:
        root = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, _Loader)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise Unreadable(f"the API description is broken: {line(str(error)):.200}") from None
    if not as_map(root).keys() & {"openapi", "swagger"}:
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
        self.title = line(as_map(root.get("info")).get("title")) or None
        self.missing: set[str] = set()

    def blocks(self) -> Iterator[str]:
        for block in self._blocks():
            self._spend(len(block))
            yield block

    def _blocks(self) -> Iterator[str]:
        root, info = self._root, as_map(self._root.get("info"))
        yield f"# {self.title or 'API'}"
        servers = [line(as_map(server).get("url")) for server in as_list(root.get("servers"))]
        servers = list(filter(None, [*servers, line(root.get("host")) + line(root.get("basePath"))]))
        yield " ".join(
            f"{name}: {value}."
            for name, value in (("Version", line(info.get("version"))), ("Servers", ", ".join(servers)))
            if value
        )
        yield _prose(info.get("summary"))
        yield _prose(info.get("description"))
        components = as_map(root.get("components"))
        schemes = as_map(components.get("securitySchemes") or root.get("securityDefinitions"))
        rows = [
            [
                name,
                ", ".join(filter(None, (line(one.get(key)) for key in ("type", "scheme", "in", "name")))),
                " ".join(filter(None, (line(one.get("description")), *_flows(one)))),
            ]
            for name, one in self._each(schemes)
        ]
        yield _table("## Authentication", ["Scheme", "Kind", "Description"], rows)
        tags = [as_map(tag) for tag in as_list(root.get("tags")) if as_map(tag).get("description")]
        yield from (f"## {line(tag.get('name'))}\n\n{_prose(tag['description'])}" for tag in tags)
        for path, item in (*self._each(root.get("paths")), *self._each(root.get("webhooks"))):
            for method in (method for method in item if method in _METHODS):
                yield from self._operation(f"{method.upper()} {path}", self._follow(item[method]), item)
        for name, schema in self._each(components.get("schemas") or root.get("definitions")):
            yield f"## Schema: {name}"
            yield "Deprecated." * is_true(schema.get("deprecated"))
            yield "\n\n".join(
                filter(None, (_prose(schema.get("description")), f"Type: {self._type(schema)}.", self._facts(schema)))
            )
            yield self._fields_table("", schema)

    def _operation(self, name: str, operation: Node, item: Node) -> Iterator[str]:
        yield ": ".join(filter(None, (f"## {name}", line(operation.get("summary")))))
        yield "Deprecated." * is_true(operation.get("deprecated"))
        yield _prose(operation.get("description") or item.get("description"))
        if identifier := line(operation.get("operationId")):
            yield f"Operation ID: {identifier}."
        yield _security(operation.get("security", self._root.get("security")))
        # An operation's own parameter replaces the path's of that name and place.
        given = map(self._follow, (*as_list(item.get("parameters")), *as_list(operation.get("parameters"))))
        parameters = {(line(one.get("name")), line(one.get("in"))): one for one in given if one}
        rows = [
            [
                *place,
                self._type(schema := self._schema_of(one)),
                "yes" * is_true(one.get("required")),
                self._about(one, schema),
            ]
            for place, one in parameters.items()
        ]
        yield _table("Parameters:", ["Name", "In", "Type", "Required", "Description"], rows)
        if body := self._follow(operation.get("requestBody")):
            kinds, schema = ", ".join(map(line, as_map(body.get("content")))), self._schema_of(body)
            yield f"Request body ({kinds}): {self._type(schema)}. {line(body.get('description'))}".strip()
            yield self._facts(schema)
            yield self._fields_table("", self._follow(schema))
            yield from self._examples("Example", body)
        responses = list(self._each(operation.get("responses")))
        rows = [[status, line(one.get("description")), self._type(self._schema_of(one))] for status, one in responses]
        yield _table("Responses:", ["Status", "Description", "Body"], rows)
        for status, response in responses:
            yield self._fields_table(f"Fields of {status}:", self._schema_of(response))
            yield from self._examples(f"Example of {status}", response)
            rows = [
                [name, self._type(self._schema_of(one)), line(one.get("description"))]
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
        parts = [as_map(part) if prefix else self._follow(part) for part in as_list(schema.get("allOf"))]
        required = [*also, *(name for part in (schema, *parts) for name in as_list(part.get("required")))]
        for part in parts:
            yield from self._fields(part, prefix, depth + 1, when, required)
        for number, part in enumerate((*as_list(schema.get("oneOf")), *as_list(schema.get("anyOf"))), 1):
            yield from self._fields(as_map(part), prefix, depth + 1, f"in alternative {number}")
        yield from self._fields(as_map(schema.get("additionalProperties")), f"{prefix}*.", depth + 1)
        if "items" in schema:
            yield from self._fields(as_map(schema["items"]), f"{prefix.removesuffix('.')}[].", depth + 1)
        for name, field in as_map(schema.get("properties")).items():
            field, path = as_map(field), prefix + line(name)
            yield [path, self._type(field), when * (name in required), self._about(field, field)]
            yield from self._fields(field, f"{path}.", depth + 1)

    def _type(self, schema: Node, depth: int = 0) -> str:
        self._spend(0)
        if "$ref" in schema:
            self._follow(schema)
            return line(schema["$ref"]).rpartition("/")[2]
        for key, word in (("oneOf", " or "), ("anyOf", " or "), ("allOf", " and ")):
            if key in schema and depth < _DEEPEST:
                return word.join(
                    filter(None, dict.fromkeys(self._type(as_map(one), depth + 1) for one in as_list(schema[key])))
                )
        if "prefixItems" in schema and depth < _DEEPEST:
            members = (self._type(as_map(one), depth + 1) for one in as_list(schema["prefixItems"]))
            return f"array [{', '.join(members)}]"
        if "items" in schema and depth < _DEEPEST:
            members_type = self._type(as_map(schema["items"]), depth + 1)
            return f"array of ({members_type})" if " or " in members_type else f"array of {members_type}"
        if (values := as_map(schema.get("additionalProperties"))) and depth < _DEEPEST:
            return f"map of {self._type(values, depth + 1)}"
        kind = " or ".join(map(line, as_list(schema.get("type")))) or line(schema.get("type"))
        if depth and not kind and "const" in schema:
            return literal(schema["const"])
        form = line(schema.get("format"))
        return f"{kind} ({form})" if form else kind or "object" * ("properties" in schema)

    def _about(self, node: Node, schema: Node) -> str:
        is_deprecated = is_true(node.get("deprecated"))
        description = line(node.get("description") or schema.get("description"))
        parts = ["Deprecated." * is_deprecated, description, self._facts(schema)]
        if node is not schema:
            parts += self._examples("Example", node)
        about = " ".join(filter(None, parts))
        self._spend(len(about))
        return about

    def _facts(self, schema: Node, depth: int = 0) -> str:
        """Includes those of its alternatives and items. FastAPI writes an optional value as `anyOf` it and null."""
        facts = list(own_facts(schema))
        self._spend(sum(map(len, facts)))
        if depth < _DEEPEST:
            for key in ("allOf", "anyOf", "oneOf"):
                facts += self._facts_of_parts(list(map(as_map, as_list(schema.get(key)))), key != "allOf", depth + 1)
            for key in ("items", "additionalProperties"):
                if (member := as_map(schema.get(key))) and (each := self._facts(member, depth + 1)):
                    facts.append(f"Each: {each}")
        return " ".join(facts)

    def _facts_of_parts(self, parts: list[Node], are_alternatives: bool, depth: int) -> Iterator[str]:
        parts = [part for part in parts if part.get("type") != "null"]
        for part in parts:
            facts = " ".join(filter(None, (self._facts(part, depth), line(part.get("description")))))
            if facts and are_alternatives and len(parts) > 1:
                yield f"As {self._type(part) or 'an alternative'}: {facts}"
            elif facts:
                yield facts

    def _examples(self, caption: str, node: Node) -> Iterator[str]:
        """Those of a parameter, a body or a response, which OpenAPI 3 may give for each media type."""
        seen = set()
        for holder in (node, *map(as_map, as_map(node.get("content")).values())):
            examples = [("", holder.get("example"))]
            for name, given in as_map(holder.get("examples")).items():
                # Swagger 2 has the value itself, under its media type.
                example = {"value": given} if "/" in line(name) else self._follow(given)
                examples.append((line(example.get("summary")) or line(name), example.get("value")))
            for name, value in examples:
                if value is None:
                    continue
                text = f"{caption} ({name}): {literal(value)}" if name else f"{caption}: {literal(value)}"
                self._spend(len(text))
                if text not in seen:
                    seen.add(text)
                    yield text

    def _schema_of(self, node: Node) -> Node:
        """Swagger 2 puts a parameter's type in the parameter itself, and OpenAPI 3 a body's under its media type."""
        return as_map(next(map(as_map, as_map(node.get("content")).values()), node).get("schema", node))

    def _each(self, nodes: Any) -> Iterator[tuple[str, Node]]:
        return ((line(name), self._follow(node)) for name, node in as_map(nodes).items() if line(name)[:2] != "x-")

    def _follow(self, node: Any) -> Node:
        """Resolves a `$ref`. One into another file is noted as missing, and never fetched."""
        beside: Node = {}  # what stands beside a reference outranks what it refers to
        for _ in range(_DEEPEST):
            self._spend(0)
            if not (reference := line(as_map(node).get("$ref"))):
                break
            if not reference.startswith("#/"):
                self.missing.add(reference.partition("#")[0])
                return {}
            beside = {key: node[key] for key in ("summary", "description") if key in node} | beside
            node = self._root
            for step in unquote(reference).split("/")[1:]:
                steps = {str(at): one for at, one in enumerate(node)} if isinstance(node, list) else as_map(node)
                node = steps.get(step.replace("~1", "/").replace("~0", "~"))
            if node is None:
                self.missing.add(reference)
        return as_map(node) | beside if beside else as_map(node)

    def _spend(self, characters: int) -> None:
        """Counts one step and some output against the limits on expansion."""
        self._steps, self._characters = self._steps + 1, self._characters + characters
        if self._steps > _MOST_STEPS or self._characters > _MOST_CHARACTERS:
            raise TooLarge("the API description is too large once its references are written out")


def _security(requirements: Any) -> str:
    """Any one of the requirements will do, and each needs all its schemes."""
    if not isinstance(requirements, list):
        return ""
    ways = (" and ".join(_scoped(*scheme) for scheme in as_map(one).items()) or "none" for one in requirements)
    return f"Authentication: {' or '.join(ways) or 'none'}."


def _scoped(scheme: Any, scopes: Any) -> str:
    listed = ", ".join(map(line, as_list(scopes)))
    return f"{line(scheme)} (scopes: {listed})" if listed else line(scheme)


def _flows(scheme: Node) -> Iterator[str]:
    """The addresses and scopes of OAuth. Swagger 2 has one flow, in the scheme itself."""
    for name, flow in (("", scheme), *as_map(scheme.get("flows")).items()):
        if name:
            yield f"Flow: {line(name)}."
        for key in ("authorizationUrl", "tokenUrl", "refreshUrl", "openIdConnectUrl"):
            if address := line(as_map(flow).get(key)):
                yield f"{key}: {address}"
        for scope, meaning in as_map(as_map(flow).get("scopes")).items():
            yield f"Scope {line(scope)}: {line(meaning).removesuffix('.')}."


def _prose(value: Any) -> str:
    """A description is Markdown already. Its headings go below those of the operations."""
    text = value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""
    parts = re.split(r"(?ms)(^```.*?^```)", text + "\n```" * (len(re.findall("(?m)^```", text)) % 2))
    return "".join(part if at % 2 else re.sub(r"(?m)^#{1,4} ", r"##\g<0>", part) for at, part in enumerate(parts))


def _table(caption: str, heading: list[str], rows: list[list[str]]) -> str:
    return f"{caption}\n\n{pipe_table([heading, *rows])}".strip() if rows else ""
