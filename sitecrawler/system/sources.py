"""Hashes of the user's code, by which a run notices that it was edited."""

import hashlib
from collections.abc import Iterable
from types import ModuleType


def source_of(module: ModuleType | None) -> str:
    loader = getattr(module, "__loader__", None)
    return (loader.get_source(module.__name__) or "") if module and loader and hasattr(loader, "get_source") else ""


def short_hash(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]
