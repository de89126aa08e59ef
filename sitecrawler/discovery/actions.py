"""Links that act on the site when they are followed. A crawl must change nothing."""

import re
from urllib.parse import unquote

from sitecrawler.discovery import urls

_LOG_OUT = r"(?:log|sign)[-_]?(?:out|off)|end[-_]?session|abmelden|d[eé]connexion|cerrar[-_]?sesi[oó]n|uitloggen"
_DELETE = r"delete|remove|destroy|trash|deactivate|revoke|unsubscribe"
_THING = r"(?:my[-_]?)?(?:account|user|profile|post|comment|item|file|message|page|entry|record|all|it|me)s?"
_WORD = re.compile(
    rf"(?:special:)?(?:[a-z]+[-_]|user|do)?({_LOG_OUT})(?:[-_]?{_THING})?"
    rf"|(?:{_THING}[-_]?|do[-_]?)?({_DELETE})(?:[-_]?(?:{_THING}|confirm))?"
)
_OF_A_RECORD = re.compile(rf"/({_DELETE})[-_][a-z]+/\d+/?$")
# Where /delete or /logout is a page about the matter, unless the URL also names a record, a script or a nonce.
_READING = re.compile(r"/(?:docs?|documentation|help|faq|kb|manual|reference|guides?|tags?|cli|commands)/")
_ARTICLE = re.compile(rf"/(?:support|wiki|blog)/(?:.*/)?(?:{_DELETE})[^/]*/?$")
_OF_AN_APPLICATION = re.compile(rf"/\d+/(?:{_DELETE})|\.(?:php|aspx?|jsp|do|action|cgi|cfm)\b|nonce=|token=")
# A script's extension does not hide the word. A plain page's hides "delete": delete.html is something to read.
_EXTENSION = re.compile(r"\.(?:php|aspx?|jsp|do|action|cgi|cfm)\b|(?<=out|off)\.html?\b|;[^/]*")
_SEARCHES = ("q", "s", "query", "search", "tag", "title", "id")


def action_in(url: str) -> str | None:
    """The word by which a link logs a member out or deletes something, if it does."""
    _, _, path, query = urls.split(url)
    path, query = unquote(path).lower(), unquote(query).lower()
    if found := _OF_A_RECORD.search(path):
        return found[1]
    is_reading = (_READING.search(path) or _ARTICLE.search(path)) and not _OF_AN_APPLICATION.search(f"{path}?{query}")
    words = [] if is_reading else _EXTENSION.sub("", path).split("/")
    for pair in query.split("&"):
        name, _, value = pair.partition("=")
        words += [name] if name in _SEARCHES and ":" not in value else [name, value.rpartition("/")[2]]
    return next((found[1] or found[2] for word in words if (found := _WORD.fullmatch(word))), None)
