"""What changed, and what a page said."""

import json
import random
import time
import zlib
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sitecrawler
from sitecrawler.extraction import formats
from sitecrawler.items import Document
from sitecrawler.model.history import MAX_EVENTS
from sitecrawler.state.run import Run
from sitecrawler.text.diff import marked, page_diff
from tests.stage.http import Reply
from tests.stage.quick_runs import ROOT, quick_job, quick_run
from tests.stage.website import page

DAY = 86400


def priced(price, extra=""):
    return Reply(page("prices", extra=f"<h2>Plans</h2><p>The Solo plan costs {price} EUR.</p>{extra}"))


@pytest.fixture
def run(product, redis, here, monkeypatch):
    """Each run is a day after the last, and gives its time."""
    here()
    clock = [time.time() // 1]
    for module in ("crawling.finish", "api.pages", "api.history"):
        monkeypatch.setattr(f"sitecrawler.{module}.now", lambda redis: clock[0])

    def one(pages, **options):
        clock[0] += DAY
        quick_run(quick_job(redis.url, product.data, vector_store=None, **options), {"x": "x", "y": "y", **pages})
        return datetime.fromtimestamp(clock[0], UTC)

    return one


def said(at, path="a"):
    found = sitecrawler.document(ROOT + path, at=at)
    return found and found.text.split("costs ")[1].split()[0]


def past_texts(redis):
    raw = type(redis).from_url(redis.url)
    with raw:
        return [zlib.decompress(blob).decode() for blob in raw.hvals("sitecrawler:site:shop.test:past")]


def test_any_series_of_edits_removals_and_bad_nights_reads_back(run):
    rng, stored, nights = random.Random(3), None, []
    for _ in range(16):
        answer = rng.choice([12, 19, 25, 410, 500])
        before, stored = stored, None if answer == 410 else stored if answer == 500 else str(answer)
        at = run({"a": answer if answer > 400 else priced(answer)})
        nights.append((at, stored))
        with pytest.warns(UserWarning, match="not complete") if answer == 500 else nullcontext():
            changes = [one for one in sitecrawler.changes("shop.test") if one.url == f"{ROOT}a"]
        expected = [] if before == stored else ["added" if not before else "changed" if stored else "removed"]
        assert [one.change for one in changes] == expected
        lines = changes[0].diff.splitlines() if changes else []
        assert not changes or all(
            f"{sign}The Solo plan costs {price} EUR." in lines
            for sign, price in (("-", before), ("+", stored))
            if price
        )
    assert [(at, said(at)) for at, _ in nights] == nights and said("2020-01-01") is None
    assert len({stored for _, stored in nights}) == 4


def test_history_is_bounded_by_versions_and_by_age_and_says_where_it_ends(run, redis):
    times = [run({"a": priced(price)}) for price in range(MAX_EVENTS + 3)]
    assert len(past_texts(redis)) == MAX_EVENTS and said(times[2]) == "2"
    with pytest.raises(sitecrawler.NotKept, match="kept only from"):
        said(times[1])
    with pytest.warns(UserWarning, match=f"missing for {ROOT}a"):
        sitecrawler.changes("shop.test", since=times[0])
    run({"a": priced(98)}, history="2d")
    last = run({"a": priced(99)})
    assert len(past_texts(redis)) == 3 and said(times[-1]) == str(MAX_EVENTS + 2)
    with pytest.warns(UserWarning, match="not kept"):
        assert len(sitecrawler.changes("shop.test", since=times[0])) == 3
    run({"a": priced(100)}, history=0)
    assert not past_texts(redis) and [one.diff for one in sitecrawler.changes("shop.test")] == [""]
    with pytest.raises(sitecrawler.NotKept):
        said(last)


def test_what_the_user_takes_out_goes_from_history_and_other_pages_keep_theirs(run, redis, monkeypatch):
    robin, sam = (f'<p class="staff">Call {name}.</p>' for name in ("Robin", "Sam"))
    first = run({"a": priced(1, robin), "b": priced(6), "c": priced(7)})
    run({"a": priced(2, sam), "b": 410, "c": priced(8)}, force=True)
    assert len(past_texts(redis)) == 3
    rules = {"remove": ".staff", "exclude": "/b"}
    run({"a": priced(2, sam), "c": priced(9)}, **rules)
    assert not [text for text in past_texts(redis) if "Robin" in text or "6 EUR" in text] and said(first, "c") == "7"
    assert "Sam" not in repr(sitecrawler.changes("shop.test", since="2020-01-01"))
    with pytest.raises(sitecrawler.NotKept, match="options"):
        said(first)
    monkeypatch.setattr(formats, "versions", lambda kind=None: "next")
    run({"a": priced(2, sam), "c": priced(10)}, **rules)
    [change] = sitecrawler.changes("shop.test")
    assert "10 EUR" in change.diff and "new extractor" in change.detail and said(first, "c") == "7"
    run({"": 403}, **rules)
    with pytest.raises(sitecrawler.SiteError, match="checked no page"):
        sitecrawler.changes("shop.test")


def test_pages_that_a_new_rule_cannot_reach_leave_no_text_or_are_named(run, redis, product):
    pages = {name: priced(name, '<p class="staff">Call Robin.</p>') for name in "abc"}
    run(pages)
    run(pages | {"b": 410, "c": 503}, remove=".staff")
    warnings = json.loads((product.data / "shop.test.report.json").read_text())["warnings"]
    assert not past_texts(redis) and f"1 kept page, read under other options, such as {ROOT}c" in str(warnings)


def test_a_run_that_dies_before_its_commit_leaves_no_event(run, redis, monkeypatch):
    run({"a": priced(1)})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "commit", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        run({"a": priced(2)})
    run({"a": priced(1)}, max_pages=99)
    assert {one.change for one in sitecrawler.changes("shop.test", since="2020-01-01")} == {"added"}
    assert not past_texts(redis)


def test_the_commands_and_that_forget_leaves_nothing_on_the_disk(site, other, product):
    site["/"], site["/telling"], other["/"] = page("home", "/telling"), priced("1,250.50"), page("other")
    product.crawl(site.url)
    site["/telling"] = priced("1,350.50", "<p>\x1b[2J</p>")
    marks = "- The Solo plan costs [-1,250.50-] EUR."
    assert marks in product.crawl(site.url, dry_run=True).output
    product.crawl(site.url)
    shown = product.command("changes", site.url)
    assert marks in shown and "@ Plans" in shown and "\x1b" not in shown
    assert "1,350.50" in product.command("show", f"{site.url}/telling")
    assert "No page was stored" in product.command("show", f"{site.url}/telling", "--at", "1d", expect=1)
    assert "expected a duration" in product.command("changes", site.url, "--since", "30", expect=2)
    assert json.loads(product.command("why", f"{site.url}/telling", "--json"))["found_on"] == [f"{site.url}/"]
    product.crawl(other.url)
    product.command("search", "plan")
    (own := product.data / "apps" / sitecrawler.site_name(site.url)).mkdir(parents=True)
    (own / "answers.json").write_text("telling")
    product.command("forget", site.url)
    traces = b"telling", site.url.rpartition(":")[2].encode().join((b"127.0.0.1_", b""))
    assert not [
        file for file in product.data.rglob("*") if file.is_file() and any(map(file.read_bytes().__contains__, traces))
    ]
    assert "# other" in product.command("show", other.url)


PAGE = Document(ROOT, "page", "", "Title", None, None, None, None, 0, None, None, [])
TEXTS = st.lists(
    st.sampled_from(["a", "b c", "-- before", "@@ x @@", "# H", " ", "\n", "\n\n", "休館", "+"]), max_size=25
).map("".join)


@given(TEXTS, TEXTS)
def test_a_diff_turns_the_old_lines_into_the_new_and_its_marks_lose_nothing(old, new):
    diff = page_diff(replace(PAGE, text=old), replace(PAGE, text=new))
    lines, result, at = [line for line in old.split("\n") if line.strip()], [], 0
    for line in diff.split("\n")[2:-1]:
        if line.startswith("@@"):
            start, count = map(int, line.split()[1][1:].split(","))
            result, at = result + lines[at : start - bool(count)], start - bool(count)
        else:
            result, at = result + [line[1:]] * (line[0] != "-"), at + (line[0] != "+")
    assert result + lines[at:] == [line for line in new.split("\n") if line.strip()]
    shown = [sign + "".join(text for text, _ in spans) for sign, spans in marked(diff) if sign != "@"]
    for sign in "-+ ":
        assert [one for one in shown if one[0] == sign] == [one for one in diff.split("\n")[2:-1] if one[0] == sign]


def test_a_table_shows_its_head_and_each_row_beside_its_old_form():
    def table(more):
        return "\n".join(
            ["# Fares", "| Stop | Day |", "| --- | --- |", *(f"| s{n} | {n + more * (n > 5)}.50 |" for n in range(400))]
        )

    lines = list(marked(page_diff(replace(PAGE, text=table(0)), replace(PAGE, text=table(1)))))
    assert lines[0] == ("@", [("Fares | Stop | Day |", False)])
    assert lines[2:4] == [
        (sign, [("| s6 | ", False), (price, True), (" |", False)]) for sign, price in (("-", "6.50"), ("+", "7.50"))
    ]
