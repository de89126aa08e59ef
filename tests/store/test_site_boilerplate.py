"""What a whole site repeats is stored once, and what its pages say of themselves is not touched."""

import hashlib
import json
import random

import pytest

from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.quick_runs import ROOT, quick_job, quick_run
from tests.stage.website import html, prose, with_etag

OFFER, NEW_OFFER = "This week only: a free lantern with each bell.", "This week only: two kettles for one."
PATHS = [f"p{n}" for n in range(12)]
LAYOUTS = {
    "before the title": "<div>{strip}</div><h1>{title}</h1>{own}",
    "a bare line in the body": "<p>{strip}</p><div><h1>{title}</h1>{own}</div>",
    "outside main": "<main><h1>{title}</h1>{own}</main><section><p>{strip}</p></section>",
    "in a wrapper": "<div id=all><div>{strip}</div><div><h1>{title}</h1>{own}</div></div>",
    "beside a widget of its own": "<div><div><h1>{title}</h1>{own}</div><div class=sidebar><div>{strip}</div>"
    "<div>A word about {title}, and of no other page.</div></div></div>",
}


def shop(strip=OFFER, layout=LAYOUTS["before the title"], paths=PATHS):
    """`strip` is a text, or gives each path's."""
    menu = "<nav>" + "".join(f'<a href="/{path}">{path}</a> ' for path in paths) + "</nav>"

    def body(path):
        text = strip(path) if callable(strip) else strip
        return layout.format(strip=text, title=path or "home", own=f"<p>{prose(path)}</p>", url=ROOT + path)

    return {path: Reply(html(menu + body(path))) for path in ["", *paths]}


@pytest.fixture
def run(product, redis, here):
    here()
    return lambda pages, **options: quick_run(quick_job(redis.url, product.data, **options), pages)


def holding(openai, words, store=STORE):
    return {url.removeprefix(ROOT) for url, [text] in openai.searchable(store).items() if words in text}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_is_stored_with_the_start_page_and_a_change_costs_one_upload(run, openai, product, layout):
    summary = run(shop(OFFER, LAYOUTS[layout]))
    assert holding(openai, OFFER) == {""} and all(holding(openai, prose(path)) == {path} for path in PATHS)
    assert [(found.text, found.pages) for found in summary.boilerplate] == [(OFFER, 13)]
    assert OFFER in (product.data / "shop.test.report.html").read_text()
    summary = run(shop(NEW_OFFER, LAYOUTS[layout]))
    assert (summary.uploaded, summary.counts["changed"]) == (1, 1) and holding(openai, "This week") == {""}
    for line in (product.data / "shop.test.jsonl").read_text().splitlines():
        assert hashlib.sha256(json.loads(line)["text"].encode()).hexdigest() == json.loads(line)["sha256"]


@pytest.mark.parametrize(
    "layout",
    [
        "<h1>{title}</h1>{own}<p>{strip}</p>",
        "<main><h1>{title}</h1><div>{own}</div><div class=allergens>{strip}</div></main>",
        "<div class=product><h1>{title}</h1><div>{strip}</div><div>{own}</div></div>",
        "<article><h1>{title}</h1>{own}<aside>{strip}</aside></article>",
        "<div class=warning>{strip}</div><main><h1>{title}</h1>{own}</main>",
    ],
)
def test_a_statement_in_the_content_stays_although_every_page_makes_it(run, openai, layout):
    run(shop("Contains nuts.", layout))
    assert holding(openai, "Contains nuts.") == {"", *PATHS}


def test_a_place_where_pages_say_different_things_holds_a_fact(run, openai):
    for _ in range(2):
        run(shop(lambda path: "Level: hard" if path in PATHS[:4] else "Level: easy", LAYOUTS["outside main"]))
        assert len(holding(openai, "Level: ")) == 13


@pytest.mark.parametrize("address", ["{url}", ROOT + "index.php?title={title}&amp;oldid=7"])
def test_a_line_that_differs_only_by_the_pages_address(run, openai, address):
    lines = f'<div>Get {ROOT}files/{{title}}.zip</div><div>Retrieved from "{address}".</div>'
    run(shop("", f"<main><h1>{{title}}</h1><div>{{own}}</div>{lines}</main>"))
    assert holding(openai, "Retrieved from") == {""} and len(holding(openai, ".zip")) == 13


@pytest.mark.parametrize("about", [PATHS[:2], PATHS[:6]], ids=["two pages", "a section"])
@pytest.mark.parametrize("elsewhere", [OFFER, ""], ids=["where an offer stood", "alone"])
def test_a_notice_stays_on_the_pages_that_it_is_about(run, openai, about, elsewhere):
    recall = "Recalled: stop using this product, and send it back."
    run(shop(elsewhere))
    for force in (False, True):
        summary = run(shop(lambda path: recall if path in about else elsewhere), force=force)
        assert not summary.problems and holding(openai, recall) == set(about)


def test_a_fact_that_comes_to_differ_stays_on_its_pages(run, openai):
    run(shop("In stock", LAYOUTS["outside main"]))
    run(shop(lambda path: "Sold out" if path in PATHS[:7] else "In stock", LAYOUTS["outside main"]))
    assert holding(openai, "Sold out") == set(PATHS[:7])


@pytest.mark.parametrize("box", ["div", "article"])
def test_a_box_after_the_titles_box_is_not_taken_from_some_pages(run, openai, box):
    layout = f"<{box}><h1>{{title}}</h1>{{own}}</{box}><div>{{strip}}</div>"
    run(shop(lambda path: "Contains nuts." * (path in PATHS[:6]), layout))
    assert holding(openai, "Contains nuts.") == set(PATHS[:6])


def test_no_widget_or_contact_is_lost_where_pages_order_them_differently(run, openai):
    hours, phone = "<aside>Open Monday to Friday.</aside>", '<aside><a href="tel:1">+44 1234 567 890</a></aside>'
    parts = {"": phone, "p0": f"<aside>Welcome.</aside>{hours}{phone}"}
    run(shop(lambda path: parts.get(path, hours + phone), "<main><h1>{title}</h1>{own}</main>{strip}"))
    assert holding(openai, "Open Monday") == holding(openai, "1234 567") == {""}


def test_marking_a_part_breaks_no_sentence(run, openai):
    run(shop("", "Water is H<sub>2</sub>O, <u>not</u> oil.<h1>{title}</h1>{own}"))
    assert holding(openai, "Water is H2O, not oil.") == {""}


def test_a_kept_page_does_not_bring_back_what_a_new_pipeline_takes_out(site, sync, product, tmp_path):
    site.routes |= {f"/{path}": reply for path, reply in shop().items()}
    sync()
    (tmp_path / "mine.py").write_text(
        "class Redact:\n"
        "    def process_item(self, item):\n"
        "        item.text = item.text.replace('lantern with', '[gift] with')\n"
        "        return item\n"
    )
    product.env["PYTHONPATH"], site["/p1"] = str(tmp_path), Reply(status=403)
    product.settings["ITEM_PIPELINES"] = json.dumps({"mine.Redact": 100})
    pages = sync().pages
    assert "[gift]" in pages[f"{site.url}/"] and OFFER not in str(pages)


def test_a_start_page_that_lacks_it_gets_it(run, openai):
    for offer in (OFFER, NEW_OFFER):
        summary = run(shop(lambda path, offer=offer: offer if path else ""))
        assert holding(openai, offer) == holding(openai, "This week") == {""}
    assert summary.uploaded == 1


def test_one_page_keeps_it_where_the_start_page_is_not_stored(run, openai):
    pages = shop()
    pages[""].headers = {"X-Robots-Tag": "noindex"}
    run(pages)
    assert holding(openai, OFFER) == {"p0"}


def test_a_limit_a_dry_run_fewer_pages_and_a_lost_redis_change_no_other_page(run, openai, redis):
    run(shop())
    assert run(shop(NEW_OFFER), dry_run=True).uploaded == 1
    assert run(shop(NEW_OFFER), max_pages=3).uploaded == 1
    assert run(shop(NEW_OFFER)).uploaded == 0
    redis.flushall()
    assert run(shop(NEW_OFFER)).uploaded == 0
    rest = shop(NEW_OFFER, paths=PATHS[:2]) | dict.fromkeys(PATHS[2:], 404)
    run(rest, force=True)
    assert holding(openai, "This week") == {"", "p0", "p1"}, "force learns afresh, and three pages are too few"


def test_it_stays_boilerplate_when_the_site_falls_under_the_threshold(run, openai):
    run(shop(paths=PATHS[:3]))
    assert run(shop(paths=PATHS[:2]) | {"p2": 404}).uploaded == 0 and holding(openai, OFFER) == {""}


def test_what_members_see_is_not_lent_to_a_public_start_page(run, openai):
    run(shop(lambda path: "The door code is on the intranet." if path else ""), login=True, vector_store="Internal")
    run(shop("") | dict.fromkeys(PATHS[:5], 500))
    assert not holding(openai, "door code")


def test_what_select_chose_is_left_alone(run, openai):
    run(shop(), select="body > :not(nav)")
    assert len(holding(openai, OFFER)) == 13


def test_it_survives_304s_and_pipelines(site, sync, product, openai, tmp_path):
    site.routes |= {f"/{path}": with_etag(reply.body) for path, reply in shop().items()}
    first = sync()
    assert sync().pages == first.pages and openai.uploads == 13
    (tmp_path / "mine.py").write_text(
        "class Stamp:\n"
        "    def process_item(self, item):\n"
        "        item.text = 'Checked.\\n\\n' + item.text\n"
        "        return item\n"
    )
    product.env["PYTHONPATH"] = str(tmp_path)
    product.settings["ITEM_PIPELINES"] = json.dumps({"mine.Stamp": 100})
    assert sync().pages == {url: f"Checked.\n\n{text}" for url, text in first.pages.items()}


def test_no_page_loses_its_own_words_and_the_store_keeps_each_shared_line(run, openai, redis):
    chance = random.Random(14)
    for _ in range(8):
        paths = PATHS[: chance.randint(2, 12)]
        lines = {path: chance.choices([OFFER, NEW_OFFER, ""], [12, 1, 1])[0] for path in ["", *paths]}
        run(
            shop(lines.get, chance.choice(list(LAYOUTS.values())), paths) | dict.fromkeys(PATHS[len(paths) :], 404),
            force=True,
        )
        assert all(holding(openai, prose(path)) == {path} for path in lines)
        assert all(holding(openai, line) for line in lines.values())
