"""How the user's rules are told apart, and seen to take words out."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from sitecrawler.config.selectors import each_selector
from sitecrawler.config.shaping import own_settings, request_settings
from sitecrawler.items import Document
from sitecrawler.text.words import (
    has_lost_a_phrase_of,
    has_lost_a_word_of,
    has_lost_words,
    lost_phrases,
    words_in,
    words_of,
)


@pytest.mark.parametrize(
    "selectors",
    [
        [".staff"],
        [".staff", "nav > a"],
        [":is(a, b)", "p"],
        ['[title="a, b"]', "p"],
        ["[title=')']", "p"],
        [r".a\,b", "p"],
        ["a /* one, two */", "p"],
    ],
)
def test_a_list_of_selectors_is_split_at_its_own_commas(selectors):
    assert each_selector(" , ".join(selectors)) == selectors


@pytest.mark.parametrize(
    "setting", [{"USER_AGENT": "Mine"}, {"DEFAULT_REQUEST_HEADERS": {"Accept": "*/*"}}, {"COOKIES_ENABLED": False}]
)
def test_settings_that_shape_a_request_are_noticed(setting):
    assert request_settings(setting) != request_settings({})
    assert own_settings(setting) == ""


@pytest.mark.parametrize("name", ["DOWNLOAD_DELAY", "REDIS_URL", "LOG_COLOURS", "SITECRAWLER_BACKOFF"])
def test_settings_that_shape_no_page_are_not(name):
    assert request_settings({name: "1"}) == request_settings({})
    assert own_settings({name: "1"}) == ""


def test_a_new_word_in_a_pipelines_setting_is_noticed():
    assert own_settings({"WORDS": ["one"]}) != own_settings({"WORDS": ["one", "two"]})


@pytest.mark.parametrize(
    "one, other",
    [
        (["a", 1], '["a", 1]'),
        ({"a": 1, "b": 2}, '{"b": 2, "a": 1}'),
        (5, "5"),
        ({"b", "a"}, ("a", "b")),
        (re.compile("[a-z]+"), "[a-z]+"),
        (Path("words.txt"), "words.txt"),
        (object(), object()),
    ],
)
def test_a_setting_is_the_same_from_python_from_a_command_line_and_in_any_process(one, other):
    assert request_settings({"USER_AGENT": one}) == request_settings({"USER_AGENT": other})


def words(*texts):
    return map(words_in, texts)


def test_a_documents_words_are_those_of_every_field_that_may_be_private():
    blank = dict.fromkeys(field.name for field in fields(Document))
    given = {"url": "https://a.test/", "title": "Team", "author": "Ann", "infos": [{"content": "Bo"}], "text": "# Cy!"}
    assert words_of(Document(**blank | given)) == ["Team", "Ann", "Bo", "Cy"]
    assert words_of(Document(**blank | {"infos": [], "text": ""})) == []


@pytest.mark.parametrize("after, is_lost", [("Ann and Bo", True), ("**Bo**, and Ann. And Ann!", False)])
def test_words_are_lost_by_their_count_and_not_by_order_or_marks(after, is_lost):
    assert has_lost_words(*words("Ann and Bo Ann", after)) == is_lost


@pytest.mark.parametrize(
    "source, before, after, is_lost",
    [
        pytest.param("the code is tulip", "the code is tulip", "the code is", True, id="a rule took it"),
        pytest.param("the code is tulip", "the code is tulip", "the code is tulip", False, id="it is still there"),
        pytest.param("the code is", "the code is tulip", "the code is", False, id="the site took it"),
        pytest.param("the code is tulip", "the code is", "the code is", False, id="it was never stored"),
    ],
)
def test_a_rule_takes_only_what_the_site_still_says_and_was_stored(source, before, after, is_lost):
    assert has_lost_a_word_of(*words(source, before, after)) == is_lost
    assert has_lost_a_phrase_of(*words(source, before, after)) == is_lost


def test_a_phrase_that_is_only_put_in_another_order_is_not_lost():
    assert not has_lost_a_phrase_of(*words("one two three", "one two three", "three two one"))


def test_a_phrase_is_lost_although_its_word_is_still_used_elsewhere():
    text = "call Ann today about Ann Street"
    assert has_lost_a_phrase_of(*words(text, text, "call today about Ann Street"))


def test_a_lost_word_is_known_by_its_neighbours():
    assert lost_phrases(*words("the code is tulip", "the code is")) == {("code", "is", "tulip")}
