"""The person who crawls the shop, and the options, pipeline and cookies that they use."""

from dataclasses import dataclass
from typing import Any

from tests.stage.histories.shop import SECRETS
from tests.stage.openai_standin import STORE

PUBLIC, INTERNAL = STORE, "vs_internal"  # the second is crawled with a login


@dataclass(frozen=True)
class Command:
    """What is given for one run only."""

    store: str | None
    login: bool
    force: bool = False
    max_pages: int | None = None
    has_mistyped_include: bool = False
    excluded: str | None = None  # a page

    def excludes(self, page: str) -> bool:
        return page == self.excluded or (self.has_mistyped_include and page != "")


class User:
    def __init__(self, lists_words_in_a_setting: bool) -> None:
        # Otherwise the pipeline reads them from a file, and so no hash shows a new one.
        self.lists_words_in_a_setting = lists_words_in_a_setting
        self.redacted: list[str] = []
        self.removes_boxes = False
        self._has_ocr_off = False
        self._cookie = self._other_hosts_cookie = 0

    def change(self, what: str) -> None:
        match what:
            case "remove":
                self.removes_boxes = not self.removes_boxes
            case "redacted word":
                self.redacted = list(dict.fromkeys(SECRETS.values()))[: len(self.redacted) + 1]
            case "harmless option":
                self._has_ocr_off = not self._has_ocr_off
            case "cookie":
                self._cookie += 1
            case "another host's cookie":
                self._other_hosts_cookie += 1
            case _:
                raise ValueError(what)

    def arguments(self, command: Command) -> dict[str, Any]:
        """For `quick_job`."""
        given = {"vector_store": command.store, "force": command.force, "history": "3650d", "sync_timeout": 0.02}
        if self.removes_boxes:
            given["remove"] = ".trade"
        if self._has_ocr_off:
            given["ocr"] = "never"
        if command.max_pages:
            given["max_pages"] = command.max_pages
        if command.has_mistyped_include:
            given["include"] = "/prodcuts/*"
        if command.excluded:
            given["exclude"] = [f"/{command.excluded}", f"/{command.excluded}-*"]
        return given | {"headers": self._headers(command), "settings": self._settings()}

    def _headers(self, command: Command) -> dict[str, dict[str, str]]:
        headers = {}
        if command.login:
            headers["shop.test"] = {"Cookie": f"member={self._cookie}"}
        if self._other_hosts_cookie:
            headers["wiki.test"] = {"Cookie": f"member={self._other_hosts_cookie}"}
        return headers

    def _settings(self) -> dict[str, Any]:
        if not self.redacted:
            return {}
        settings: dict[str, Any] = {"ITEM_PIPELINES": {_redacting(self.redacted): 300}}
        if self.lists_words_in_a_setting:
            settings["REDACTED_WORDS"] = self.redacted
        return settings


def _redacting(words: list[str]) -> type:
    class Redact:
        def process_item(self, item):
            for word in words:
                item.text = item.text.replace(word, "[redacted]")
            return item

    return Redact
