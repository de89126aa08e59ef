"""The example app in a real browser, as an analyst would use it."""

import re
import sys
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import sitecrawler
from tests.stage.http import Reply
from tests.stage.servers import free_port, running
from tests.stage.website import page

ACME, BOLT = "http://www.acme.test", "http://bolt.test"
ODD = f"{ACME}/fees+charges,2026/@eu"
MARKUP = "![what](http://127.0.0.1/x.png) &lt;img src=x&gt;"


@contextmanager
def app(product, port):
    flags = f"--server.address 127.0.0.1 --server.port {port} --server.headless true --browser.gatherUsageStats false"
    command = [sys.executable, "-m", "streamlit", "run", "examples/compliance_app.py", *flags.split()]
    with running(command, port, env=product.env):
        yield


def test_an_analysts_day(site, product, openai, tab):
    def check(domain):
        tab.get_by_role("textbox").fill(domain)
        tab.get_by_role("button", name="Check").click()

    def shown(text):
        return tab.get_by_text(text).filter(visible=True)

    def sees(text):
        expect(shown(text).first).to_be_visible(timeout=60_000)

    def asked():
        """How many questions there have been, once the app is at rest."""
        expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning", timeout=60_000)
        return len(openai.calls("POST", "responses"))

    def together(request):
        if request.target.endswith("responses"):
            three.wait(30)

    def slow_home(request):
        may_answer.wait(60)
        return page("Bolt", *legal)

    three, may_answer, port = threading.Barrier(3), threading.Event(), free_port()
    legal = {"/terms": 403, "/privacy": 403, "/licences": 403, "/aml": 503, "/complaints": 503}
    product.through(site)
    openai.before = together
    openai.verdict = lambda text: "failed" if "Unindexable" in text else "completed"
    site[f"{ACME}/"] = page("Acme Payments", ODD, "/bad", "/broken-link", extra=f"<p>{MARKUP}</p>")
    site[ODD] = page("Fees", "/deeper", extra=f"<p>It costs 12 EUR. {MARKUP}</p>")
    site[f"{ACME}/bad"], site[f"{BOLT}/"] = page("Unindexable"), slow_home
    for path, status in legal.items():
        site[BOLT + path] = Reply("No", status)

    with app(product, port):
        tab.goto(f"http://127.0.0.1:{port}/")
        sees("Type a domain")
        check("not a domain")
        sees("That site could not be read.")

        # One file fails to index, and a cited URL has characters that are easy to escape.
        check(ACME)
        sees("1 of 3 pages could not be indexed")
        sees("Pages read: 3")
        expect(tab.locator(f"a[href='{ODD}']")).to_have_text([ODD] * 4)
        assert asked() == 3 and not three.broken and not site.hits(f"{ACME}/deeper")
        assert not shown("unreliable").count() and not shown("could not be read").count()

        # The site changes, and the file is indexed at last.
        openai.verdict = lambda text: "completed"
        site[ODD] = page("Fees", "/deeper", extra=f"<p>It costs 19 EUR. {MARKUP}</p>")
        tab.reload()
        sees("Changes since")
        expect(tab.locator("code")).to_contain_text(re.compile(r"-It costs 12 EUR.*\+It costs 19 EUR", re.DOTALL))
        assert asked() == 6 and not shown("could not be indexed").count() and not tab.locator("img").count()

        # A slow site, whose legal pages fail.
        check(BOLT)
        sees("Reading the site")
        assert not shown(re.compile("acme|Red flags|EUR", re.IGNORECASE)).count()
        may_answer.set()
        sees("5 of 6 pages could not be read")
        sees("Do not rely on these answers")
        for path, status in legal.items():
            sees(f"{BOLT}{path} HTTP {status}")
        expect(shown("unreliable")).to_have_count(3)
        assert asked() == 9 and not shown("acme").count()

    with app(product, port):
        requests = len(site.log)
        tab.goto(f"http://127.0.0.1:{port}/?domain={ACME}")
        sees(re.compile(r"crawled \d{4}-\d\d-\d\d \d\d:\d\d UTC"))
        sees("Changes since")
        assert asked() == 9
        check(f"{ACME.upper()}/")
        expect(tab).to_have_url(re.compile("ACME"))
        assert asked() == 9 and len(site.log) == requests
        # A path after the domain is the same company, with the same pages.
        check(f"{ACME}/bad?from=mail")
        expect(tab).to_have_url(re.compile(r"acme\.test$"))
        assert asked() == 9 and len(site.log) == requests
        tab.get_by_role("button", name="Refresh").click()
        sees("None in the pages that were read.")
        assert asked() == 12 and len(site.log) > requests

        # A failure leaves the saved answers, and advises no option.
        site[f"{ACME}/robots.txt"] = Reply("User-agent: *\nDisallow: /", type="text/plain")
        tab.get_by_role("button", name="Refresh").click()
        sees("robots.txt disallows")
        sees("Red flags")
        assert asked() == 12 and not shown("option").count()

        # Saved answers show while the pages that failed are tried again, and stand if nothing new is read.
        may_answer.clear()
        site[f"{BOLT}/aml"] = lambda request: may_answer.wait(60) and Reply("No", 403)
        check(BOLT)
        sees("Reading the site")
        expect(shown("unreliable")).to_have_count(3)
        assert not shown(re.compile("acme|EUR", re.IGNORECASE)).count()
        may_answer.set()
        sees(f"{BOLT}/aml HTTP 403")
        assert asked() == 12


def test_an_errors_cause_has_no_advice_about_options(site, here):
    here()
    said = []
    with pytest.raises(sitecrawler.SiteError, match="allow_private") as caught:
        sitecrawler.crawl(site.url, activity=said.append)
    assert "not a public address" in caught.value.cause and "allow_private" not in caught.value.cause
    assert said[0] == "Starting the crawl" and not site.log
