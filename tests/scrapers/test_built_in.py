"""Each registered scraper has pages/DOMAIN/NAME.html, with its expected output and its URL in NAME.json."""

import json
from pathlib import Path

import pytest

from sitecrawler.custom_scrapers import custom_scraper_map

PAGES = Path(__file__).parent / "pages"


@pytest.mark.parametrize("domain", custom_scraper_map)
def test_its_frozen_pages_give_their_expected_output(domain):
    pages = sorted((PAGES / domain.replace("*", "any")).glob("*.html"))
    assert pages, f"{domain} has no frozen page"
    for page in pages:
        expected = json.loads(page.with_suffix(".json").read_bytes())
        article, links, infos = custom_scraper_map[domain](page.read_text("utf-8"), expected.pop("url"))
        assert {"article": article, "links": links, "infos": infos} == expected


def test_a_wechat_notice_is_a_failure_and_not_an_empty_article():
    with pytest.raises(LookupError, match="已被发布者删除"):
        custom_scraper_map["mp.weixin.qq.com"]('<h2 class="weui-msg__title">该内容已被发布者删除</h2>', "")
