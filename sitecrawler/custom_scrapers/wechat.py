"""WeChat's public articles and albums, at mp.weixin.qq.com."""

import re
from datetime import datetime, timedelta, timezone
from typing import Any

from sitecrawler.custom_scrapers.soup import label, paragraphs, parse

_CHINA = timezone(timedelta(hours=8))


def wechat(html: str, url: str) -> tuple[dict[str, Any], Any, list[dict[str, str]]]:
    soup = parse(html)
    if items := soup.select("li.album__list-item[data-link]"):
        return {}, [{"text": item.get("data-title") or label(item), "url": item["data-link"]} for item in items], []
    body = soup.select_one("#js_content")
    if body is None:
        # A deleted article and a verification wall both answer 200, and neither may replace an article's text.
        notice = label(soup.select_one(".weui-msg__title")) or "the page has no #js_content"
        raise LookupError(f"no article: {notice}")
    title = label(soup.select_one("#activity-name, h1"))
    text = paragraphs(body)
    article = {
        "title": title,
        "author": label(soup.select_one("#js_name")),
        "publish_date": _day(label(soup.select_one("#publish_time")), html),
        "content": f"# {title}\n\n{text}" if title and text else text,
    }
    cited = body.select('a[href*="mp.weixin.qq.com/s"]')
    return article, [{"text": label(link), "url": link["href"]} for link in cited], []


def _day(shown: str, html: str) -> str | None:
    if parts := re.match(r"(\d{4})\D(\d\d?)\D(\d\d?)", shown):
        return f"{parts[1]}-{parts[2]:0>2}-{parts[3]:0>2}"
    # The visible date is filled in by a script, from this variable.
    stamp = re.search(r"""\bvar (?:ct|create_time)\s*=\s*["'](\d{10})["']""", html)
    return datetime.fromtimestamp(int(stamp[1]), _CHINA).date().isoformat() if stamp else None
