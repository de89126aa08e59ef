import hashlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitecrawler.destinations.openai import naming
from sitecrawler.destinations.openai.plan import Goal, plan
from sitecrawler.model.records import StoreFile
from sitecrawler.state.journal import WHOLE_SITE

keys, sent_hashes = st.sampled_from("abc"), st.sampled_from("12")
states = st.sampled_from(["uploaded", "attached", "completed", "failed", "doomed"])
journals = st.lists(st.tuples(keys, sent_hashes, states), max_size=8).map(
    lambda rows: [StoreFile(f"file-{n}", key, key, sent_hash, state) for n, (key, sent_hash, state) in enumerate(rows)]
)


def file(key, state="completed"):
    return StoreFile(f"file-{key}", key, key, "1", state)


@settings(max_examples=500)
@given(st.dictionaries(keys, sent_hashes), st.sets(keys), journals)
def test_no_stored_page_loses_its_last_searchable_file(wanted, textless, files):
    steps = plan(Goal(wanted, {*wanted, *textless}), files)
    for gone in steps.remove:
        if gone.state not in ("uploaded", "failed") and gone.key in {*wanted, *textless}:
            assert any(kept.key == gone.key and kept.sent_hash == wanted[gone.key] for kept in steps.current)
    covered = [*steps.upload, *(one.key for one in steps.attach + steps.watch + steps.current)]
    assert sorted(covered) == sorted(wanted)
    assert not any(one in steps.remove for one in steps.attach + steps.watch + steps.current)


def test_a_moved_page_waits_for_its_successor():
    goal = Goal({"new": "1"}, {"new"})
    old = replace(file("old"), successor="new")
    assert plan(goal, [old, file("new", "attached")]).remove == []
    assert plan(goal, [old, file("new")]).remove == [old]


def test_a_change_of_upload_mode_waits_for_all_the_new_files():
    pages = Goal({"a": "1", "b": "1"}, {"a", "b"})
    assert plan(pages, [file(WHOLE_SITE), file("a")]).remove == []
    assert plan(pages, [file(WHOLE_SITE), file("a"), file("b")]).remove == [file(WHOLE_SITE)]
    assert plan(Goal({"a": "1"}, {"a", "held back"}), [file(WHOLE_SITE), file("a")]).remove == []
    assert plan(Goal({WHOLE_SITE: "1"}, {"a"}), [file("a")]).remove == []


def test_a_file_says_all_that_rebuilding_needs_within_openais_limits():
    url = "https://example.com/" + "long/" * 395
    wanted = naming.DesiredFile("key", url, "page", "題\n" * 300, "0" * 64, "https://example.org/")
    attributes = wanted.attributes("0123456789ab", "example.com", "example")
    assert len(attributes) <= 16 and max(len(value.encode()) for value in attributes.values()) <= 256
    assert naming.url_in(attributes) == url
    assert naming.owner_in_name(wanted.filename("0123456789ab")) == "0123456789ab"
    assert naming.text_in(wanted.content("One.\n\nTwo.\n").decode(), "") == "One.\n\nTwo.\n"


@pytest.mark.parametrize("text", ["# Bells\n\nOne.", "Shop\n\n## Bells\n\nOne.", "One.", "# Bells"])
def test_a_file_gives_its_title_once_and_its_text_back(text):
    wanted = naming.DesiredFile("a", "https://shop.test/a", "page", "Bells", hashlib.sha256(text.encode()).hexdigest())
    content = wanted.content(text).decode()
    assert content.count("Bells") == 1 and naming.text_in(content, wanted.sha256) == text
