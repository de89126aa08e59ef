"""`why`, and the example app in a real browser."""

import sys

from playwright.sync_api import expect

from tests.stage.http import Reply
from tests.stage.openai_standin import STORE
from tests.stage.servers import free_port, running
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


def test_a_sites_text_stays_text_in_the_terminal(site, product):
    site["/a"] = Reply(f"Words {MARKUP}", type="text/plain")
    shown = product.command("parse", f"{site.url}/a")
    assert "[bold]" in shown and "\x1b" not in shown


def test_the_example_app(site, product, openai, tab):
    def check(domain):
        tab.get_by_role("textbox").fill(domain)
        tab.get_by_role("button", name="Check").click()

    product.through(site)
    site["http://www.acme.test/"] = page("Acme Payments", "/fees")
    site["http://www.acme.test/fees"] = page("Fees", "/deeper", extra="<p>![what](http://127.0.0.1/x.png)</p>")
    port = free_port()
    flags = f"--server.address 127.0.0.1 --server.port {port} --server.headless true --browser.gatherUsageStats false"
    with running(
        [sys.executable, "-m", "streamlit", "run", "examples/compliance_app.py", *flags.split()], port, env=product.env
    ):
        expect.set_options(timeout=60_000)
        tab.goto(f"http://127.0.0.1:{port}/")
        check(" ")
        expect(tab.get_by_text("Type a domain")).to_be_visible()
        check("http://down.test")
        expect(tab.get_by_text("That site could not be read.")).to_be_visible()
        check("http://www.acme.test")
        expect(tab.get_by_role("heading", name="acme")).to_be_visible()
        expect(tab.get_by_text("Pages read: 2")).to_be_visible()
        expect(tab.locator("a[href='http://www.acme.test/fees']")).to_have_count(3)
    assert len(openai.calls("POST", "responses")) == 3 and not site.hits("http://www.acme.test/deeper")
    assert tab.locator("img").count() == 0
