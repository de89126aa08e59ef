"""What must not grow with a site, or with the number of sites. Commands and objects are counted, never time."""

import pytest

from sitecrawler.api.maintenance import cleanup
from sitecrawler.config.environment import Environment
from sitecrawler.destinations.openai.threads import threads
from sitecrawler.model.records import FetchResult, PageRecord, PageVersion, StoreFile
from sitecrawler.state.codec import pack, unpack
from sitecrawler.state.connection import Client, connect
from sitecrawler.state.journal import Journal
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.sharing import Sharing
from tests.stage.openai_standin import STORE
from tests.stage.quick_runs import quick_job, quick_run


@pytest.fixture
def environment(product, redis, here):
    here()
    return Environment(product.data, redis.url)


@pytest.fixture
def commands(monkeypatch):
    sent, execute = [], Client.execute_command
    monkeypatch.setattr(
        Client, "execute_command", lambda self, *args, **more: sent.append(args) or execute(self, *args, **more)
    )
    return sent


def file_of(name):
    return StoreFile(f"file-{name}", name, f"https://{name}/", "hash", "completed")


def test_a_sync_reads_its_journal_once(environment, commands):
    for pages, writes in [
        ({"a": "a", "b": "b"}, (3, 0)),
        ({"a": "a", "b": "b"}, (0, 0)),
        ({"a": "c", "b": 404}, (1, 2)),
    ]:
        commands.clear()
        summary = quick_run(quick_job(environment.redis_url, environment.data_dir), pages)
        assert (summary.uploaded, summary.deleted) == writes
        assert [name for name, *args in commands if args and str(args[0]).endswith(f"{STORE}:files")] == ["HSCAN"]


def test_a_huge_sites_journal_is_read_again_after_reconciling_and_syncs_the_same(environment, commands, monkeypatch):
    quick_run(quick_job(environment.redis_url, environment.data_dir), {"a": "a", "b": "b"})
    monkeypatch.setattr("sitecrawler.destinations.openai.destination._HUGE_SITE", 2)
    commands.clear()
    summary = quick_run(quick_job(environment.redis_url, environment.data_dir), {"a": "c", "b": 404})
    assert (summary.uploaded, summary.deleted, summary.files) == (1, 2, 2)
    assert [name for name, *args in commands if args and str(args[0]).endswith(f"{STORE}:files")] == ["HSCAN"] * 2


def test_a_version_that_a_304_confirmed_is_in_memory_once():
    old = PageRecord("url", "added", version=PageVersion(sha256="a", fetched_at=1))
    edited = Sharing().result(FetchResult("url", "read", version=PageVersion(sha256="b", fetched_at=2)), old)
    assert (old.version, edited.version.sha256) == (PageVersion(sha256="a", fetched_at=1), "b")
    same = Sharing().result(FetchResult("url", "read", version=PageVersion(sha256="a", fetched_at=3)), old)
    assert same.version is old.version and same.version.fetched_at == 3


def test_a_journal_sees_what_another_worker_wrote(environment):
    with connect(environment) as redis:
        ours, theirs = (Journal(Ledger(redis, "site"), STORE) for _ in range(2))
        assert not ours.all()
        theirs.put([file_of("a"), file_of("b")])
        ours.put([file_of("c")])
        assert ours.all().keys() == {"file-a", "file-b", "file-c"}
        theirs.remove(file_of("a"))
        ours.remove(file_of("b"))
        assert ours.all() == theirs.all() == {"file-c": file_of("c")}


def test_cleanup_is_linear_in_the_number_of_sites(environment, commands):
    def cost(sites):
        with connect(environment) as redis:
            for site in range(sites):
                Journal(Ledger(redis, f"site{site}"), STORE).complete([file_of(f"site{site}")])
                redis.zadd("vs_files", {f"file-site{site}": 1000})
        commands.clear()
        assert len(list(cleanup(environment, 86400, dry_run=True))) == sites
        assert sum(name == "ZRANGEBYSCORE" for name, *_ in commands) == 1
        return sum(map(len, commands))

    assert cost(10) * 3 >= cost(30)


def test_cleanup_spares_a_file_that_is_renewed_while_it_works(environment):
    with connect(environment) as redis:
        for site in "ab":
            Journal(Ledger(redis, site), STORE).complete([file_of(site)])
        redis.zadd("vs_files", {"file-a": 1000, "file-b": 1000})
        removals = cleanup(environment, 86400, dry_run=True)
        next(removals)
        Journal(Ledger(redis, "b"), STORE).complete([file_of("b")])
        assert not list(removals)


def test_a_result_shares_what_is_unchanged_and_keeps_what_is_not():
    def version(title):
        return PageVersion(sha256="a" * 64, title=title, infos=[{"price": "1"}])

    old = unpack(PageRecord, pack(PageRecord("https://a/", "added", version=version("Old"))))
    found = FetchResult("https://a/", "read", version=version("New"))
    result = Sharing().result(unpack(FetchResult, pack(found)), old)
    assert result == found and result.version.sha256 is old.version.sha256
    assert result.version.infos is not old.version.infos


def test_calls_are_queued_a_few_batches_at_a_time():
    numbers = iter(range(2500))
    with threads() as pool:
        answers = pool.map(str, numbers)
        assert next(answers) == "0" and next(numbers) == 1000
        assert list(answers) == [str(number) for number in range(1, 2500) if number != 1000]
