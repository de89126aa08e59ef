"""Hacker News: a listing gives its threads as candidate links, and a thread is an article."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from sitecrawler.custom_scrapers.soup import label, paragraphs, parse

if TYPE_CHECKING:
    from bs4 import Tag


def hacker_news(html: str, url: str) -> tuple[dict[str, Any], Any, list[dict[str, str]]] | None:
    soup = parse(html)
    more = [str(link["href"]) for link in soup.select("a.morelink[href]")]
    if urlsplit(url).path == "/item":
        head = soup.select_one("table.fatitem")
        if head is None:
            raise LookupError("no thread: the page has no table.fatitem")
        return _thread(head, soup.select("tr.comtr")), more, []
    stories = [(row["id"], title) for row in soup.select("tr.athing[id]") if (title := row.select_one(".titleline a"))]
    if not stories:
        return None
    threads = [{"text": label(title), "url": f"/item?id={number}"} for number, title in stories]
    return {}, threads + [{"text": "More stories", "url": link} for link in more], []


def _thread(head: "Tag", comments: list["Tag"]) -> dict[str, Any]:
    # Points and ages stay out of the text: they change by the minute, and each change would cost an upload.
    link, age = head.select_one(".titleline a"), head.select_one(".age[title]")
    title = label(link)
    parts = [f"# {title}" if title else ""]
    if link and str(link.get("href")).startswith("http"):
        parts.append(str(link["href"]))
    parts.append(paragraphs(head.select_one(".toptext, .commtext")))
    for row in comments:
        if text := paragraphs(row.select_one(".commtext")):
            indent = row.select_one("td.ind[indent]")
            quote = "> " * int(str(indent["indent"])) if indent else ""
            lines = f"**{label(row.select_one('.hnuser'))}**: {text}".splitlines()
            parts.append("\n".join((quote + line).rstrip() for line in lines))
    return {
        "title": title,
        "author": label(head.select_one(".hnuser")),
        "publish_date": str(age["title"])[:10] if age else None,
        "content": "\n\n".join(filter(None, parts)),
    }
