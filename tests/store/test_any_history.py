"""A state machine of edits, faults, kills and lost Redis. SEQUENCES sets how many histories are tried."""

import itertools
import json
import os
from collections import Counter
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from sitecrawler import StoreError
from tests.stage.http import Reply
from tests.stage.openai_standin import STORE, error
from tests.stage.quick_runs import ROOT, quick_job, quick_run
from tests.stage.website import prose

paths = st.sampled_from("abcde")
calls = st.integers(1, 14)
FAULTS = ["kill before", "kill after", "lose", "fail once", "outage", "rate limit", "quota", "refuse", "index fails"]


class Killed(BaseException):
    pass


def test_any_history_ends_with_the_store_equal_to_the_site(product, openai, redis, here):
    here()
    openai.indexing_seconds, tally = 0, Counter()

    class History(RuleBasedStateMachine):
        @initialize(synced=st.booleans())
        def begin(self, synced):
            redis.flushall()
            for table in (openai.files, openai.contents, openai.entries[STORE], openai.batches, openai.log):
                table.clear()
            self.foreign = openai.add_foreign_file()
            self.edits = itertools.count()
            self.texts = {path: path for path in "abc"}
            self.down = set()
            self.doomed = set()  # pages that a run has seen gone, and may still remove when it resumes
            if synced:
                self.run()

        @rule(path=paths)
        def add_or_edit(self, path):
            self.texts[path] = f"{path} {next(self.edits)}"

        @rule(path=paths)
        def undo_edits(self, path):
            self.texts[path] = path

        @rule(path=paths)
        def delete(self, path):
            self.texts.pop(path, None)

        @rule(path=paths)
        def break_or_mend(self, path):
            self.down ^= {path}

        @rule()
        def wipe_redis(self):
            redis.flushall()

        @rule(which=st.integers(0, 9), how=st.sampled_from(["detach", "delete", "fails later"]))
        def meddle_in_the_dashboard(self, which, how):
            if ours := sorted(openai.entries[STORE].keys() - {self.foreign}):
                file_id = ours[which % len(ours)]
                if how == "fails later":
                    openai.entries[STORE][file_id]["status"] = "failed"
                else:
                    (openai.entries[STORE] if how == "detach" else openai.files).pop(file_id, None)

        @rule(fault=st.sampled_from(FAULTS), at=calls, edit=paths)
        def edit_and_run_into_a_fault(self, fault, at, edit):
            self.add_or_edit(edit)
            self.run(fault, at)

        @rule(fault=st.sampled_from([None, *FAULTS]), at=calls)
        def run_again(self, fault, at):
            self.run(fault, at)

        def run(self, fault=None, at=0):
            job, numbers = quick_job(redis.url, product.data, force=True), itertools.count(1)

            def kill():
                job.interrupts.error = Killed()
                return Reply(hang_up=True)

            def before(request):
                request.number = number = next(numbers)
                if job.interrupts.error or (number == at and fault == "kill before"):
                    return kill()
                if number >= at and fault in ("outage", "quota"):
                    return error(500, "Down.") if fault == "outage" else error(429, "Spent.", "insufficient_quota")
                status = {"fail once": 500, "rate limit": 429, "refuse": 400}.get(fault)
                return error(status, "No.") if number == at and status else None

            def after(request):
                if request.number == at and fault in ("kill after", "lose"):
                    return kill() if fault == "kill after" else Reply(hang_up=True)
                return None

            openai.before, openai.after, openai.history = before, after, [set(openai.searchable())]
            openai.verdict = lambda text: (
                "failed" if fault == "index fails" and len(text) % 3 == at % 3 else "completed"
            )
            self.doomed |= {ROOT + path for path in "abcde" if path not in {*self.texts, *self.down}}
            summary = None
            with suppress(Killed, StoreError):
                summary = quick_run(job, self.texts | dict.fromkeys(self.down, 503))
            for earlier, later in itertools.pairwise(openai.history):
                assert earlier - later <= self.doomed, "a live page stopped being searchable"
            assert self.foreign in openai.files and self.foreign in openai.entries[STORE]
            if summary and not summary.problems:
                self.doomed &= {ROOT + path for path in "abcde" if path not in self.texts}
            tally["runs"] += 1
            tally["kills"] += isinstance(job.interrupts.error, Killed)
            return summary

        def teardown(self):
            if not hasattr(self, "texts"):
                return
            self.down = set()
            # The same command first finishes a run that was killed, whose pages are as they were then.
            if redis.exists("sitecrawler:site:shop.test:run"):
                self.run()
            assert not self.run().problems
            wanted = {ROOT: "home"} | {ROOT + path: text for path, text in self.texts.items()}
            openai.assert_holds(set(wanted), foreign=1)
            assert all(prose(wanted[url]) in text for url, [text] in openai.searchable().items())
            assert {url for _, url in json.loads((product.data / "shop.test.json").read_bytes())} == set(wanted)
            ours = {entry["attributes"]["url"]: id for id, entry in openai.entries[STORE].items() if id != self.foreign}
            assert {key: redis.get(key) for key in redis.keys("https://*")} == ours
            assert set(redis.zrange("vs_files", 0, -1)) == set(redis.keys("file-*")) == set(ours.values())
            tally["sequences"] += 1

    sequences = int(os.environ.get("SEQUENCES", "20"))
    run_state_machine_as_test(History, settings=settings(max_examples=sequences, stateful_step_count=10))
    print(dict(tally))
    assert tally["sequences"] >= sequences and tally["kills"]
