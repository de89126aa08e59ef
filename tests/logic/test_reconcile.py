"""Which pages a run keeps and removes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, Reason, too_large
from sitecrawler.model.records import MissingAnswer
from sitecrawler.reconcile.rechecks import rechecks
from tests.stage.nights import (
    DAY,
    HOME,
    KNOWN,
    ROOT,
    SCOPE,
    SITE,
    SOFT_404,
    failed,
    moved,
    outcomes,
    read,
    run,
    status,
)
from tests.stage.website import prose


@pytest.mark.parametrize(
    "result, tonight, in_a_week",
    [
        (status(404), "removed", "failed"),
        (failed(Code.ROBOTS_TXT, "disallowed"), "removed", "skipped"),
        (moved("b"), "removed", "redirected"),
        (read(prose("a"), noindex=True), "removed", "skipped"),
        (read(prose("b")), "removed", "duplicate"),
        (read("", scraped=True, parser="mine", links="b"), "removed", "empty"),
        (read(prose("new")), "changed", "unchanged"),
        (read("This offer has ended."), "changed", "unchanged"),
        (read(prose("a"), title="A new title"), "changed", "unchanged"),
        *((doubt, "kept", "removed") for doubt in (status(401), status(403), SOFT_404, read(""), moved("a"))),
        (moved("b", "temporary"), "kept", "removed"),
        (moved("https://elsewhere.test/"), "kept", "removed"),
        (failed(Code.UNREADABLE, "unreadable"), "kept", "removed"),
        (read("Please log in."), "kept", "removed"),
        (read("システムメンテナンス中です"), "kept", "removed"),
        *((silence, "kept", "kept") for silence in (status(500), status(429), failed(Code.TIMEOUT))),
        ({"verdict": "skipped", "reason": too_large(1)}, "kept", "kept"),
        (read("", no_text=Reason(Code.NEEDS_JAVASCRIPT, "needs scripts")), "kept", "kept"),
    ],
)
def test_what_is_believed_at_once_after_a_week_and_never(result, tonight, in_a_week):
    first = run(KNOWN, SITE | {"a": result})
    assert outcomes(first) == dict.fromkeys(SITE, "unchanged") | {"a": tonight}
    assert (first.records["a.test/a"].version == KNOWN["a.test/a"].version) == (tonight == "kept")
    assert bool(first.unseen or first.limits) == (tonight == "kept")
    sixth = run(first.records, SITE | {"a": result}, at=1 + 6 * DAY)
    assert (outcomes(sixth)["a"] == "kept") == (tonight == "kept")
    assert outcomes(run(sixth.records, SITE | {"a": result}, at=1 + 7 * DAY))["a"] == in_a_week
    assert outcomes(run(KNOWN, SITE | {"a": result}, force=True))["a"] == (in_a_week if tonight == "kept" else tonight)


@pytest.mark.parametrize("between, outcome", [(SITE["a"], "kept"), (status(500), "removed")])
def test_a_good_night_ends_a_doubt_and_a_silent_one_does_not(between, outcome):
    known = KNOWN
    for day, result in ((0, status(403)), (3, between), (8, status(403))):
        known = run(known, SITE | {"a": result}, at=1 + day * DAY).records
    assert known["a.test/a"].outcome == outcome


def test_the_users_globs_remove_and_a_narrower_scope_does_not():
    rest = {name: result for name, result in SITE.items() if name != "a"}
    assert outcomes(run(KNOWN, rest, scope=Scope(ROOT, ROOT, exclude=("/a",))))["a"] == "removed"
    assert set(outcomes(run(KNOWN, {}, links=SITE, depth_limit=0)).values()) == {"kept"}


@pytest.mark.parametrize(
    "text, pages",
    [
        ("Palaamme pian.", "ab"),
        ("Estetty 12:0{n}:59, tunnus 7f3{n}e1-4523-beef. {name} ei aukea: https://a.test/{name}?x={n}", "ab"),
        (prose("a long apology") + " /{name}", "abc"),
    ],
)
def test_a_text_that_pages_come_to_share_is_in_doubt_in_any_language(text, pages):
    def showing(names):
        return {
            name: read(text.format(n=n, name=f"Page {name}".replace(" ", "-")), f"Page-{name}")
            for n, name in enumerate(names)
        }

    assert "kept" not in outcomes(run(KNOWN, SITE | showing(pages[1:]))).values()
    first = run(KNOWN, SITE | showing(pages + "z"))
    assert outcomes(first) == dict.fromkeys(SITE, "unchanged") | dict.fromkeys(pages, "kept") | {"z": "failed"}
    assert outcomes(run(first.records, SITE | showing("a")))["a"] == "kept", "it stays in doubt on one page alone"


def test_noindex_does_not_hide_a_maintenance_page_and_one_template_is_none():
    hidden = run(KNOWN, SITE | dict.fromkeys("abc", read("Palaamme pian", noindex=True)))
    assert set(outcomes(hidden).values()) == {"kept", "unchanged"}
    priced = {name: read(f"Plan {name}: {100 * n} EUR") for n, name in enumerate("abc", 1)}
    assert set(outcomes(run(KNOWN, SITE | priced)).values()) == {"changed", "unchanged"}


@pytest.mark.parametrize(
    "redirect, there, outcomes_of_both",
    [
        (moved("z"), status(500), ["kept", "failed"]),
        (moved("z", "temporary"), status(404), ["kept", "failed"]),
        (moved("z", "temporary"), read(prose("a")), ["removed", "added"]),
        (moved("z", "temporary"), read("Down for maintenance"), ["kept", "failed"]),
    ],
)
def test_where_a_redirect_ends_matters(redirect, there, outcomes_of_both):
    found = outcomes(run(KNOWN, SITE | {"a": redirect, "z": there}, links=SITE))
    assert [found["a"], found["z"]] == outcomes_of_both


@pytest.mark.parametrize(
    "missing, answer",
    [
        (MissingAnswer(403), status(403)),
        (MissingAnswer(302, "a.test/"), moved("", "temporary")),
        (MissingAnswer(200, is_start_page=True), HOME),
        (MissingAnswer(200), SOFT_404),
    ],
)
def test_a_page_that_answers_as_a_missing_one_goes_at_once_only_if_it_has_lost_its_links(missing, answer):
    def outcome(links, known=KNOWN, **pages):
        return outcomes(run(known, SITE | {"a": answer} | pages, links, missing=missing))["a"]

    rest, via_b = SITE.keys() - {"a"}, run({}, SITE | {"b": read(prose("b"), links="a")}).records
    assert (outcome(SITE), outcome(rest)) == ("kept", "removed")
    assert outcome(rest, via_b, b=read("Please log in.")) == "kept", "a page in doubt still has its links"


def test_a_403_is_no_sign_where_missing_pages_answer_404():
    assert outcomes(run(KNOWN, SITE | {"a": status(403)}, "bcdefghi", missing=MissingAnswer(404)))["a"] == "kept"


def test_an_edit_to_a_start_page_that_missing_pages_copy_is_believed():
    edited = read(prose("new home"))
    reconciled = run(KNOWN, SITE | dict.fromkeys(["", *"abc"], edited), missing=MissingAnswer(200, is_start_page=True))
    assert reconciled.records["a.test/"].outcome == "changed" and outcomes(reconciled)["a"] == "kept"


def test_a_block_page_at_the_start_fails_the_run():
    reconciled = run(KNOWN, SITE | dict.fromkeys(["", "a"], read("Palaamme pian")) | {"c": status(404)})
    assert reconciled.failure.code is Code.BLOCK_PAGE
    assert {key: one.version for key, one in reconciled.records.items()} == {k: e.version for k, e in KNOWN.items()}


@pytest.mark.parametrize(
    "gone, cut, more, held", [(2, 1, {}, False), (2, 2, {}, True), (0, 4, {}, True), (4, 0, {"force": True}, False)]
)
def test_mass_damage_waits_for_force(gone, cut, more, held):
    damage = dict.fromkeys("abcd"[:gone], status(404)) | {name: read(f"Only {name}.") for name in "efgh"[:cut]}
    reconciled = run(KNOWN, SITE | damage | {"i": read(prose("edited"))}, **more)
    assert reconciled.is_held_back == held and reconciled.damaged == gone + cut
    assert {outcomes(reconciled)[name] == "kept" for name in damage} == {held} and outcomes(reconciled)[
        "i"
    ] == "changed"


def test_cuts_by_new_options_do_not_count():
    cut = {name: read(f"Only {name}.", served=prose(name), how={"recipe": "other"}) for name in SITE}
    assert not run(KNOWN, cut).is_held_back


@pytest.mark.parametrize("count, alarm", [(5, False), (6, True)])
def test_a_run_in_which_most_pages_fail_raises_the_alarm(count, alarm):
    assert run(KNOWN, SITE | dict.fromkeys(list(SITE)[:count], status(503))).mostly_failed == alarm


def test_among_equal_texts_the_linked_wins_then_the_stored_then_the_canonical_then_the_shortest():
    def winner(known, links=None, **pages):
        return [
            path for path, outcome in outcomes(run(known, pages, links)).items() if outcome in ("added", "unchanged")
        ]

    plain, pointing = read("same"), read("same", canonical="a.test/middle")
    longest = run({}, {"longest": plain}).records
    assert winner({}, s=plain, middle=plain, longest=plain) == ["s"]
    assert winner({}, s=pointing, middle=plain, longest=plain) == ["middle"]
    assert winner(longest, s=pointing, middle=plain, longest=plain) == ["longest"]
    assert winner(longest, ["middle"], middle=plain, longest=plain) == ["middle"]
    assert winner({}, s=read("own text", canonical="a.test/middle"), middle=plain) == ["middle", "s"]


@pytest.mark.parametrize(
    "old, new, outcome", [("p.pdf?v=1", "p.pdf?v=2", "removed"), ("p.pdf?id=1", "p.pdf?id=2", "unchanged")]
)
def test_an_old_edition_of_a_file_goes_though_it_still_answers(old, new, outcome):
    editions = {old: read("First", kind="pdf"), new: read("Second", kind="pdf")}
    assert outcomes(run(run({}, {old: editions[old]}).records, editions, [new]))[old] == outcome


def test_a_page_that_lost_its_links_is_checked_at_widening_intervals():
    known, checked = run({}, {"a": SITE["a"]}).records, []
    for day in range(1, 40):
        due = rechecks(known, {"a.test/"}, SCOPE, None, day * DAY)
        checked += [day] * len(due)
        known = run(known, {"a": SITE["a"]} if due else {}, links=[], at=day * DAY).records
        assert known["a.test/a"].stored
    assert checked == [1, 2, 4, 8, 15, 29]


results = st.sampled_from(
    [read("one"), read(prose("two")), read(""), status(404), status(403), moved("x", "temporary")]
)


@given(st.dictionaries(st.sampled_from(list("abcdxyz")), results), st.randoms())
def test_the_order_of_answers_changes_nothing_and_no_text_is_stored_twice(pages, random):
    shuffled = dict(random.sample(list(pages.items()), len(pages)))
    records = run(KNOWN, pages).records
    assert run(KNOWN, shuffled).records == records
    texts = [record.version.sha256 for record in records.values() if record.stored]
    assert len(texts) == len(set(texts))
