import json

import pytest

from sitecrawler.extraction.document import PageInput, Unreadable
from sitecrawler.extraction.formats import API, find_format
from sitecrawler.extraction.html import extract_page

YAML = """\
# Written by hand.
openapi: 3.1.0
info: {title: Shop, version: 1.10, description: "# Start\\n```sh\\n# log in\\n```"}
paths:
  /refunds/{id}:
    parameters: [{$ref: '#/components/parameters/Id'}]
    post:
      summary: Create a refund
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Refund'}}}}
      responses:
        200: {description: Done., content: {application/json: {schema: {items: {$ref: '#/components/schemas/Refund'}}}}}
        409: {description: Paid | refunded.}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}
  schemas:
    Refund:
      required: [country]
      properties:
        country: {type: string, enum: [NO, SE]}
        parent: {$ref: '#/components/schemas/Refund'}
        lines: {type: array, items: {properties: {cents: {type: integer, description: The amount.}}}}
"""


def read(text, content_type="text/plain"):
    assert find_format(text.encode(), content_type) is API
    return API.extract(PageInput(text.encode(), content_type, "https://example.com/api"))


def test_each_operation_is_a_section_with_its_parameters_and_responses():
    lines = read(YAML).document.text.splitlines()
    assert [line for line in lines if line.startswith("#")] == [
        *("# Shop", "### Start", "# log in"),
        *("## POST /refunds/{id}: Create a refund", "## Schema: Refund"),
    ]
    assert set(lines) >= {
        "Version: 1.10.",
        "| id | path | integer | yes | minimum: 1. |",
        "| country | string | yes | One of: NO, SE. |",
        "| lines[].cents | integer |  | The amount. |",
        "| 200 | Done. | array of Refund |",
        r"| 409 | Paid \| refunded. |  |",
    }


def test_swagger_2_with_sorted_keys_and_a_part_in_another_file():
    limit = {"name": "limit", "in": "query", "type": "integer", "default": 0}
    paths = {"/a": {"get": {"parameters": [limit]}}, "/b": {"$ref": "b.json"}}
    schemas = {f"Thing{n}": {"type": "string"} for n in range(300)}
    page = read(json.dumps({"basePath": "/v1", "definitions": schemas, "paths": paths, "swagger": "2.0"}))
    assert "| limit | query | integer |  | default: 0. |" in page.document.text and "b.json" in page.partial.message


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "x", "openapi": "3.0.0"}',
        "# Guide\n\nBegin so:\n\nopenapi: 3.0.0",
        "[]",
        '{"basePath": "/"}',
        "---\ntags: [a]\n---\n```\nopenapi: 3.0.0\npaths:\n```",
    ],
)
def test_what_only_speaks_of_openapi_is_not_a_description(text):
    assert find_format(text.encode(), "text/plain") is not API


def test_alternatives_inherited_requirements_and_maps():
    card, bank = ({"properties": {name: {"const": name}}, "required": [name]} for name in ("card", "iban"))
    schemas = {
        "Way": {"oneOf": [card, bank]},
        "Named": {"allOf": [{"properties": {"name": {"type": "string"}}}, {"required": ["name"]}]},
        "Prices": {"additionalProperties": {"properties": {"net": {"$ref": "#/nowhere"}}}},
    }
    page = read(json.dumps({"info": {"title": "x" * 5000}, "components": {"schemas": schemas}, "openapi": "3.1.0"}))
    rows = {"| iban |  | in alternative 2 | const: iban. |", "| name | string | yes |  |", "| *.net | nowhere |  |  |"}
    assert rows <= set(page.document.text.splitlines()) and "#/nowhere" in page.partial.message


def test_a_broken_description_says_so():
    with pytest.raises(Unreadable, match="is broken"):
        read('{"openapi": "3.0.0", "paths": {')


@pytest.mark.parametrize(
    "viewer",
    [
        '<redoc spec-url="api.yaml"></redoc><script src="redoc.js"></script>',
        '<div id="ui"></div><script>SwaggerUIBundle({dom_id: "#ui",\n url: "api.yaml"})</script>',
    ],
)
def test_a_viewer_leads_to_its_description(viewer):
    page = extract_page(viewer.encode(), "text/html", "https://example.com/docs/")
    assert page.leads_to == "api.yaml" and page.links == ["api.yaml"]


def test_limits_under_alternatives_scopes_and_examples():
    text = read("""\
openapi: 3.1.0
security: [{oauth: [read]}]
paths:
  /a:
    get: {operationId: listA, security: []}
    post:
      parameters:
        - {name: n, in: query, example: 5, schema: {anyOf: [{type: integer, maximum: 9}, {type: "null"}]}}
        - {name: t, in: query, schema: {maxItems: 2, items: {anyOf: [{type: string, enum: [x]}, {type: integer}]}}}
      requestBody: {content: {application/json: {examples: {plain: {value: {n: 1.10, zip: "7"}}}}}}
      responses:
        404: {$ref: '#/components/responses/Gone', description: No such thing}
        500: {content: {application/json: {example: &endless [*endless, *endless]}}}
components:
  responses: {Gone: {description: Generic}}
  securitySchemes: {oauth: {type: oauth2, flows: {password: {tokenUrl: /token, scopes: {read: See all}}}}}
""").document.text
    assert set(text.splitlines()) >= {
        "| oauth | oauth2 | Flow: password. tokenUrl: /token Scope read: See all. |",
        *("Operation ID: listA.", "Authentication: none.", "Authentication: oauth (scopes: read)."),
        "| n | query | integer or null |  | maximum: 9. Example: 5 |",
        "| t | query | array of (string or integer) |  | maxItems: 2. Each: As string: One of: x. |",
        'Example (plain): {"n": 1.10, "zip": "7"}',
        "| 404 | No such thing |  |",
    }
