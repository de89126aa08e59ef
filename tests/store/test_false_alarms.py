"""Ordinary edits that resemble a wall or a new rule's work, and bad nights that a limit or a clock could hide."""

import json

import pytest

from tests.stage.http import Reply
from tests.stage.quick_runs import ROOT, pass_time, quick_job, quick_run
from tests.stage.website import html, notice, page, prose, redirect

DAY = 86400
PAGES = {f"p{n}": f"p{n}" for n in range(10)}


@pytest.fixture
def night(product, redis, here):
    here()

    def night(pages, linked=None, missing=lambda path: 404, **options):
        pass_time(redis, DAY)
        return quick_run(quick_job(redis.url, product.data, vector_store=None, **options), pages, linked, missing)

    return night


@pytest.fixture
def stored(product):
    def stored():
        [dump] = [path for path in product.data.glob("*.json") if "report" not in path.name]
        return {url.removeprefix(ROOT): text for text, url in json.loads(dump.read_text())}

    return stored


def old_texts(redis):
    return sum(redis.hlen(key) for key in redis.keys("*:past"))


def priced(price, more=""):
    return {"p0": Reply(page("p0", extra=f'<p class="price">The plan costs {price} EUR.</p>{more}'))}


def test_a_page_that_says_check_back_soon_is_an_edit(night, stored):
    night(PAGES)
    night(PAGES | {"p0": notice("Careers", "We have no open positions. Please check back soon.")})
    assert "no open positions" in stored()["p0"]


def test_a_small_site_about_maintenance_is_stored(night, stored):
    summary = night({"": notice("Smith Garden Maintenance", "Lawns, hedges and patios in Leeds.")})
    assert not summary.problems
    assert "hedges" in stored()[""]


def test_a_short_edit_that_mentions_members_is_no_expired_login(night, stored):
    night(PAGES, login=True)
    summary = night(PAGES | {"p0": notice("Party", "It is cancelled. All members get a refund.")}, login=True)
    assert not summary.problems
    assert "refund" in stored()["p0"]


def test_a_new_rule_applies_although_the_page_has_a_clock(night, stored):
    def site(milliseconds):
        main = f'<main><h1>Guests</h1><p>Ask at the desk.</p><div class="staff">hunter2 {prose("staff")}</div></main>'
        return PAGES | {"wifi": Reply(html(f"{main}<footer>Made in {milliseconds} ms</footer>", title="Guests"))}

    night(site(11))
    night(site(12), remove=".staff")
    assert "hunter2" not in stored()["wifi"]


def test_an_edit_beside_what_an_old_rule_removes_erases_no_history(night, redis):
    night(PAGES | priced(12), remove=".ad")
    night(PAGES | priced(14), remove=".ad")
    night(PAGES | priced(16, '<div class="ad">Try our app for free</div>'), remove=".ad")
    assert old_texts(redis) == 2


def test_a_run_that_is_held_back_leaves_erasing_to_the_next(night, redis):
    night(PAGES | priced(12))
    night(PAGES | priced(14))
    bad_night = night(PAGES | priced(14) | {f"p{n}": 404 for n in range(3, 10)}, remove=".price")
    assert bad_night.problems
    assert old_texts(redis) > 0

    assert not night(PAGES | priced(14), remove=".price").problems
    assert old_texts(redis) == 0


def test_a_move_by_temporary_redirects_is_no_bad_night(night):
    night(PAGES)
    moved = {path: redirect(f"/en/{path}", 302) for path in PAGES} | {f"en/{path}": path for path in PAGES}
    assert not night(moved, linked=list(PAGES)).problems


def test_a_small_limit_does_not_let_a_bad_deploy_through(night, stored):
    night(PAGES)
    assert night(dict.fromkeys(PAGES, 404), max_pages=3).problems
    assert stored().keys() == {"", *PAGES}


def test_a_few_words_that_a_long_removed_box_shares_with_an_old_text_erase_no_history(night, redis):
    night(PAGES | priced(12, "<p>Parking is not included.</p>"))
    night(PAGES | priced(14, f'<div class="ad">Parking is not a problem. {prose("ad")}</div>'), remove=".ad")
    assert old_texts(redis) == 1


class CutLastLine:
    def process_item(self, item):
        item.text = item.text.rpartition("\n")[0].rstrip() or item.text
        return item


class Withhold:
    words = ("Subscribe to our weekly newsletter.",)

    def process_item(self, item):
        for words in self.words:
            item.text = item.text.replace(words, "[withheld under company privacy policy]")
        return item


def using(pipeline):
    return {"settings": {"ITEM_PIPELINES": {pipeline: 100}}}


def test_a_kept_page_is_not_cut_again_by_a_pipeline_that_cuts_each_time(night, stored):
    night(PAGES | priced(12, "<p>Delivery is free.</p><p>Written by Ann.</p>"), **using(CutLastLine))
    good = stored()["p0"]
    night(PAGES | {"p0": 503}, **using(CutLastLine))
    assert stored()["p0"] == good


def test_a_kept_page_loses_a_word_that_a_pipeline_has_newly_learnt(night, stored, monkeypatch):
    night(PAGES | priced(12, f"<p>The key is hunter2.</p><p>{Withhold.words[0]}</p>"), **using(Withhold))
    monkeypatch.setattr(Withhold, "words", ("hunter2",))
    night(PAGES | {"p0": 503}, **using(Withhold))
    assert "hunter2" not in stored()["p0"]


def test_an_edit_of_a_word_that_an_old_pipeline_cuts_elsewhere_erases_no_history(night, redis):
    for how in ("weekly", "daily"):
        night(PAGES | priced(12, f"<p>We deliver {how} in town.</p><p>{Withhold.words[0]}</p>"), **using(Withhold))
    assert old_texts(redis) == 1


def test_a_short_code_that_a_new_rule_takes_leaves_history(night, redis):
    night(PAGES | priced(12, '<p class="pin">PIN 4821</p>'))
    night(PAGES | priced(14, '<p class="pin">PIN 4821</p>'), remove=".pin")
    assert old_texts(redis) == 0


def test_a_long_article_that_always_asked_for_a_login_to_comment_may_be_shortened(night, stored):
    for count in (24, 9):
        body = "".join(f"<p>{prose(f's{n}')}</p>" for n in range(count))
        night(PAGES | {"p0": Reply(page("p0", extra=f"{body}<p>You must be logged in to post a comment.</p>"))})
    assert prose("s20") not in stored()["p0"]
