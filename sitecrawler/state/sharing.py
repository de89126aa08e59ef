"""Saves memory by making equal values one object. A leader holds old records and new results, and most are alike."""

from dataclasses import fields, replace
from sys import intern
from typing import Any, TypeVar

from sitecrawler.model.records import FetchResult, PageRecord, PageVersion

T = TypeVar("T")
_FIELDS = [field.name for field in fields(PageVersion)]


class Sharing:
    """For one reading of a site. URLs are interned, since the graph and the journal have them too."""

    def __init__(self) -> None:
        self._common: dict[Any, Any] = {}

    def record(self, record: PageRecord) -> PageRecord:
        record.url, record.via = intern(record.url), record.via and intern(record.via)
        record.stores = self._one(record.stores)
        record.first_seen, record.checked_at = self._one(record.first_seen), self._one(record.checked_at)
        if record.version:
            self._version(record.version)
        return record

    def result(self, result: FetchResult, old: PageRecord | None) -> FetchResult:
        result.url, result.at = intern(result.url), self._one(result.at)
        if not (version := result.version):
            return result
        self._version(version)
        if old and old.version and replace(old.version, fetched_at=version.fetched_at) == version:
            # Only the time differs, and the site has just confirmed the old version too, so one object serves both.
            old.version.fetched_at, result.version = version.fetched_at, old.version
            version = old.version
        elif old and old.version:
            for name in _FIELDS:
                # Not a list, which either of the two may yet change.
                if (value := getattr(old.version, name)) == getattr(version, name) and not isinstance(value, list):
                    setattr(version, name, value)
            if version.sha256 == old.version.whole_sha256:
                version.sha256 = old.version.whole_sha256
        if result.links == version.links:
            result.links = version.links
        return result

    def _version(self, version: PageVersion) -> None:
        version.fetched_at, version.whole_at = self._one(version.fetched_at), self._one(version.whole_at)
        version.length, version.taken_out = self._one(version.length), self._one(version.taken_out)

    def _one(self, value: T) -> T:
        first: T = self._common.setdefault(value, value)
        return first
