"""Brings what an earlier release stored in Redis up to this one's format.

While it runs, the format key holds a value that the earlier release refuses. Each record is converted by itself, and
one that is converted already is left alone, so after a kill the next command simply goes through them again.
"""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from redis import Redis, WatchError

from sitecrawler.errors import StateError
from sitecrawler.model.files import sent_hash
from sitecrawler.model.reasons import Code
from sitecrawler.state import keys

FORMAT_VERSION = 2
_CURRENT, _HALF_WAY = str(FORMAT_VERSION).encode(), b"1-to-2"
_SILENCE = 10  # seconds without a heartbeat, after which a worker of format 1 is dead

Json = dict[str, Any]


def upgrade(redis: Redis) -> None:
    """Makes sure that the data is in this release's format."""
    found = redis.get(keys.FORMAT)
    if found is None:
        redis.set(keys.FORMAT, _CURRENT, nx=True)
    elif found in (b"1", _HALF_WAY):
        _from_format_1(redis)
    elif found != _CURRENT:
        raise StateError(
            f"The data in Redis has format version {str(found)[2:-1]}, which is newer than this sitecrawler's "
            f"({FORMAT_VERSION}). Nothing was changed. Upgrade sitecrawler."
        )


def _from_format_1(redis: Redis) -> None:
    _await_old_workers(redis)
    redis.eval(
        "if redis.call('GET', KEYS[1]) == '1' then redis.call('SET', KEYS[1], ARGV[1]) end", 1, keys.FORMAT, _HALF_WAY
    )
    try:
        for site in _sites(redis):
            _convert_site(redis, site)
    except WatchError:
        return  # another process was doing the same, and has finished
    redis.set(keys.FORMAT, _CURRENT)


def _sites(redis: Redis) -> Iterator[keys.SiteKeys]:
    names: Any = redis.smembers(keys.SITES)
    return (keys.SiteKeys(name.decode()) for name in names)


def _await_old_workers(redis: Redis) -> None:
    """A worker of format 1 would go on writing that format. One that was just killed falls silent within the wait."""
    deadline = time.monotonic() + _SILENCE + 1
    while redis.get(keys.FORMAT) == b"1":
        since = redis.time()[0] - _SILENCE
        if not (busy := [site.site for site in _sites(redis) if redis.zcount(f"{site.run()}:workers", since, "+inf")]):
            return
        if time.monotonic() > deadline:
            raise StateError(
                f"The data in Redis must be upgraded, and an earlier sitecrawler is still crawling {busy[0]}. "
                "Nothing was changed. Let it finish or stop it, and run this again."
            )
        time.sleep(0.5)


def _convert_site(redis: Redis, site: keys.SiteKeys) -> None:
    last = json.loads(redis.hget(site.meta, "last") or "{}")
    # An interrupted sync has its summary in the run.
    syncing = json.loads(redis.hget(site.run(), "summary") or "{}")
    moves = {None, last.get("redirected_to"), syncing.get("redirected_to")}
    _convert(redis, site.pages, _page)
    stores: Any = redis.zrange(site.stores, 0, -1)
    for store in stores:
        _convert(redis, site.files(store.decode()), lambda file: _file(file, redis, site, moves))
        _convert(
            redis, site.pages, partial(_with_store, store.decode(), _held_by(redis, site.files(store.decode())), moves)
        )
        # The file of a whole site has no record to take its hash from, so the next sync must ask the store.
        redis.unlink(keys.listing(store.decode()))
    # Summaries gain `reasons`, by which a run knows that a limit cut the one before.
    if "reasons" not in last and last.get("cut_by"):
        reasons = dict.fromkeys((_code(re.sub(r" \(.*", "", cut)) for cut in last["cut_by"]), 1)
        _write(redis, site.meta, lambda: {"last": json.dumps(last | {"reasons": reasons})})


def _convert(redis: Redis, key: str, convert: Callable[[Json], Json]) -> None:
    names = redis.hkeys(key)

    def converted(batch: list[Any]) -> dict[Any, str]:
        pairs = zip(batch, redis.hmget(key, batch), strict=True)
        return {name: json.dumps(convert(json.loads(data)), separators=(",", ":")) for name, data in pairs if data}

    for start in range(0, len(names), 1000):
        _write(redis, key, partial(converted, names[start : start + 1000]))


def _write(redis: Redis, key: str, make: Callable[[], dict[Any, str]]) -> None:
    """Writes only while the migration is open, so that a slow process cannot undo what a later crawl has stored."""
    with redis.pipeline() as transaction:
        transaction.watch(keys.FORMAT)  # type: ignore[no-untyped-call]
        if redis.get(keys.FORMAT) != _HALF_WAY:
            raise WatchError
        if fields := make():
            transaction.multi()
            transaction.hset(key, mapping=dict(fields.items()))
            try:
                transaction.execute()
            except WatchError:
                if redis.get(keys.FORMAT) != _CURRENT:
                    raise StateError("Redis dropped the connection during an upgrade. Run this again.") from None
                raise


def _held_by(redis: Redis, journal: str) -> set[str]:
    """The hashes of a store's files. The pages in a whole site's file are read back from it by the next run."""
    return {file["sent_hash"] for file in map(json.loads, redis.hvals(journal))}


def _with_store(store: str, held: set[str], moves: set[str | None], record: Json) -> Json:
    """Adds `store` to a record's `stores`, which format 1 lacked, if that store holds the record's text already."""
    if record.get("stored") and store not in record.get("stores", ()):
        page = record["version"]
        if held & {sent_hash(record["url"], page["sha256"], page.get("title"), moved) for moved in moves}:
            record["stores"] = [*record.get("stores", ()), store]
    return record


def _page(record: Json) -> Json:
    if detail := record.pop("detail", ""):
        record["reason"] = {"code": _code(detail), "message": detail}
    if (version := record.pop("snapshot", None)) is not None:
        names = {"body_sha256": "extracted_sha256", "skeleton": "fingerprint", "shape": "series_fingerprint"}
        record["version"] = version = {names.get(name, name): value for name, value in version.items()}
        if note := version.pop("note", ""):
            version["no_text"] = {"code": _code(note, Code.NO_TEXT), "message": note}
    return record


def _file(file: Json, redis: Redis, site: keys.SiteKeys, moves: set[str | None]) -> Json:
    """Format 1 hashed a file without its title. One that holds its page's current text gets the new hash."""
    if "version" not in file:
        return file
    old = file["sent_hash"] = file.pop("version")
    if file["key"]:
        page = json.loads(redis.hget(site.pages, file["key"]) or "{}").get("version", {})
        for moved in moves:
            if old == hashlib.sha256(f"{file['url']} {page.get('sha256')} {moved or ''}".encode()).hexdigest()[:16]:
                file["sent_hash"] = sent_hash(file["url"], page["sha256"], page.get("title"), moved)
    return file


# How format 1 began its messages. Only the codes that a later run or `why` goes by need to be here.
_PREFIXES = {
    "max_pages": Code.MAX_PAGES,
    "max_pdfs": Code.MAX_PDFS,
    "max_size": Code.MAX_SIZE,
    "max_time": Code.MAX_TIME,
    "depth": Code.DEPTH,
    "trap": Code.TRAP,
    "robots: the page that links": Code.NOFOLLOW,
    "robots: noindex": Code.NOINDEX,
    "robots: robots.txt": Code.ROBOTS_TXT,
    "the page needs JavaScript": Code.NEEDS_JAVASCRIPT,
    "the same text as": Code.DUPLICATE,
    "no link leads to it": Code.UNLINKED,
}


def _code(message: str, otherwise: Code = Code.UNKNOWN) -> str:
    return next((code for prefix, code in _PREFIXES.items() if message.startswith(prefix)), otherwise).value
