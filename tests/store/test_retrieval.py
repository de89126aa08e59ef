import pytest

import sitecrawler
from tests.stage.openai_standin import STORE
from tests.stage.quick_runs import quick_job, quick_run
from tests.stage.website import page, redirect

LONG = "refunds/" + "x" * 400


@pytest.fixture
def companies(product, redis, here):
    here()
    for name in ("acme", "rival"):
        quick_run(quick_job(redis.url, product.data, f"https://www.{name}.test/"), {LONG: f"Reimbursement at {name}"})


def test_search_and_ask_keep_to_one_site_and_give_whole_urls(companies, product, openai):
    url = f"https://www.acme.test/{LONG}"
    assert len(sitecrawler.search("reimbursement", vector_store=STORE)) == 2
    for site in ("acme.test", "WWW.Acme.test", "https://acme.test/about"):
        assert [passage.url for passage in sitecrawler.search("reimbursement", site=site)] == [url]
    answer = sitecrawler.ask("reimbursement", site="acme.test")
    assert [source.url for source in answer.sources] == [url] and "rival" not in answer.text
    assert {entry["attributes"]["company"] for entry in openai.entries[STORE].values()} == {"acme", "rival"}
    for command in ("search", "ask"):
        output = product.command(command, "reimbursement", "--site", "acme.test", "--vector-store", "stand-in")
        assert url in output and "rival" not in output


def test_another_sites_files_cannot_be_cited_even_if_the_server_ignores_the_filter(companies, openai):
    openai.obeys_filters = False
    with pytest.raises(sitecrawler.StoreError, match="another site") as raised:
        sitecrawler.ask("reimbursement", site="acme.test")
    assert "rival" not in str(raised.value)


def test_bad_questions(companies, openai):
    for arguments in (
        {"site": "", "vector_store": STORE},
        {"site": "never.test"},
        {"local": True, "vector_store": STORE},
    ):
        with pytest.raises(sitecrawler.OptionError):
            sitecrawler.ask("reimbursement", **arguments)
    for store in ("vs_none", "No such name"):
        with pytest.raises(sitecrawler.StoreError, match=store):
            sitecrawler.search("reimbursement", vector_store=store)
    assert len(openai.stores) == 1


def test_an_answer_says_that_the_domain_redirects(site, product):
    product.through(site)
    site["http://old.test/"], site["http://new.test/"] = redirect("http://new.test/"), page("Reimbursement")
    product.crawl("http://old.test/", allow_private=True, vector_store=STORE)
    assert "old.test redirects to http://new.test/" in product.command("ask", "reimbursement", "--site", "old.test")
