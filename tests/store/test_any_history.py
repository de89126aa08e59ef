"""A state machine of edits, moves, banners, bad nights, new options and logins, API faults, kills and a lost Redis.

One site goes to two stores, with a login and without. tests/stage/histories/promises.py has what must hold after each
run. SEQUENCES sets how many histories are tried, and SEED which.
"""

import os
import ssl
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache

from hypothesis import Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from redis import Redis

from sitecrawler import StoreError
from tests.stage.histories.api_faults import API_FAULTS, Killed, arm
from tests.stage.histories.evidence import Night, look
from tests.stage.histories.promises import Promises
from tests.stage.histories.shop import BODY, BOT_WALLS, CHANGING, LASTING, Shop, page_at
from tests.stage.histories.user import INTERNAL, PUBLIC, Command, User
from tests.stage.quick_runs import ROOT, pass_time, quick_job, quick_run
from tests.stage.website import prose

DAY = 86400
INNER = {*CHANGING, *LASTING, "staff"}
USERS_CHANGES = ["remove", "redacted word", "harmless option", "cookie", "another host's cookie"]
BANNERED = {"all": INNER | {""}, "inner": INNER, "some": set("abcvw"), "two": set("wx"), "none": set()}


def usual(store, force=False, max_pages=None):
    return Command(store, login=store == INTERNAL, force=force, max_pages=max_pages)


pages, calls, stores = st.sampled_from(CHANGING), st.integers(1, 16), st.sampled_from([PUBLIC, INTERNAL])
seldom = st.sampled_from([False, False, False, True])
weeks = st.sampled_from([0, 0, 0, 1, 2])
limits = st.sampled_from([None, None, None, None, 4, 6])
unforced = st.builds(usual, stores, max_pages=limits)
commands = st.builds(usual, stores, seldom, limits)
# What the user happens to change on the same night.
meanwhile = st.sampled_from([None, None, "remove", *USERS_CHANGES])


class History(RuleBasedStateMachine):
    def __init__(self, folder, openai, redis, tally):
        super().__init__()
        self.folder, self.openai, self.redis, self.tally = folder, openai, redis, tally
        self.raw_redis = Redis.from_url(redis.url)
        self.shop = None

    @initialize(
        synced=st.sampled_from([[PUBLIC], [INTERNAL], [PUBLIC, INTERNAL], [INTERNAL, PUBLIC], []]),
        missing=st.sampled_from([404, 403, "soft 404", "home", "to home"]),
        lists_words_in_a_setting=st.booleans(),
        banner=st.sampled_from(["none", "none", "all", "inner"]),
    )
    def begin(self, synced, missing, lists_words_in_a_setting, banner):
        openai = self.openai
        self.redis.flushall()
        (self.folder / "shop.test.json").unlink(missing_ok=True)
        for table in (openai.files, openai.contents, *openai.entries.values(), openai.batches, openai.log):
            table.clear()
        self.foreign = openai.add_foreign_file()
        self.shop, self.user = Shop(missing), User(lists_words_in_a_setting)
        self.promises = Promises(self.shop, self.user, self.tally)
        self.shop.put_up_banner(BANNERED[banner])
        if synced:
            # So that there is some history to lose.
            self.run(Command(None, login=synced[0] == INTERNAL))
            for page in ("", "a", "w", "x"):
                self.shop.edit(page)
        for store in synced:
            self.run(usual(store))

    # The site changes.

    @rule(page=pages, undo=seldom)
    def add_or_edit(self, page, undo):
        self.shop.edit(page, undo)

    @rule(page=pages, still_linked=st.booleans())
    def delete(self, page, still_linked):
        self.shop.delete(page, still_linked)

    @rule(page=st.none() | pages, change=meanwhile, command=unforced)
    def move_one_page_or_all(self, page, change, command):
        for one in [page] if page else sorted(INNER):
            self.shop.move(one)
        self.run(command, change)

    @rule(where=st.sampled_from(sorted(BANNERED)), change=meanwhile, command=commands)
    def put_up_a_banner(self, where, change, command):
        self.shop.put_up_banner(BANNERED[where])
        self.run(command, change)

    # The site has a bad night.

    @rule(
        some=st.sets(pages, min_size=1),
        trouble=st.sampled_from([503, 403, "wall", "wall", "soft 404", *BOT_WALLS]),
        change=meanwhile,
        command=unforced,
        weeks=weeks,
    )
    def bad_night_for_some(self, some, trouble, change, command, weeks):
        self.shop.trouble |= dict.fromkeys(some, trouble)
        self.run(command, change)
        self.run_weekly(command, weeks)

    @rule(excluded=st.sampled_from("ab"), store=stores)
    def exclude_a_page_while_most_are_down(self, excluded, store):
        trouble = self.shop.trouble
        self.shop.trouble = trouble | dict.fromkeys(LASTING, 503)
        self.run(replace(usual(store), excluded=excluded))
        self.shop.trouble = trouble

    @rule(
        trouble=st.sampled_from([503, "wall", "maintenance", "anubis", "cloudflare"]),
        command=unforced,
        redis_is_lost=seldom,
        lasts=seldom,
    )
    def bad_night_for_all(self, trouble, command, redis_is_lost, lasts):
        self.shop.trouble["*"] = trouble
        if redis_is_lost:
            self.wipe_redis()
        self.run(command)
        if not lasts:
            del self.shop.trouble["*"]

    @rule(change=meanwhile, command=unforced, lasts=seldom)
    def bad_deploy(self, change, command, lasts):
        self.shop.is_cut = True
        self.run(command, change)
        self.shop.is_cut = lasts

    @rule(how=st.sampled_from(["401", "wall", "redirect"]), max_pages=limits, weeks=weeks)
    def login_expires(self, how, max_pages, weeks):
        self.shop.expired_login = how
        self.run(usual(INTERNAL, max_pages=max_pages))
        self.run_weekly(usual(INTERNAL), weeks)

    @rule()
    def mend(self):
        self.shop.mend()

    @rule(days=st.sampled_from([1, 3, 8, 8]), command=unforced)
    def days_pass(self, days, command):
        self.pass_days(days)
        self.run(command)

    # The user changes something.

    @rule(change=st.sampled_from(["redacted word", *USERS_CHANGES]), edit=st.none() | pages, command=commands)
    def change_the_command(self, change, edit, command):
        if edit:
            self.shop.edit(edit)
        self.run(command, change)

    @rule(command=unforced)
    def mistype_an_include(self, command):
        self.run(replace(command, has_mistyped_include=True))

    @rule(force=st.booleans(), max_pages=limits)
    def drop_the_login(self, force, max_pages):
        self.run(Command(INTERNAL, login=False, force=force, max_pages=max_pages))

    @rule(page=pages, login=st.booleans())
    def one_off_run_without_a_store(self, page, login):
        self.run(Command(None, login, force=True, excluded=page))

    # Redis and the store fail.

    @rule()
    def wipe_redis(self):
        self.redis.flushall()
        for store, entries in self.openai.entries.items():
            urls = (entry["attributes"].get("url", "") for entry in entries.values())
            self.promises.note_lost_redis(store, {url.removeprefix(ROOT) for url in urls if url})

    @rule(which=st.integers(0, 9), how=st.sampled_from(["detach", "delete", "fails later"]))
    def meddle_in_the_dashboard(self, which, how):
        entries = self.openai.entries[PUBLIC]
        ours = sorted(entries.keys() - {self.foreign})
        if not ours:
            return
        file_id = ours[which % len(ours)]
        if how == "fails later":
            entries[file_id]["status"] = "failed"
        elif how == "detach":
            del entries[file_id]
        else:
            self.openai.files.pop(file_id, None)
        self.promises.stores[PUBLIC].is_in_step = False

    @rule(fault=st.sampled_from(API_FAULTS), at=calls, edit=pages, change=meanwhile, command=unforced)
    def edit_and_run_into_a_fault(self, fault, at, edit, change, command):
        self.shop.edit(edit)
        self.run(command, change, fault, at)

    @rule(fault=st.sampled_from([None, None, *API_FAULTS]), at=calls, command=commands)
    def run_again(self, fault, at, command):
        self.run(command, None, fault, at)

    def teardown(self):
        """Once the site is mended, each store comes to equal it."""
        try:
            if self.shop:
                self.shop.mend()
                for store in (PUBLIC, INTERNAL):
                    self.assert_equals_site(store, self.settle_with_force(store))
                self.assert_nothing_is_stray()
                self.tally["sequences"] += 1
        finally:
            self.raw_redis.close()

    def pass_days(self, days):
        self.promises.day += days
        pass_time(self.redis, days * DAY)

    def run_weekly(self, command, weeks):
        for _ in range(weeks):
            self.pass_days(8)
            self.run(command)

    def has_unfinished_run(self):
        return bool(self.redis.exists("sitecrawler:site:shop.test:run"))

    def run(self, command, change=None, fault=None, at=0):
        if change:
            self.user.change(change)
            self.tally[f"drawn: {change}"] += 1
        openai = self.openai
        night = Night(command, look(self.raw_redis, self.folder, openai, command.store), self.has_unfinished_run())
        job = quick_job(self.redis.url, self.folder, **self.user.arguments(command))

        def answer(path):
            night.requested.add(path)
            return self.shop.answer(path, command.login)

        openai.history = [set(openai.searchable())]
        arm(openai, job, fault, at)
        with suppress(Killed, StoreError):
            night.summary = quick_run(job, {"": answer("")}, missing=answer)
        arm(openai, job, None, 0)
        night.is_synced = night.summary is not None and fault is None
        night.after = look(self.raw_redis, self.folder, openai, command.store)
        note(str(night))
        may_go = set(self.promises.stores[PUBLIC].may_go)
        self.promises.check(night)
        if command.store == PUBLIC:
            self.assert_live_pages_were_searchable(night, may_go)
        assert self.foreign in openai.files and self.foreign in openai.entries[PUBLIC]
        self.tally["runs"] += 1
        self.tally["kills"] += isinstance(job.interrupts.error, Killed)
        return night

    def assert_live_pages_were_searchable(self, night, may_go):
        """At each moment of the sync, and not only at its end."""
        live = (night.before.good_pages & night.after.good_pages) - may_go
        for urls in self.openai.history:
            searchable = {page_at(url.removeprefix(ROOT)) for url in urls}
            assert live <= searchable, "a live page stopped being searchable"

    def settle(self, store):
        """Runs until no doubt is left, and gives the last run."""
        command = usual(store)
        # The same command first finishes a run that was killed, whose pages are as they were then.
        if self.has_unfinished_run():
            self.run(command)
        night = self.run(command)
        if not night.summary.counts["kept"]:
            return night
        self.tally["endings that waited"] += 1
        self.pass_days(15)
        night = self.run(command)
        # An unlinked page may have rested through the first run, so its week begins with this one.
        if night.summary.counts["kept"]:
            self.pass_days(8)
            night = self.run(command)
        # After a lost Redis the user's cut counts as the site's, and deleted pages may share it with the start page.
        is_start_in_doubt = night.summary.site_failed and "" in self.promises.stores[store].unmeasured
        if night.summary.awaits_force or is_start_in_doubt:
            self.tally["endings that needed force"] += 1
            night = self.run(usual(store, force=True))
        return night

    def settle_with_force(self, store):
        """A page that was removed for a wall comes back only when the user says that it is none."""
        night = self.settle(store)
        missing = self.shop.pages(store == INTERNAL).keys() - night.after.good_pages
        if missing & self.promises.cut_unmeasured:
            self.tally["endings with a page taken for a wall"] += 1
            night = self.run(usual(store, force=True))
        return night

    def assert_equals_site(self, store, night):
        assert not night.summary.problems
        expected = {self.shop.path_of(page): name for page, name in self.shop.pages(store == INTERNAL).items()}
        held = {url.removeprefix(ROOT): texts for url, texts in self.openai.searchable(store).items()}
        assert {path: len(texts) for path, texts in held.items()} == dict.fromkeys(expected, 1)
        for path, [text] in held.items():
            assert prose(expected[path]) in text and BODY in text
        assert night.after.dump.keys() == expected.keys()

    def assert_nothing_is_stray(self):
        openai, redis = self.openai, self.redis
        ours = {*openai.entries[PUBLIC], *openai.entries[INTERNAL]} - {self.foreign}
        assert set(redis.zrange("vs_files", 0, -1)) == set(redis.keys("file-*")) == ours
        assert set(openai.files) == ours | {self.foreign}
        assert all(redis.get(redis.get(url)) == url for url in redis.keys("https://*"))


def test_any_history_keeps_the_promises_and_ends_with_stores_equal_to_the_site(
    product, openai, redis, here, monkeypatch
):
    here()
    # Each run makes a client, which would spend a fifth of the time on loading certificates.
    monkeypatch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
    openai.indexing_seconds, tally = 0, Counter()
    openai.stores[INTERNAL], openai.entries[INTERNAL] = {"name": "internal", "metadata": {}}, {}

    @seed(int(os.environ.get("SEED", "0")))
    def new_history():
        return History(product.data, openai, redis, tally)

    sequences = int(os.environ.get("SEQUENCES", "15"))
    # Shrinking a failure would take many minutes, and a history of ten steps can be read as it is.
    quick = settings(max_examples=sequences, stateful_step_count=10, phases=[Phase.generate])
    run_state_machine_as_test(new_history, settings=quick)
    print(dict(sorted(tally.items())))
    assert tally["sequences"] >= sequences and tally["pages guarded"]
