"""Links that act on the site when they are followed. A crawl must change nothing."""

import re
from urllib.parse import unquote

from sitecrawler.discovery import urls

_LOG_OUT = r"(?:log|sign)[-_]?(?:out|off)|end[-_]?session|abmelden|d[eé]connexion|cerrar[-_]?sesi[oó]n|uitloggen"
_DELETE = r"delete|remove|destroy|trash|deactivate|revoke|unsubscribe"
_THING = r"(?:my[-_]?)?(?:account|user|profile|post|comment|item|file|message|page|entry|record|all|it|me)s?"
_WORD = re.compile(rf"(?:special:)?(?:{_THING}[-_]?|do[-_]?)?({_LOG_OUT}|{_DELETE})(?:[-_]?{_THING})?")
# Where /delete or /logout is a page about the matter.
_READING = re.compile(
    r"/(?:docs?|documentation|help|support|faq|kb|wiki(?!/special:)|manual|reference|guides?|blog|tags?)/"
)
# A script's extension does not hide the word. A plain page's hides "delete": delete.html is something to read.
_EXTENSION = re.compile(r"\.(?:php|aspx?|jsp|do|action|cgi|cfm)\b|(?<=out|off)\.html?\b")
_SEARCHES = ("q", "s", "query", "search", "tag", "title", "id")


def action_in(url: str) -> str | None:
    """The word by which a link logs a member out or deletes something, if it does."""
    _, _, path, query = urls.split(url)
    path = unquote(path).lower()
    words = [] if _READING.search(path) else _EXTENSION.sub("", path).split("/")
    for pair in unquote(query).lower().split("&"):
        name, _, value = pair.partition("=")
        words += [name] if name in _SEARCHES and ":" not in value else [name, value.rpartition("/")[2]]
    return next((found[1] for word in words if (found := _WORD.fullmatch(word))), None)
