"""The user's say in what a page's content is, and pages that have none."""

import json

import pytest

from sitecrawler.extraction.html import extract_page
from tests.stage.website import html, page, prose

STORY = html(
    f'<div id="top"><a href="/far">{prose("top")}</a></div><div id="story"><h2>Story</h2><p>{prose("story")}</p>'
    '<p class="ad">Hats!</p><table><tr class="r"><th>A<th>B<tr><td>x<td>y<tr class="r"><td>1<td>2</table></div>'
)


def text_of(markup, **options):
    return extract_page(markup.encode(), "text/html", "https://shop.test/a", **options).document.text


def test_matches_are_taken_once_in_the_pages_order_and_rows_stay_a_table():
    assert text_of(STORY, select="#story p, #story", remove=".ad, table") == f"## Story\n\n{prose('story')}"
    assert text_of(STORY, select=".r") == "| A | B |\n| --- | --- |\n| 1 | 2 |"
    assert text_of("<table><thead><tr><th>A<th>B<tbody><tr><td>1<td>2", select="tr").count("---") == 2
    assert text_of("<ol><li>Cast<li>Tune</ol>", select="li") == "1. Cast\n2. Tune"
    assert not text_of('<meta http-equiv=refresh content="0;url=/new"><main>Redirecting</main>', select="main")
    assert "Hats" not in text_of(STORY, remove=".ad") and "Hats" in text_of(STORY)


def test_links_come_from_the_whole_page_and_pages_without_a_match_are_counted(site, product):
    site["/"], site["/far"] = STORY, page("far")
    result = product.crawl(site.url, select="#story", remove="#top")
    assert result.pages[f"{site.url}/"].startswith("## Story") and prose("far") in result.pages[f"{site.url}/far"]
    assert "select (#story) matched no text on 1 page" in result.output


def test_parse_takes_several_selectors_and_names_a_bad_one(product, tmp_path):
    (file := tmp_path / "a.html").write_text(STORY)
    found = json.loads(product.command("parse", "--json", "--select", "h2", "--select", ".ad", str(file)))
    assert found["text"] == "## Story\n\nHats!"
    assert "Bad remove 'p[['" in product.command("parse", "--remove", "p[[", str(file), expect=2)


def test_a_scrapers_html_is_converted_and_its_infos_set_pages_apart(site, product, tmp_path):
    (scrapers := tmp_path / "mine.py").write_text(
        "def shop(html, url):\n"
        "    if '/p' in url:\n"
        "        return {'html': '<h2>Bell</h2><ul><li>brass'}, set(), [{'tag': 'price', 'content': html}]\n"
        "custom_scraper_map = {'127.0.0.1': shop}\n"
    )
    product.env["SITECRAWLER_SCRAPERS"] = str(scrapers)
    site.hub(2)
    site["/p0"], site["/p1"] = "9 EUR", "12 EUR"
    result = product.crawl(site.url)
    assert result.pages[f"{site.url}/p0"] == result.pages[f"{site.url}/p1"] == "## Bell\n\n- brass"
    site["/p1"] = "19 EUR"
    assert product.crawl(site.url).report["counts"]["changed"] == 1


def test_a_redirect_stub_is_no_page(site, product):
    site.hub(3)
    product.crawl(site.url)
    site["/p0"], site["/new"] = '<meta http-equiv="Refresh" content="0; url=/new"><p>Redirecting…', page("new")
    result = product.crawl(site.url)
    assert result.paths(site) == {"/", "/p1", "/p2", "/new"}
    assert result.outcome(f"{site.url}/p0")["reason"] == "redirect/stub"


@pytest.mark.parametrize("refresh", ["5", "5; url=/a", "900; url=/logout", "3; url=/setup.zip"])
def test_a_short_page_that_refreshes_for_another_reason_is_a_page(refresh):
    assert text_of(f'<meta http-equiv="refresh" content="{refresh}"><p>Version 4 is out.') == "Version 4 is out."
