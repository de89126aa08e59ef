"""OpenAI's Files and Vector Stores API over HTTP, at the stricter limit wherever its sources disagree.

Written from the SDK's source and the public guides, never compared with the live service.
"""

import itertools
import json
import re
import threading
import time
from collections.abc import Callable
from email import message_from_bytes, policy
from urllib.parse import parse_qsl, urlsplit

from tests.stage.http import Reply, Request, Server, json_reply

API_KEY = "sk-stand-in-0123456789"
STORE = "vs_standin"
EXTENSIONS = (".md", ".txt", ".json", ".html", ".pdf")


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.reply = error(status, message)


def error(status: int, message: str, code: str | None = None, **headers: str) -> Reply:
    body = {"message": message, "type": code or "invalid_request_error", "param": None, "code": code}
    return json_reply({"error": body}, status, **headers)


class OpenAIStandIn(Server):
    def __init__(self) -> None:
        self.files: dict[str, dict] = {}
        self.contents: dict[str, bytes] = {}
        self.stores: dict[str, dict] = {STORE: {"name": "stand-in", "metadata": {}}}
        self.entries: dict[str, dict[str, dict]] = {STORE: {}}
        self.batches: dict[str, set[str]] = {}
        self.uploads = 0
        self.indexing_seconds = 0.05
        self.latency = 0.0
        # Stands for the language model: from the page that it is shown to the message that it sends.
        self.model: Callable[[dict], dict] = lambda page: {"content": json.dumps({"links": [], "infos": []})}
        self.obeys_filters = True
        self.history: list[set[str]] | None = None  # if a list, it gets the searchable URLs after each write
        # Hooks for faults. `before` answers instead of the API; `after` replaces the answer to a call that took effect.
        self.before: Callable[[Request], Reply | None] = lambda request: None
        self.after: Callable[[Request], Reply | None] = lambda request: None
        self.verdict: Callable[[str], str] = lambda text: "completed"  # or "failed", or "in_progress" for ever
        self._ids = itertools.count(1)
        self._lock = threading.RLock()
        super().__init__()

    def searchable(self, store: str = STORE) -> dict[str, list[str]]:
        """The text of each indexed file, by its `url` attribute."""
        found: dict[str, list[str]] = {}
        with self._lock:
            for entry in self._settled(store):
                if entry["status"] == "completed" and "url" in entry["attributes"]:
                    found.setdefault(entry["attributes"]["url"], []).append(self.contents[entry["id"]].decode())
        return found

    def assert_holds(self, urls: set[str], foreign: int = 0) -> None:
        """One indexed file a URL, and nothing else in the store or in file storage."""
        assert {url: len(texts) for url, texts in self.searchable().items()} == dict.fromkeys(urls, 1)
        assert len(self.entries[STORE]) == len(urls) + foreign, "stray entries in the vector store"
        assert len(self.files) == len(urls) + foreign, "orphans in file storage"

    def calls(self, method: str, ending: str = "") -> list[Request]:
        return [call for call in self.log if call.method == method and urlsplit(call.target).path.endswith(ending)]

    def add_foreign_file(self) -> str:
        """A file that somebody added to the store by hand."""
        with self._lock:
            file_id = self._store_file("handbook.md", b"Added by hand.", "assistants")["id"]
            return self._attach(STORE, {"file_id": file_id})["id"]

    def answer(self, request: Request) -> Reply:
        if request.headers.get("Authorization") != f"Bearer {API_KEY}":
            return error(401, "Incorrect API key provided.", "invalid_api_key")
        time.sleep(self.latency)
        if reply := self.before(request):
            return reply
        with self._lock:
            try:
                reply = json_reply(self._route(request))
            except Refusal as refusal:
                reply = refusal.reply
            if request.method != "GET" and self.history is not None:
                self.history.append(set(self.searchable()))
        return self.after(request) or reply

    def _route(self, request: Request) -> dict:
        url = urlsplit(request.target)
        query = dict(parse_qsl(url.query))
        is_json = "json" in request.headers.get("Content-Type", "")
        body = json.loads(request.body) if is_json and request.body else {}
        match request.method, url.path.strip("/").split("/")[1:]:
            case "POST", ["chat", "completions"]:
                message = {"role": "assistant", **self.model(json.loads(body["messages"][-1]["content"]))}
                return {"choices": [{"index": 0, "message": message}], "usage": {"total_tokens": 100}}
            case "POST", ["responses"]:
                return self._respond(body)
            case "POST", ["files"]:
                return self._upload(request)
            case "GET", ["files"]:
                return _paged(list(self.files.values()), query, usual=10_000, most=10_000)
            case "GET", ["files", file_id]:
                return _find(self.files, file_id)
            case "DELETE", ["files", file_id]:
                _find(self.files, file_id)
                del self.files[file_id]  # a store keeps its entry, as users report: detach first
                return {"id": file_id, "object": "file", "deleted": True}
            case "POST", ["vector_stores"]:
                store = f"vs_{next(self._ids):06}"
                self.stores[store] = {"name": body.get("name"), "metadata": body.get("metadata") or {}}
                self.entries[store] = {}
                return self._store(store)
            case "GET", ["vector_stores"]:
                return _paged([self._store(store) for store in self.stores], query)
            case method, ["vector_stores", store, *rest]:
                _find(self.stores, store)
                return self._route_store(method, store, rest, query, body)
        raise Refusal(404, f"The stand-in has no {request.method} {url.path}")

    def _route_store(self, method: str, store: str, rest: list[str], query: dict, body: dict) -> dict:
        entries = self._settled(store)
        listed = [entry for entry in entries if query.get("filter", entry["status"]) == entry["status"]]
        match method, rest:
            case "GET", []:
                return self._store(store)
            case "POST", []:
                self.stores[store] |= {key: body[key] for key in ("name", "metadata") if key in body}
                return self._store(store)
            case "POST", ["files"]:
                return self._attach(store, body)
            case "GET", ["files"]:
                return _paged(listed, query)
            case "GET", ["files", file_id]:
                return _find(self.entries[store], file_id)
            case "GET", ["files", file_id, "content"]:
                _find(self.entries[store], file_id)
                data = [{"type": "text", "text": self.contents[file_id].decode()}]
                return {"object": "vector_store.file_content.page", "data": data, "has_more": False, "next_page": None}
            case "POST", ["files", file_id]:
                entry = _find(self.entries[store], file_id)
                entry["attributes"] = _checked(body.get("attributes"))
                return entry
            case "DELETE", ["files", file_id]:
                _find(self.entries[store], file_id)
                del self.entries[store][file_id]
                return {"id": file_id, "object": "vector_store.file.deleted", "deleted": True}
            case "POST", ["file_batches"]:
                return self._start_batch(store, body)
            case "GET", ["file_batches", batch]:
                return self._batch(store, batch)
            case "POST", ["file_batches", batch, "cancel"]:
                members = _find(self.batches, batch)
                for entry in entries:
                    if entry["id"] in members and entry["status"] == "in_progress":
                        entry["status"] = "cancelled"
                return self._batch(store, batch)
            case "GET", ["file_batches", batch, "files"]:
                members = _find(self.batches, batch)
                return _paged([entry for entry in listed if entry["id"] in members], query)
            case "POST", ["search"]:
                return self._search(entries, body)
        raise Refusal(404, f"The stand-in has no {method} for {'/'.join(rest)}")

    def _upload(self, request: Request) -> dict:
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = message_from_bytes(head + request.body, policy=policy.HTTP)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.iter_parts()}
        content = parts["file"].get_payload(decode=True)
        if not content:
            raise Refusal(400, "File is empty.")
        self.uploads += 1
        return self._store_file(parts["file"].get_filename(), content, parts["purpose"].get_payload())

    def _store_file(self, name: str, content: bytes, purpose: str) -> dict:
        file_id = f"file-{next(self._ids):06}"
        self.contents[file_id] = content
        self.files[file_id] = {
            "id": file_id, "object": "file", "bytes": len(content), "filename": name,
            "purpose": purpose, "status": "processed", "created_at": int(time.time()),
        }  # fmt: skip
        return self.files[file_id]

    def _attach(self, store: str, spec: dict) -> dict:
        file = _find(self.files, spec["file_id"])
        if not file["filename"].endswith(EXTENSIONS):
            raise Refusal(400, "Files with this extension are not supported for retrieval.")
        self.entries[store][file["id"]] = entry = {
            "id": file["id"], "object": "vector_store.file", "vector_store_id": store, "status": "in_progress",
            "last_error": None, "usage_bytes": file["bytes"], "created_at": int(time.time()),
            "attributes": _checked(spec.get("attributes")), "_ready": time.monotonic() + self.indexing_seconds,
        }  # fmt: skip
        return entry

    def _start_batch(self, store: str, body: dict) -> dict:
        specs = body.get("files") or [
            {"file_id": file_id, "attributes": body.get("attributes")} for file_id in body.get("file_ids", [])
        ]
        if not 1 <= len(specs) <= 500 or (body.get("files") and body.get("file_ids")):
            raise Refusal(400, "Give 1 to 500 of either files or file_ids.")
        batch = f"vsfb_{next(self._ids):06}"
        self.batches[batch] = {self._attach(store, spec)["id"] for spec in specs}
        return self._batch(store, batch)

    def _settled(self, store: str) -> list[dict]:
        for entry in self.entries[store].values():
            if entry["status"] == "in_progress" and time.monotonic() >= entry["_ready"]:
                entry["status"] = self.verdict(self.contents[entry["id"]].decode())
                if entry["status"] == "failed":
                    entry["last_error"] = {"code": "unsupported_file", "message": "The file type is not supported."}
        return list(self.entries[store].values())

    def _store(self, store: str) -> dict:
        now, entries = int(time.time()), self._settled(store)
        return {
            "id": store, "object": "vector_store", "created_at": now, "last_active_at": now,
            "usage_bytes": sum(entry["usage_bytes"] for entry in entries), **self.stores[store], **_progress(entries),
        }  # fmt: skip

    def _batch(self, store: str, batch: str) -> dict:
        members = _find(self.batches, batch)
        progress = _progress([entry for entry in self._settled(store) if entry["id"] in members])
        head = {"id": batch, "object": "vector_store.files_batch", "vector_store_id": store}
        return {**head, "created_at": int(time.time()), **progress}

    def _respond(self, body: dict) -> dict:
        """Answers with the best file's text, and cites every file that it found."""
        [tool] = body["tools"]
        _find(self.stores, tool["vector_store_ids"][0])
        query = {"query": body["input"], "filters": tool.get("filters") if self.obeys_filters else None}
        hits = self._search(self._settled(tool["vector_store_ids"][0]), query)["data"]
        notes = [{"type": "file_citation", "file_id": hit["file_id"], "filename": hit["filename"]} for hit in hits]
        text = hits[0]["content"][0]["text"] if hits else "The pages do not say."
        search = {
            "type": "file_search_call",
            "results": hits if "file_search_call.results" in body["include"] else None,
        }
        message = {"type": "message", "content": [{"type": "output_text", "text": text, "annotations": notes}]}
        return {"object": "response", "status": "completed", "output": [search, message]}

    def _search(self, entries: list[dict], body: dict) -> dict:
        """Ranks by shared words: enough to test plumbing, no measure of retrieval."""
        wanted, results = set(re.findall(r"\w+", str(body["query"]).lower())), []
        for entry in entries:
            text = self.contents[entry["id"]].decode()
            score = len(wanted & set(re.findall(r"\w+", text.lower()))) / max(len(wanted), 1)
            if score and entry["status"] == "completed" and _passes(body.get("filters"), entry["attributes"]):
                name = self.files.get(entry["id"], {}).get("filename", "")
                hit = {"file_id": entry["id"], "filename": name, "score": score, "attributes": entry["attributes"]}
                results.append({**hit, "content": [{"type": "text", "text": text}]})
        best = sorted(results, key=lambda hit: -hit["score"])[: body.get("max_num_results", 10)]
        return {"object": "vector_store.search_results.page", "data": best, "has_more": False, "next_page": None}


def _find(table: dict, key: str):
    if key not in table:
        raise Refusal(404, f"No such object: {key}")
    return table[key]


def _checked(attributes: dict | None) -> dict:
    attributes = attributes or {}
    if len(attributes) > 16:
        raise Refusal(400, "At most 16 attributes.")
    for key, value in attributes.items():
        if len(key) > 64 or not isinstance(value, str | int | float) or len(str(value)) > 256:
            raise Refusal(400, f"Invalid attribute {key}.")
    return attributes


def _passes(test: dict | None, attributes: dict) -> bool:
    if not test:
        return True
    if test["type"] in ("and", "or"):
        return (all if test["type"] == "and" else any)(_passes(part, attributes) for part in test["filters"])
    return attributes.get(test["key"]) in (test["value"] if test["type"] == "in" else [test["value"]])


def _progress(entries: list[dict]) -> dict:
    states = [entry["status"] for entry in entries]
    counts = {state: states.count(state) for state in ("in_progress", "completed", "failed", "cancelled")}
    status = "in_progress" if counts["in_progress"] else "completed"
    return {"status": status, "file_counts": {**counts, "total": len(states)}}


def _paged(rows: list[dict], query: dict, usual: int = 20, most: int = 100) -> dict:
    limit = int(query.get("limit", usual))
    if not 1 <= limit <= most:
        raise Refusal(400, f"limit must be between 1 and {most}.")
    rows = rows if query.get("order") == "asc" else rows[::-1]
    if "after" in query:
        rows = rows[_find({row["id"]: n for n, row in enumerate(rows)}, query["after"]) + 1 :]
    data = rows[:limit]
    ends = {"first_id": data[0]["id"], "last_id": data[-1]["id"]} if data else {}
    return {"object": "list", "data": data, "has_more": len(rows) > limit, **ends}
