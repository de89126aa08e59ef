"""Soft 404s, login walls and block pages: answers of 200 in place of the page that was asked for."""

import re
from urllib.parse import unquote

from sitecrawler.discovery import urls
from sitecrawler.model.records import NotFoundPage

_CHALLENGE = re.compile(
    r"(just a moment(\.\.\.|…)|attention required! \| cloudflare|checking your browser|pardon our interruption"
    r"|are you a (human|robot)|verif(y|ying) (that )?you are (a )?human|human verification|request rejected"
    r"|ddos-guard|access denied|error: the request could not be satisfied)\W*",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    r"^(?:login|sso)\.|/(?:wp-)?(?:log[_-]?[io]n|sign[_-]?in|auth|authorize|sso|password)(?:\.\w+|/)?$", re.IGNORECASE
)
_APOLOGY = re.compile(r"error|went wrong|try again|fail|unavailable|unable to|could ?n.?t|loading|oops", re.IGNORECASE)
_FIGURE = re.compile(r"\b(?=[A-Za-z]*[0-9])[A-Za-z0-9]+")
_ERROR_PATH = re.compile(r"404|not.?found|error|missing", re.IGNORECASE)
_SCREEN = 400  # characters, as many as an application's error screen may have


def is_error_address(url: str) -> bool:
    """Whether a redirect to `url` is how a site says "not found"."""
    return bool(_ERROR_PATH.search(urls.split(url)[2]))


def is_login(typed: str, landed: str, text: str) -> bool:
    """Whether the start URL led to a page for logging in."""
    return (
        len(text) < 2 * _SCREEN
        and bool(_LOGIN.search(urls.key(landed).partition("?")[0]))
        and not _LOGIN.search(urls.key(typed))
    )


def is_error_screen(text: str, stored_length: int) -> bool:
    """Whether a rendered page, for which something did not load, shows less than its content."""
    return not text or len(text) < stored_length / 2 or (len(text) < _SCREEN and bool(_APOLOGY.search(text)))


def is_challenge(title: str | None, text: str) -> bool:
    """Whether this is a bot wall's short page."""
    return len(text) < 1000 and bool(_CHALLENGE.fullmatch(title or ""))


def is_soft_404(page: NotFoundPage, url: str, text: str) -> bool:
    """Whether `text` is the site's not-found page, which may quote `url` or a reference number."""
    if len(text) > len(page.text) + urls.MAX_LENGTH:
        return False
    folder, _, token = page.url.rpartition("/")
    whole = url.removeprefix(f"{folder}/")
    path = whole.partition("?")[0]
    quotes = {whole, path, path.rstrip("/"), path.rstrip("/").rpartition("/")[2]}
    forms = {page.text.replace(token, form) for quote in quotes for form in (quote, unquote(quote))}
    return _FIGURE.sub("", text) in (_FIGURE.sub("", form) for form in forms)
