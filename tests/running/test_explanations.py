"""`why`, and a site's text in the report and the terminal."""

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


def test_a_sites_text_stays_text_in_the_terminal(site, product):
    site["/a"] = Reply(f"Words {MARKUP}", type="text/plain")
    shown = product.command("parse", f"{site.url}/a")
    assert "[bold]" in shown and "\x1b" not in shown
