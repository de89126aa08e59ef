"""`cleanup` and `forget`: taking files and sites away on purpose."""

from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from sitecrawler.config.environment import Environment
from sitecrawler.destinations.dumps import Files, write_dumps
from sitecrawler.errors import StateError, StoreError
from sitecrawler.model.records import StoreFile
from sitecrawler.state import keys
from sitecrawler.state.connection import connect, now
from sitecrawler.state.heartbeat import Heartbeat
from sitecrawler.state.journal import WHOLE_SITE, Journal, owners, stores_of
from sitecrawler.state.ledger import Ledger, batches
from sitecrawler.state.sites import find_site, known_site, names_for

if TYPE_CHECKING:
    from sitecrawler.destinations.openai.sync import Sync


class Busy(StateError):
    def __init__(self, site: str) -> None:
        super().__init__(f"{site} is being crawled or has a run to resume, so it was left alone until that ends.")


def cleanup(environment: Environment, older_than: float, dry_run: bool, spare: Container[str] = ()) -> Iterator[str]:
    """Removes our files that `vs_files` has not confirmed for `older_than` seconds. Yields a line for each."""
    count, troubles = 0, []
    with connect(environment) as redis:
        cutoff = now(redis) - older_than
        for site in sorted(owners(redis, cutoff)):
            ledger = Ledger(redis, site)
            try:
                with _holding(ledger, environment) as heartbeat:
                    # Such a run has confirmed pages whose times it has yet to renew.
                    if site in spare or ledger.has_unfinished_run():
                        raise Busy(site)
                    # Asked again under the lock: a run may have renewed them meanwhile.
                    for store, ids in owners(redis, cutoff).get(site, {}).items():
                        files = sorted((f for f in Journal(ledger, store).all().values() if f.id in ids), key=_url)
                        if not dry_run:
                            _expire(ledger, heartbeat, environment, store, files)
                        count += len(files)
                        yield from _lines(files, store, dry_run)
            except Busy as busy:
                yield str(busy)
            except StoreError as error:
                troubles.append(f"{site}: {error}")
    yield f"Files {'that would be ' if dry_run else ''}removed: {count}"
    if troubles:
        raise StoreError("\n".join(troubles))


def forget(environment: Environment, site: str, vector_store: str | None, dry_run: bool, force: bool) -> Iterator[str]:
    """Removes a site from its stores, Redis and this data folder.

    `vector_store` names a store that Redis may not know. `force` passes over a store that the key cannot see.
    """
    with connect(environment) as redis:
        name = names_for(site)[0] if vector_store and not find_site(redis, site) else known_site(redis, site)
        ledger = Ledger(redis, name)
        with _holding(ledger, environment) as heartbeat:
            if not dry_run:
                ledger.mark_stale()
            for store in [*stores_of(ledger), *filter(None, [vector_store])]:
                yield from _lines(_empty(ledger, heartbeat, store, dry_run, force), store, dry_run)
            for path in vars(Files.of(environment.data_dir, ledger.site)).values():
                if path.exists():
                    yield f"{'Would remove' if dry_run else 'Removed'} {path}"
                    if not dry_run:
                        path.unlink()
            if not dry_run:
                for batch in batches(redis.scan_iter(ledger.keys.everything, count=1000), 500):
                    redis.unlink(*batch)
                redis.srem(keys.SITES, ledger.site)
    yield f"{'Would forget' if dry_run else 'Forgot'} {ledger.site}"


@contextmanager
def _holding(ledger: Ledger, environment: Environment) -> Iterator[Heartbeat]:
    heartbeat = Heartbeat(ledger.redis, ledger.site, environment.private_dir)
    with heartbeat.present():
        if not heartbeat.call("lock"):
            raise Busy(ledger.site)
        yield heartbeat


@contextmanager
def _removing(ledger: Ledger, heartbeat: Heartbeat, id_or_name: str) -> Iterator["Sync"]:
    from sitecrawler.destinations.openai.api import Api
    from sitecrawler.destinations.openai.store import Store, find_store
    from sitecrawler.destinations.openai.sync import Sync

    with closing(Api()) as api:
        if not (store := find_store(api, id_or_name)):
            raise StoreError(f"There is no vector store named {id_or_name!r}.")
        sync = Sync(Store(api, ledger.redis, store), ledger, Journal(ledger, store), heartbeat.check_lead)
        yield sync
    if sync.failures:
        raise StoreError("\n".join(f"{url}: {reason}" for url, reason in sync.failures.items()))


def _expire(ledger: Ledger, heartbeat: Heartbeat, environment: Environment, store: str, files: list[StoreFile]) -> None:
    with _removing(ledger, heartbeat, store) as sync:
        sync.store.check_key([file.id for file in files])
        ledger.mark_stale()
        sync.remove(files)
    entries = ledger.entries()
    left = {file.key for other in stores_of(ledger) for file in Journal(ledger, other).all().values()}
    gone = {file.key for file in files}
    # A page stays while another of its files does.
    pages = set() if WHOLE_SITE in left else (set(entries) if WHOLE_SITE in gone else gone) - left
    ledger.drop(pages)
    entries = {key: entry for key, entry in entries.items() if key not in pages}
    ledger.sweep(entries)
    if Files.of(environment.data_dir, ledger.site).json.exists():
        write_dumps(environment.data_dir, ledger, entries, heartbeat.check_lead)


def _empty(ledger: Ledger, heartbeat: Heartbeat, store: str, dry_run: bool, force: bool) -> list[StoreFile]:
    from sitecrawler.destinations.openai.naming import owner_of
    from sitecrawler.destinations.openai.store import StoreGone
    from sitecrawler.destinations.openai.survey import stray_uploads, survey

    with _removing(ledger, heartbeat, store) as sync:
        try:
            found = survey(sync.store, ledger, sync.journal, dry_run=dry_run)
            files, corrected = found.files, found.corrected
        except StoreGone:
            files, corrected = sync.journal.all(), []
            sync.store.check_key([] if force else list(files))
        if not dry_run:
            sync.journal.put(corrected)
            stray_uploads(sync.store, ledger, sync.journal)
            files = sync.journal.all()
            sync.remove(list(files.values()))
            sync.journal.drop_listing(owner_of(sync.store.id, ledger.site))
    return sorted(files.values(), key=_url)


def _url(file: StoreFile) -> str:
    return file.url


def _lines(files: list[StoreFile], store: str, dry_run: bool) -> list[str]:
    return [f"{'Would remove' if dry_run else 'Removed'} {file.id} from {store}: {file.url}" for file in files]
