"""What a page's scripts show without being run: a redirect, or the routes of an application."""

import re
from copy import deepcopy

from turbohtml import Document, Element

from sitecrawler.discovery import urls
from sitecrawler.extraction.html.measures import is_longer
from sitecrawler.extraction.html.shell import has_empty_mount_point

_LOCATION = r"(?:(?:window|document|top|self|parent)\.)*location"
_LITERAL = r"""(?:"([^"\\]+)"|'([^'\\]+)')"""
_GO = rf"{_LOCATION}(?:(?:\.href)?={_LITERAL}|\.(?:replace|assign)\({_LITERAL}\));?"
_FUNCTION = rf"(?:function\(\)|\(\)=>)\{{?{_GO}\}}?"
# The whole of a script, less its white space. Under any condition, only a browser knows where it leads.
_FORWARD = re.compile(
    rf"{_GO}|(?:window\.)?(?:setTimeout\({_FUNCTION}(?:,(?:1[0-5]\d{{3}}|\d{{1,4}}))?\)|onload={_FUNCTION});?"
)
_FILLER = re.compile(r"""("[^"\n]*"|'[^'\n]*')|\s+|//.*|/\*(?s:.*?)\*/|<!--|-->""")
_LONGEST_FORWARD = 1000  # characters
_NAVIGATES = re.compile(r"\blocation(?:(?:\.href|\.pathname)?\s*=(?!=)|\.(?:replace|assign)\()")
_SAYS_SO = re.compile(r"redirect|forward|weiterge?leit|redirig|has moved|taken to|перенаправ|跳转|リダイレクト", re.I)
_FEWEST_ROUTES = 3
_LONGEST_FRAME = 400  # letters
_HEADING_ID = re.compile(r"\?id=([^&]*)$")


def inline_code(scripts: list[Element], body: Element) -> list[str]:
    return list(filter(None, [*(script.text for script in scripts), body.attr("onload")]))


def find_script_forward(code: list[str]) -> str | None:
    """Where a script that does nothing else sends the reader."""
    for source in code:
        may_be = len(source) < _LONGEST_FORWARD and "location" in source
        if may_be and (found := _FORWARD.fullmatch(_FILLER.sub(lambda part: part[1] or "", source))):
            return next(filter(None, found.groups()))
    return None


def may_forward(code: list[str], body: Element) -> bool:
    """Whether a short page announces a redirect, to an address that a script works out."""
    return bool(_SAYS_SO.search(body.text)) and any(map(_NAVIGATES.search, code))


def has_routes(body: Element, links: list[str]) -> bool:
    """Whether a page with scripts is an application, and not an article whose `#/signup` opens a dialog."""
    if len({link for link in links if link.startswith("#") and urls.route(link)}) >= _FEWEST_ROUTES:
        return True
    text = deepcopy(body).remove("script, style, noscript, template, nav, header, footer")
    return not is_longer(text, _LONGEST_FRAME) or has_empty_mount_point(text, any_id=False)


def tidy_routes(links: list[str], tree: Document, programs: list[Element], *, is_application: bool) -> list[str]:
    """`links`, less the routes that cannot be pages of their own."""
    if not is_application:
        return [link for link in links if not link.startswith("#")]
    # docsify and its kin write a link to a heading as #/page?id=heading.
    is_docsify = any("docsify" in (script.attr("src") or script.text) for script in programs)
    headings = {heading.attr("id") for heading in tree.select(":is(h1, h2, h3, h4, h5, h6)[id]")}

    def tidy(link: str) -> str:
        found = _HEADING_ID.search(link) if urls.route(link) else None
        return link[: found.start()] if found and (is_docsify or found[1] in headings) else link

    return list(dict.fromkeys(map(tidy, links)))
