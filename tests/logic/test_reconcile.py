"""Which pages a run keeps and removes."""

import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.discovery.fingerprints import fingerprint
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, Reason, too_large
from sitecrawler.model.records import FetchResult, PageVersion
from sitecrawler.reconcile.graph import walk
from sitecrawler.reconcile.outcomes import RunData, reconcile
from sitecrawler.reconcile.rechecks import rechecks

ROOT = "https://a.test/"
SCOPE = Scope(ROOT, ROOT)
DAY = 86400


def read(text, **more):
    sha256 = hashlib.sha256(text.encode()).hexdigest() if text else ""
    more["no_text"] = None if text else Reason(Code.NO_TEXT, "no text")
    return {"verdict": "read", "version": PageVersion(sha256=sha256, fingerprint=fingerprint(text), **more)}


def run(known, pages, links=None, scope=SCOPE, at=1, **more):
    """`pages` has each path's result. The start page links to `links`, by default to all."""
    results = {
        f"a.test/{path}": FetchResult(ROOT + path, at=at, **{"reason": Reason(Code.UNKNOWN, "as given"), **fields})
        for path, fields in {"": read("home"), **pages}.items()
    }
    results["a.test/"].links = "all"
    graph = walk(
        results,
        scope,
        lambda ids: [[ROOT + path for path in sorted(pages if links is None else links)] for _ in ids],
        known,
    )
    return reconcile(RunData(known, results, graph.met, {}, scope, now=at, **more))


def outcomes(reconciled):
    return {
        key.removeprefix("a.test/"): record.outcome for key, record in reconciled.records.items() if key != "a.test/"
    }


SITE = {name: read(f"text of {name}") for name in "abcdefghi"}
KNOWN = run({}, SITE).records


@pytest.mark.parametrize(
    "result, outcome",
    [
        ({"verdict": "gone"}, "removed"),
        ({"verdict": "disallowed"}, "removed"),
        ({"verdict": "permanent_redirect", "target": ROOT + "b"}, "removed"),
        (read("text of a", noindex=True), "removed"),
        (read("text of b"), "removed"),
        ({"verdict": "permanent_redirect", "target": ROOT + "a"}, "kept"),
        ({"verdict": "temporary_redirect", "target": ROOT + "b"}, "kept"),
        ({"verdict": "failed"}, "kept"),
        (read("", scraped=True, parser="mine", links="all"), "removed"),
        ({"verdict": "unreadable"}, "kept"),
        ({"verdict": "skipped", "reason": too_large(1)}, "kept"),
        (read(""), "kept"),
        (read("new text"), "changed"),
    ],
)
def test_only_evidence_removes(result, outcome):
    reconciled = run(KNOWN, SITE | {"a": result})
    assert outcomes(reconciled) == dict.fromkeys(SITE, "unchanged") | {"a": outcome}
    assert (reconciled.records["a.test/a"].version == KNOWN["a.test/a"].version) == (outcome == "kept")
    assert bool(reconciled.in_doubt) == (outcome == "kept")


def test_the_users_globs_remove_and_a_narrower_scope_does_not():
    rest = {name: result for name, result in SITE.items() if name != "a"}
    assert outcomes(run(KNOWN, rest, scope=Scope(ROOT, ROOT, exclude=("/a",))))["a"] == "removed"
    assert set(outcomes(run(KNOWN, {}, links=SITE, depth_limit=0)).values()) == {"kept"}


@pytest.mark.parametrize("text", ["Back soon", "Blocked at 12:0{}, request 7f3{}e1"])
def test_a_block_page_keeps_the_last_good_texts(text):
    reconciled = run(KNOWN, SITE | {name: read(text.format(n, n)) for n, name in enumerate("abcz")})
    assert [outcomes(reconciled)[name] for name in "abczd"] == ["kept", "kept", "kept", "failed", "unchanged"]
    assert not reconciled.failure


def test_noindex_does_not_hide_a_maintenance_page_and_one_template_is_none():
    assert set(outcomes(run(KNOWN, SITE | dict.fromkeys("abc", read("Back soon", noindex=True)))).values()) == {
        "kept",
        "unchanged",
    }
    priced = {name: read(f"Plan {n}: {100 * n} EUR") for n, name in enumerate("abc", 1)}
    assert set(outcomes(run(KNOWN, SITE | priced)).values()) == {"changed", "unchanged"}


@pytest.mark.parametrize(
    "verdict, target, there, outcome",
    [
        ("permanent_redirect", "z", {"verdict": "failed"}, "kept"),
        ("temporary_redirect", "z", {"verdict": "gone"}, "kept"),
        ("temporary_redirect", "404.html", {"verdict": "gone"}, "removed"),
        ("temporary_redirect", "z", read("text of a"), "removed"),
    ],
)
def test_where_a_redirect_ends_matters(verdict, target, there, outcome):
    assert (
        outcomes(run(KNOWN, SITE | {"a": {"verdict": verdict, "target": ROOT + target}, target: there}))["a"] == outcome
    )


def test_a_block_page_at_the_start_fails_the_run():
    reconciled = run(KNOWN, SITE | dict.fromkeys(["", "a", "b"], read("Back soon")) | {"c": {"verdict": "gone"}})
    assert reconciled.failure.code is Code.BLOCK_PAGE
    assert {key: record.version for key, record in reconciled.records.items()} == {
        k: e.version for k, e in KNOWN.items()
    }


@pytest.mark.parametrize("gone, force, removed", [(3, False, 3), (4, False, 0), (4, True, 4)])
def test_the_cap_on_removals(gone, force, removed):
    reconciled = run(KNOWN, SITE | {name: {"verdict": "gone"} for name in list(SITE)[:gone]}, force=force)
    assert list(outcomes(reconciled).values()).count("removed") == removed
    assert reconciled.held_back == gone - removed


def test_among_equal_texts_the_stored_wins_then_the_canonical_then_the_shortest():
    def winner(known, **pages):
        return [path for path, outcome in outcomes(run(known, pages)).items() if outcome != "duplicate"]

    plain, pointing = read("same"), read("same", canonical="a.test/middle")
    assert winner({}, s=plain, middle=plain, longest=plain) == ["s"]
    assert winner({}, s=pointing, middle=plain, longest=plain) == ["middle"]
    assert winner(run({}, {"longest": plain}).records, s=pointing, middle=plain, longest=plain) == ["longest"]
    assert winner({}, s=read("own text", canonical="a.test/middle"), middle=plain) == ["middle", "s"]


def test_a_page_that_lost_its_links_is_checked_at_widening_intervals():
    known, checked = run({}, {"a": SITE["a"]}).records, []
    for day in range(1, 40):
        due = rechecks(known, {"a.test/"}, SCOPE, None, day * DAY)
        checked += [day] * len(due)
        known = run(known, {"a": SITE["a"]} if due else {}, links=[], at=day * DAY).records
        assert known["a.test/a"].stored
    assert checked == [1, 2, 4, 8, 15, 29]


results = st.sampled_from([read("one"), read("two"), read(""), {"verdict": "gone"}, {"verdict": "failed"}])


@given(st.dictionaries(st.sampled_from(list("abcdxyz")), results), st.randoms())
def test_the_order_of_answers_changes_nothing_and_no_text_is_stored_twice(pages, random):
    shuffled = dict(random.sample(list(pages.items()), len(pages)))
    records = run(KNOWN, pages).records
    assert run(KNOWN, shuffled).records == records
    texts = [record.version.sha256 for record in records.values() if record.stored]
    assert len(texts) == len(set(texts))
