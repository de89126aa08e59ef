"""Calls a scraper, and validates the article, links and infos that it returns, each independently."""

import inspect
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from sitecrawler.custom_scrapers.registry import Scraper
from sitecrawler.extraction.document import Extracted


@dataclass
class Scraped:
    document: Extracted
    html: str = ""  # HTML to convert to Markdown, if the scraper gave that instead of text
    screenshot: str | None = None
    links: dict[str, str] = field(default_factory=dict)  # each with its anchor text
    links_are_candidates: bool = False
    infos: list[dict[str, str]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class _WrongShape(Exception):
    def __init__(self, name: str, expected: str, value: object) -> None:
        super().__init__(f"{name} must be {expected}, not {value!r:.80}")


def run_scraper(scraper: Scraper, html: str, url: str, tags: list[str] | None) -> Scraped | None:
    """Returns None if the scraper leaves the page to the general extractor."""
    found = Scraped(Extracted("", scraper.name))
    try:
        answer = scraper.function(html, url)
        if inspect.iscoroutine(answer):
            import asyncio

            answer = asyncio.run(answer)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - reported as this page's failure
        found.errors.append(_plain(f"the scraper {scraper.name} raised {type(error).__name__}: {error}"[:500]))
        return found
    if answer is None:
        return None
    if not isinstance(answer, tuple | list) or len(answer) != 3:
        found.errors.append(f"the scraper {scraper.name} must return (article, links, infos), not {answer!r:.80}")
        return found
    for check, part in zip((_article, _links, _infos), answer, strict=True):
        try:
            check(found, part)
        except _WrongShape as error:
            found.errors.append(f"the scraper {scraper.name}: {error}")
    found.errors += [
        f"the scraper {scraper.name}: infos has the tag {tag!r}, which is not one of focus's ({', '.join(tags or ())})"
        for tag in dict.fromkeys(info["tag"] for info in found.infos)
        if tags and tag not in tags
    ]
    return found


def _article(found: Scraped, article: Any) -> None:
    if article is None:
        return
    if not isinstance(article, Mapping):
        raise _WrongShape("article", "a dict", article)
    day, shot = article.get("publish_date"), article.get("screenshot")
    day = _text("article.publish_date", day.isoformat()[:10] if isinstance(day, date) else day)
    if day and not _is_day(day):
        raise _WrongShape("article.publish_date", "a date as YYYY-MM-DD", day)
    found.document.publish_date = day or None
    found.document.title = _text("article.title", article.get("title")) or None
    found.document.author = _text("article.author", article.get("author")) or None
    found.screenshot = _text("article.screenshot", os.fspath(shot) if isinstance(shot, os.PathLike) else shot) or None
    found.document.text = _text("article.content", article.get("content"))
    found.html = _text("article.html", article.get("html"))
    if found.html and found.document.text:
        raise _WrongShape("article", "a dict with content or with html", "both")


def _links(found: Scraped, links: Any) -> None:
    if isinstance(links, Mapping):
        is_record = "url" in links and set(links) <= {"text", "url"}
        links = [links] if is_record else [{"text": text, "url": url} for text, url in links.items()]
    if links is not None and not isinstance(links, set | frozenset | list | tuple):
        raise _WrongShape("links", "a set, a list or a dict", links)
    pairs = {}
    # A set's order differs from one process to the next.
    for link in sorted(links, key=str) if isinstance(links, set | frozenset) else links or ():
        url, text = (link.get("url"), link.get("text")) if isinstance(link, Mapping) else (link, None)
        if not isinstance(url, str):
            raise _WrongShape("each of links", "a URL or a {text, url} record", link)
        pairs[_plain(url)] = _text("the text of a link", text)
    found.links = pairs
    found.links_are_candidates = any(isinstance(link, Mapping) for link in links or ())


def _infos(found: Scraped, infos: Any) -> None:
    if infos is not None and not isinstance(infos, list | tuple):
        raise _WrongShape("infos", "a list", infos)
    found.infos = list(_each_info(infos or ()))


def _each_info(infos: Iterable[Any]) -> Iterable[dict[str, str]]:
    for info in infos:
        if not (isinstance(info, Mapping) and all(isinstance(info.get(name), str) for name in ("tag", "content"))):
            raise _WrongShape("each of infos", "a {tag, content} record of text", info)
        yield {name: _plain(info[name]) for name in ("tag", "content")}


def _text(name: str, value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise _WrongShape(name, "text", value)
    return _plain(value or "").strip()


def _plain(text: str) -> str:
    """Copies text to a plain str that UTF-8 can encode. A BeautifulSoup string keeps its whole tree in memory."""
    return text.encode(errors="replace").decode()


def _is_day(text: str) -> bool:
    try:
        return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", text) and date.fromisoformat(text))
    except ValueError:
        return False
