"""Looks at what a store really holds, to repair what a crash, a lost Redis or a hand in the dashboard left."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from sitecrawler.destinations.openai import naming
from sitecrawler.destinations.openai.store import Store
from sitecrawler.model.records import StoreFile
from sitecrawler.state.connection import now
from sitecrawler.state.journal import Journal
from sitecrawler.state.ledger import Ledger

SMALL_STORE = 1000
_LATE_UPLOAD = 600  # seconds for which an upload that got no answer may still turn into a file
_CLOCK_SKEW = 3600

Listed = dict[str, Any]  # id, status (`loose` for a file in no store), attributes, has_file


@dataclass
class Survey:
    """Corrections to the journal."""

    site: str
    files: dict[str, StoreFile]
    corrected: list[StoreFile] = field(default_factory=list)
    attributes: dict[str, dict[str, Any]] = field(default_factory=dict)  # of the files that the journal lacked


def survey(store: Store, ledger: Ledger, journal: Journal, *, dry_run: bool = False) -> Survey:
    """The site's files as they really are. Nothing of the journal is changed."""
    found, owner = Survey(ledger.site, journal.all()), naming.owner_of(store.id, ledger.site)
    saved = journal.listing(owner)
    if store.size() <= SMALL_STORE or saved is None:
        began, by_owner = now(ledger.redis), _list(store)
        if not dry_run:
            journal.save_listing(began, by_owner)
        _compare(found, by_owner.get(owner, []), store, journal.deleted())
    elif saved[0] > journal.touched_at():
        # Another site listed this large store since this one last wrote to it.
        _compare(found, saved[1], store, journal.deleted())
    return found


def stray_uploads(store: Store, ledger: Ledger, journal: Journal) -> None:
    """Finds the files of uploads whose answers never came, and marks them for removal."""
    if not (unsure := journal.open_uploads()):
        return
    known, began, earliest = journal.all().keys() | journal.deleted(), now(ledger.redis), min(unsure.values())
    strays = []
    for file in store.uploaded_files(1000):
        if file.created_at < earliest - _CLOCK_SKEW:
            break
        if file.filename in unsure and file.id not in known:
            strays.append(_stray(file.id))
    journal.put(strays)
    journal.end_uploads(name for name, at in unsure.items() if at < began - _LATE_UPLOAD)


def state_for(status: str) -> Any:
    return {"completed": "completed", "in_progress": "attached"}.get(status, "failed")


def _stray(file_id: str) -> StoreFile:
    return StoreFile(file_id, "?", "", "", "failed")


def _list(store: Store) -> dict[str, list[Listed]]:
    """The files of every site, by owner. Files first, so that none seems loose for having been attached meanwhile."""
    uploaded = {file.id: naming.owner_in_name(file.filename) for file in store.uploaded_files()}
    unattached = dict(uploaded)
    by_owner: defaultdict[str, list[Listed]] = defaultdict(list)
    for entry in store.entries():
        attributes, has_file = entry.attributes or {}, entry.id in uploaded
        unattached.pop(entry.id, None)
        # A file of ours is also known by its name, should its attributes have been edited away.
        if owner := uploaded.get(entry.id) or attributes.get("owner"):
            listed = {"id": entry.id, "status": entry.status, "attributes": attributes, "has_file": has_file}
            by_owner[str(owner)].append(listed)
    for file_id, owner in unattached.items():
        if owner:
            by_owner[owner].append({"id": file_id, "status": "loose"})
    return by_owner


def _compare(found: Survey, listing: list[Listed], store: Store, deleted: set[str]) -> None:
    listed = {item["id"]: item for item in listing if item["id"] not in deleted}
    for file in list(found.files.values()):
        if file.state == "completed" and not _is_sound(file, listed.get(file.id), found.site):
            _examine(found, file, store)
    for item in listed.values():
        if item["id"] not in found.files:
            _adopt(found, item)
    # An attach that was repeated made twins on some servers. The file is replaced, and each twin is detached.
    for file_id, count in Counter(item["id"] for item in listing).items():
        if count > 1 and (twin := found.files.get(file_id)):
            twin.entries, twin.sent_hash = count, ""
            found.corrected.append(twin)


def _is_sound(file: StoreFile, item: Listed | None, site: str) -> bool:
    return item is not None and item["status"] == "completed" and file.sent_hash == _hash_of(file, item, site) != ""


def _hash_of(file: StoreFile, item: Listed, site: str) -> str:
    """What the store says that the file holds. Empty if it is damaged: still searchable, and due to be replaced."""
    said = item["attributes"]
    is_whole = item["has_file"] and (naming.key_in(said), said.get("site")) == (file.key, site)
    return naming.sent_hash_in(said) if is_whole else ""


def _examine(found: Survey, file: StoreFile, store: Store) -> None:
    """A list can lag, so the file itself is asked before it is believed lost."""
    entry = store.entry(file.id)
    if entry is None or entry.status != "completed":
        file.state = state_for(entry.status) if entry else "failed"
    else:
        held = _hash_of(file, {"attributes": entry.attributes or {}, "has_file": store.has_file(file.id)}, found.site)
        if held == file.sent_hash:
            return
        file.sent_hash = held
    found.corrected.append(file)


def _adopt(found: Survey, item: Listed) -> None:
    attributes, file = item.get("attributes", {}), _stray(item["id"])
    if (key := naming.key_in(attributes)) is not None:
        sent_hash = naming.sent_hash_in(attributes) if item["has_file"] else ""
        file = StoreFile(item["id"], key, naming.url_in(attributes), sent_hash, state_for(item["status"]))
        if file.state != "failed":
            found.attributes[file.id] = attributes
    elif item["status"] == "completed":
        file.state = "doomed"
    found.files[file.id] = file
    found.corrected.append(file)
