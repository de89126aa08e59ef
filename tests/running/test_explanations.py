"""`why`, and the report in a real browser."""

from playwright.sync_api import expect

from sitecrawler.model.records import PageRecord, Summary
from sitecrawler.reports.report import write_report
from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.website import page, plain

MARKUP = '</script><img src=x onerror="document.title=1">[bold]\x1b[2J'


def test_why(site, product, redis):
    site["/"], site["/a"] = page("home", "/a", "/copy-of-a", "/hidden"), page("a", "/b")
    site["/b"], site["/copy-of-a"], site["/robots.txt"] = page("b"), page("a"), plain("User-agent: *\nDisallow: /hid")
    product.crawl(site.url, vector_store=STORE, exclude="/drafts/*")
    told = {
        "/b#top": [
            f"{site.url}/a  <-  {site.url}/",
            "html",
            "characters, kept",
            f"{redis.get(f'{site.url}/b')} in {STORE}, completed",
        ],
        "/copy-of-a": [f"the same text as {site.url}/a"],
        "/hidden": ["robots.txt disallows"],
        "/hideout": ["never met", "robots.txt disallows"],
        "/drafts/1": ["never met", "exclude"],
        "/unlinked": ["never met", "none would keep it out"],
    }
    for path, facts in told.items():
        output = product.command("why", site.url + path)
        assert all(fact in output for fact in facts), output
    assert "outside the scope" in product.command("why", "elsewhere.test")


def test_a_sites_text_stays_text_in_the_report_and_the_terminal(site, product, tab):
    site["/"] = page("home", "/a", "/gone", "/odd")
    site["/a"], site["/odd"] = page("a", "/gone"), Reply(status=302, headers={"Location": "x:" + MARKUP[:-4]})
    product.crawl(site.url)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(next(product.data.glob("*.report.html")).as_uri())
    expect(tab.locator("#broken tr", has_text="/gone").locator("td").last).to_have_text(f"{site.url}/{site.url}/a")
    expect(tab.locator("#changes td.tag")).to_have_text(["added"] * 2)
    tab.click(".bar.failed")
    expect(tab.locator("#rows tr")).to_have_count(2)
    expect(tab.locator("#rows")).to_contain_text(MARKUP[:-4])
    assert tab.locator("img").count() == 0 and len(requests) == 1
    site["/a"] = Reply(f"Words {MARKUP}", type="text/plain")
    shown = product.command("parse", f"{site.url}/a")
    assert "[bold]" in shown and "\x1b" not in shown


def test_the_reports_table_draws_one_page_of_20000_rows(tab, tmp_path):
    entries = {
        f"{n:05}": PageRecord(f"https://a.test/{n}", "failed" if n % 10 == 0 else "added") for n in range(20_000)
    }
    write_report(
        tmp_path, Summary("a.test", "https://a.test/", "abc", counts={"added": 18_000, "failed": 2000}), entries
    )
    tab.goto((tmp_path / "a.test.report.html").as_uri())
    tab.click("#on")
    expect(tab.locator("#position")).to_have_text("101 to 200 of 20,000")
    assert tab.locator("tr").count() < 200
    tab.fill("#search", "A.TEST/1999")
    tab.select_option("#outcome", "failed")
    expect(tab.locator("#rows a")).to_have_text(["https://a.test/19990"])
