"""Soft 404s, login walls, maintenance and block pages: answers of 200 in place of the page that was asked for."""

import re
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import quote, unquote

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
# Matched against lower case. It can be broad: a match only puts a page in doubt, and only one that lost half its text.
_NOTICE = re.compile(
    r"""\b(?=\w)(?: error | exception | went\ wrong | try\ again | unavailable | temporarily | oops | timed\ out
      | maintenance | back\ (?:soon|shortly) | right\ back | under\ construction | suspended
      | not\ found | can(?:no|.)t\ be\ found | 40[134] | 50[0234] | bad\ gateway | database\ connection
      | too\ many\ (?:requests|connections) | access\ denied | forbidden | unauthori[sz]ed | permission
      | (?:log|sign)(?:ged|ed)?[\ -]?(?:in|on) | password | captcha | session\ (?:has\ )?expired
      | members?[\ -]only | (?:subscriber|member)s | subscribe\ to
      | fehler | wartung\w* | anmeld\w+ | einloggen | nicht\ (?:gefunden|verfügbar|erreichbar) | mitglieder\w*
      | abonnenten | erreur | indisponible | introuvable | connectez | connecter | abonnés
      | mantenimiento | no\ (?:encontrad|disponible)\w* | inici\w+\ sesión | suscriptores
      | errore | manutenzione | accedi | erro | manutenção | indisponível
      | fout | onderhoud | inloggen | błąd | przerwa\ techniczna | zaloguj | hata | bakım\w* | giriş\ yap\w*
      | ошибка | недоступ\w+ | технические\ работы | войдите | войти )\b""",
    re.VERBOSE,
)
# In these scripts a word need not stand between spaces.
_UNSPACED_NOTICE = re.compile(
    r"""错误 | 錯誤 | 维护 | 維護 | 登录 | 登入 | エラー | メンテナンス | ログイン
    | 오류 | 점검 | 로그인 | خطأ | صيانة | تسجيل\ الدخول""",
    re.VERBOSE,
)
_FIGURE = re.compile(r"\b(?=[A-Za-z]*[0-9])[A-Za-z0-9]+")
_ERROR_PATH = re.compile(r"404|not.?found|error|missing", re.IGNORECASE)
_SCREEN, _LONGEST_NOTICE = 400, 3000  # characters: of an application's error screen, and of a notice with its trimmings
_ADDRESS = "\0"  # in a not-found page, where it quotes the address that was asked for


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


def says_not_found(text: str) -> bool:
    """Whether a line or two say no more than that there is no such page."""
    return len(text) < _SCREEN / 2 and bool(re.match(r"(?i)\W*(?:(?:error )?404\b|(?:page )?not found)", text))


def is_challenge(title: str | None, text: str) -> bool:
    """Whether this is a bot wall's short page."""
    return len(text) < 1000 and bool(_CHALLENGE.fullmatch(title or ""))


def reads_as_notice(title: str | None, text: str) -> bool:
    """Whether a short text speaks of an error, a login or maintenance."""
    if len(text) >= _LONGEST_NOTICE:
        return False
    words = f"{title or ''}\n{text}".lower()
    return bool(_NOTICE.search(words) or _UNSPACED_NOTICE.search(words))


def without_address(url: str, text: str) -> str:
    """A site's answer for a made-up `url`, with the URL's last segment replaced by a mark, and figures removed."""
    return _FIGURE.sub("", text.replace(url.rpartition("/")[2], _ADDRESS))


def not_found_page(folder: str, answers: Sequence[str], start_text: str) -> NotFoundPage | None:
    """What the `answers` for several made-up URLs in `folder` have in common. None if a real page could match that.

    They may differ in one stretch, such as a box of pages that "you may like".
    """
    if len(set(answers)) == 1:
        page = NotFoundPage(folder, answers[0])
        return None if is_soft_404(page, f"{folder}/", start_text) else page
    lines = [answer.split("\n") for answer in answers]
    head, tail = _shared_opening(lines), _shared_opening([one[::-1] for one in lines])[::-1]
    own = "\n".join(line for line in head + tail if line not in _FIGURE.sub("", start_text))
    if not (len(own) > 60 or reads_as_notice(None, own)):
        return None
    return NotFoundPage(folder, "\n".join(head), "\n".join(tail), 2 * max(map(len, answers)))


def is_soft_404(page: NotFoundPage, url: str, text: str) -> bool:
    """Whether `text` is the site's not-found page, which may quote `url` or a reference number."""
    if len(text) > (page.longest or len(page.opening)) + urls.MAX_LENGTH:
        return False
    whole = url.removeprefix(f"{page.folder}/")
    path = whole.partition("?")[0]
    quotes = {whole, path, path.rstrip("/"), path.rstrip("/").rpartition("/")[2]}
    text = _FIGURE.sub("", text)
    for form in {form for one in quotes for form in (one, unquote(one), quote(one, safe=""))}:
        opening, ending = (_FIGURE.sub("", part.replace(_ADDRESS, form)) for part in (page.opening, page.ending))
        fits = len(text) <= page.longest + 2 * len(form) and text.startswith(opening) and text.endswith(ending)
        if fits if page.longest else text == opening:
            return True
    return False


def _shared_opening(texts: list[list[str]]) -> list[str]:
    shared = [lines[0] for lines in takewhile(lambda lines: len(set(lines)) == 1, zip(*texts, strict=False))]
    # An item of the list that varies may have come first each time by chance.
    while shared and (not shared[-1] or re.match(r"[-.] ", shared[-1])):
        shared.pop()
    return shared
