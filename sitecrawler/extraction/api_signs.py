"""Knowing an OpenAPI description by its first bytes, and finding the one that a page of Swagger UI or Redoc shows."""

import re

_KEYS = (
    "openapi|swagger|info|servers|host|basePath|schemes|consumes|produces|components|definitions|paths|tags|x-[\\w-]+"
)
_OPENING = re.compile(rf"""(?:\s|\#.*|---|%YAML.*)*+\{{?\s*["']?(?:{_KEYS}|\$schema|externalDocs)["']?\s*:""")
_VERSION = re.compile(r"""(?:^|[{,]\s*")(?:openapi|swagger)"?\s*:\s*["']?[23]\.\d""", re.MULTILINE)
# With sorted keys, as Go writes them, the version comes after all the schemas.
_SORTED = re.compile(
    r"""\A\W*(?:components\W+(?:schemas|parameters|responses|examples|headers)|basePath|consumes)["']?\s*:"""
)
_VIEWER = re.compile(r"SwaggerUI|Redoc\.init|createApiReference")
_NAMED = re.compile(r"""(?:["']?\burl["']?\s*:|Redoc\.init\()\s*["'`]([^"'`$\s]+)["'`]""")

VIEWER_ATTRIBUTES = {
    "redoc, rapi-doc": "spec-url",
    "elements-api": "apidescriptionurl",
    "script#api-reference": "data-url",
}


def is_api_description(body: bytes) -> bool:
    head = body[:4096].decode("utf-8-sig", errors="replace")
    return bool(_OPENING.match(head) and (_VERSION.search(head) or _SORTED.match(head)))


def descriptions_in(script: str) -> list[str]:
    """The URLs that a script gives to a viewer."""
    return _NAMED.findall(script) if _VIEWER.search(script) else []
