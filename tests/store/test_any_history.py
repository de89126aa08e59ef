"""A state machine of edits, bad nights, API faults, kills, a lost Redis and the passing of days.

One site goes to two stores, with a login and without. SEQUENCES sets how many histories are tried, and SEED which.
"""

import itertools
import json
import os
from collections import Counter
from contextlib import suppress

from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from sitecrawler import StoreError
from tests.stage.http import Reply
from tests.stage.openai_standin import STORE, error
from tests.stage.quick_runs import ROOT, pass_time, quick_job, quick_run
from tests.stage.website import notice, page, prose, redirect

DAY = 86400
PUBLIC, INTERNAL = STORE, "vs_internal"
LASTING = "vwxyz"  # pages that only a fault of the whole site touches
API_FAULTS = [
    "kill before",
    "kill after",
    "lose",
    "fail once",
    "outage",
    "rate limit",
    "quota",
    "refuse",
    "index fails",
]
paths, calls, stores = st.sampled_from("abcde"), st.integers(1, 16), st.sampled_from([PUBLIC, INTERNAL])
seldom = st.sampled_from([False, False, False, True])


class Killed(BaseException):
    pass


class Site:
    """`trouble` has what is wrong with each page, and under "*" with all of them."""

    def __init__(self, missing):
        self.texts = {path: path for path in "abc" + LASTING}
        self.trouble, self.dead_links, self.missing_style, self.ids = {}, set(), missing, itertools.count(10**6)

    def pages(self, login):
        """Each path's name for `prose`."""
        return {"": "home"} | self.texts | ({"staff": "pay", "v": "v for members"} if login else {})

    def answer(self, path, login):
        login = login and self.trouble.get("login") != "expired"
        pages, trouble = self.pages(login), self.trouble.get("*") or self.trouble.get(path)
        if trouble == "wall":
            return notice("Sign in", f"Sign in to go on to /{path}.")
        if trouble == "maintenance":
            return notice("Hetkinen", f"Palaamme pian. Tunnus {next(self.ids)}")
        if trouble in (503, 403):
            return Reply(status=trouble)
        if path == "staff" and not login:
            return Reply(status=401)
        if trouble == "soft 404" or (path not in pages and self.missing_style == "soft 404"):
            return notice("Not found", f"There is no /{path} here.")
        if path == "" or (path not in pages and self.missing_style == "home"):
            return Reply(page("home", *sorted(pages.keys() - {""} | self.dead_links)))
        if path in pages:
            return Reply(page(pages[path]))
        return redirect("/", 302) if self.missing_style == "to home" else Reply(status=self.missing_style)

    def is_well(self, path, login):
        is_shut = self.trouble.get("login") and path in ("staff", "v")
        return path in self.pages(login) and not (self.trouble.get("*") or self.trouble.get(path) or is_shut)

    def is_gone(self, path):
        """At once, and not only after a week."""
        is_deleted = path in "abcde" and path and path not in self.texts
        return bool(is_deleted and (self.missing_style == 404 or path not in self.dead_links))


def test_any_history_ends_with_each_store_equal_to_its_site(product, openai, redis, here):
    here()
    openai.indexing_seconds, tally = 0, Counter()
    openai.stores[INTERNAL], openai.entries[INTERNAL] = {"name": "internal", "metadata": {}}, {}

    def good_pages(store):
        held = openai.searchable(store).items()
        return {url.removeprefix(ROOT) for url, texts in held if any(len(text) > 300 for text in texts)}

    class History(RuleBasedStateMachine):
        @initialize(synced=st.sets(stores), missing=st.sampled_from([404, 403, "soft 404", "home", "to home"]))
        def begin(self, synced, missing):
            redis.flushall()
            for table in (openai.files, openai.contents, *openai.entries.values(), openai.batches, openai.log):
                table.clear()
            self.foreign, self.site, self.edits, self.day = (
                openai.add_foreign_file(),
                Site(missing),
                itertools.count(),
                0,
            )
            self.read = {store: set() for store in openai.stores}  # the texts that its runs were given
            self.bad_since = {store: {} for store in openai.stores}
            self.may_go = {store: set() for store in openai.stores}  # until a whole run finds the page well again
            for store in sorted(synced):
                self.run(store)

        @rule(path=paths, undo=seldom)
        def add_or_edit(self, path, undo=False):
            self.site.texts[path] = path if undo else f"{path} {next(self.edits)}"

        @rule(path=paths, still_linked=st.booleans())
        def delete(self, path, still_linked):
            self.site.texts.pop(path, None)
            self.site.dead_links = self.site.dead_links - {path} | ({path} if still_linked else set())

        @rule(some=st.sets(paths, min_size=1), trouble=st.sampled_from([503, 403, "wall", "soft 404"]), store=stores)
        def bad_night_for_some(self, some, trouble, store):
            self.site.trouble |= dict.fromkeys(some, trouble)
            self.run(store)

        @rule(trouble=st.sampled_from([503, "wall", "maintenance"]), store=stores, redis_is_lost=seldom)
        def bad_night_for_all(self, trouble, store, redis_is_lost):
            self.site.trouble["*"] = trouble
            if redis_is_lost:
                redis.flushall()
            self.run(store)

        @rule()
        def login_expires(self):
            self.site.trouble["login"] = "expired"

        @rule()
        def mend(self):
            self.site.trouble.clear()

        @rule(days=st.sampled_from([1, 3, 8]), store=stores)
        def days_pass(self, days, store):
            self.day += days
            pass_time(redis, days * DAY)
            self.run(store)

        @rule()
        def wipe_redis(self):
            redis.flushall()

        @rule(path=paths, login=st.booleans())
        def one_off_run_without_a_store(self, path, login):
            job = quick_job(redis.url, product.data, vector_store=None, login=login, exclude=f"/{path}", force=True)
            self.crawl(job, login)

        @rule(which=st.integers(0, 9), how=st.sampled_from(["detach", "delete", "fails later"]))
        def meddle_in_the_dashboard(self, which, how):
            if ours := sorted(openai.entries[PUBLIC].keys() - {self.foreign}):
                file_id = ours[which % len(ours)]
                if how == "fails later":
                    openai.entries[PUBLIC][file_id]["status"] = "failed"
                else:
                    (openai.entries[PUBLIC] if how == "detach" else openai.files).pop(file_id, None)

        @rule(fault=st.sampled_from(API_FAULTS), at=calls, edit=paths, store=stores)
        def edit_and_run_into_a_fault(self, fault, at, edit, store):
            self.add_or_edit(edit)
            self.run(store, fault, at)

        @rule(fault=st.sampled_from([None, None, *API_FAULTS]), at=calls, store=stores, force=seldom)
        def run_again(self, fault, at, store, force):
            self.run(store, fault, at, force)

        def crawl(self, job, login):
            answer = self.site.answer
            return quick_run(job, {"": answer("", login)}, missing=lambda path: answer(path, login))

        def run(self, store, fault=None, at=0, force=False):
            site, login, good = self.site, store == INTERNAL, good_pages(store)
            job = quick_job(redis.url, product.data, vector_store=store, login=login, force=force, sync_timeout=0.02)
            self.arm(job, fault, at)
            self.read[store] |= {prose(name) for name in site.pages(login).values()}
            self.read[store] |= {prose("v")} if site.trouble.get("login") else set()
            # A dead page that an outage kept out of the store is still in the ledger, and its week begins all the same.
            paths = good | site.pages(login).keys() | site.dead_links
            for path in [one for one in paths if not site.is_well(one, login)]:
                is_down = (site.trouble.get("*") or site.trouble.get(path)) == 503
                since = self.day if is_down else self.bad_since[store].setdefault(path, self.day)
                # One page alone that turns into a notice in an unknown language is an edit.
                if not is_down and (force or self.day - since >= 7 or site.is_gone(path) or len(good) < 2):
                    self.may_go[store].add(path)
                    tally["doubts that may end"] += path in good and self.day - since >= 7
                else:
                    tally["pages guarded"] += path in good
            summary, was_resumed = None, redis.exists("sitecrawler:site:shop.test:run")
            with suppress(Killed, StoreError):
                summary = self.crawl(job, login)
            self.arm(job, None, 0)
            lost = good - good_pages(store)
            assert lost <= self.may_go[store], "a good text was replaced or removed too soon"
            if store == PUBLIC:
                for earlier, later in itertools.pairwise(self.history):
                    gone = {url.removeprefix(ROOT) for url in earlier - later} & good
                    assert gone <= self.may_go[store], "a live page stopped being searchable"
            for text in itertools.chain(*openai.searchable(store).values()):
                assert len(text) <= 300 or any(one in text for one in self.read[store]), "a text leaked into a store"
            assert self.foreign in openai.files and self.foreign in openai.entries[PUBLIC]
            if summary and not summary.problems and not was_resumed:
                well = {path for path in site.pages(login) if site.is_well(path, login)}
                self.may_go[store] -= well
                self.bad_since[store] = {path: day for path, day in self.bad_since[store].items() if path not in well}
            tally["runs"] += 1
            tally["kills"] += isinstance(job.interrupts.error, Killed)
            return summary

        def arm(self, job, fault, at):
            numbers = itertools.count(1)

            def kill():
                job.interrupts.error = Killed()
                return Reply(hang_up=True)

            def before(request):
                request.number = number = next(numbers)
                if fault and (job.interrupts.error or (number == at and fault == "kill before")):
                    return kill()
                if number >= at and fault in ("outage", "quota"):
                    return error(500, "Down.") if fault == "outage" else error(429, "Spent.", "insufficient_quota")
                status = {"fail once": 500, "rate limit": 429, "refuse": 400}.get(fault)
                return error(status, "No.") if number == at and status else None

            def after(request):
                if request.number == at and fault in ("kill after", "lose"):
                    return kill() if fault == "kill after" else Reply(hang_up=True)
                return None

            self.history, openai.history = openai.history, [set(openai.searchable())]
            openai.before, openai.after = before, after
            openai.verdict = lambda text: (
                "failed" if fault == "index fails" and len(text) % 3 == at % 3 else "completed"
            )

        def teardown(self):
            if not hasattr(self, "site"):
                return
            self.site.trouble.clear()
            for store in (PUBLIC, INTERNAL):
                # The same command first finishes a run that was killed, whose pages are as they were then.
                if redis.exists("sitecrawler:site:shop.test:run"):
                    self.run(store)
                pages = self.site.pages(store == INTERNAL)
                self.run(store)
                if good_pages(store) - pages.keys():
                    tally["dead pages that waited a week"] += len(good_pages(store) - pages.keys())
                self.day += 15
                pass_time(redis, 15 * DAY)
                # An unlinked page may have rested through the first run, so its week begins with this one.
                if (summary := self.run(store)).counts["kept"]:
                    self.day += 8
                    pass_time(redis, 8 * DAY)
                    summary = self.run(store)
                if summary.awaits_force:
                    tally["endings that needed force"] += 1
                    summary = self.run(store, force=True)
                assert not summary.problems
                held = {url.removeprefix(ROOT): texts for url, texts in openai.searchable(store).items()}
                assert {path: len(texts) for path, texts in held.items()} == dict.fromkeys(pages, 1)
                assert all(prose(pages[path]) in text for path, [text] in held.items())
                dumped = json.loads((product.data / "shop.test.json").read_bytes())
                assert {url.removeprefix(ROOT) for _, url in dumped} == set(pages)
            ours = {*openai.entries[PUBLIC], *openai.entries[INTERNAL]} - {self.foreign}
            assert set(redis.zrange("vs_files", 0, -1)) == set(redis.keys("file-*")) == ours
            assert set(openai.files) == ours | {self.foreign}
            assert all(redis.get(redis.get(url)) == url for url in redis.keys("https://*"))
            tally["sequences"] += 1

    sequences = int(os.environ.get("SEQUENCES", "15"))
    # Shrinking a failure would take many minutes, and a history of ten steps can be read as it is.
    quick = settings(max_examples=sequences, stateful_step_count=10, phases=[Phase.generate])
    run_state_machine_as_test(seed(int(os.environ.get("SEED", "0")))(History), settings=quick)
    print(dict(tally))
    assert tally["sequences"] >= sequences and tally["pages guarded"]
