"""Notices: short texts that speak of a missing page, maintenance, a login or an error.

The words are broad, so they never decide alone. reconcile/walls.py also asks what the page said before, and what the
site's other pages say.
"""

import re

from sitecrawler.model.records import Notice

LONGEST_NOTICE = 3000  # characters, with its trimmings
TINY = 400  # characters of a text that is hardly more than a heading and a sentence


def _words(spaced: str, unspaced: str) -> re.Pattern[str]:
    """A pattern for lower case. `unspaced` is for the scripts in which a word need not stand between spaces."""
    return re.compile(rf"\b(?=\w)(?:{spaced})\b | {unspaced}", re.VERBOSE)


# The first kind that matches is taken, since a not-found page may well go on to suggest logging in.
_KINDS: dict[Notice, re.Pattern[str]] = {
    "missing": _words(
        r"""not\ found | can(?:no|.)t\ be\ found | (?:does\ not|doesn.t|no\ longer)\ exists? | 404
          | nicht\ gefunden | introuvable | no\ encontrad\w*""",
        r"找不到 | 見つかりません",
    ),
    "maintenance": _words(
        r"""maintenance | back\ (?:soon|shortly) | right\ back | wartung\w* | mantenimiento | manutenzione | manutenção
          | onderhoud | przerwa\ techniczna | bakım\w* | технические\ работы""",
        r"维护 | 維護 | メンテナンス | 점검 | صيانة",
    ),
    "login": _words(
        r"""(?:log|sign)(?:ged|ed)?[\ -]?(?:in|on) | password | session\ (?:has\ )?expired | unauthori[sz]ed | 401
          | access\ denied | forbidden | permission | 403 | members?[\ -]only | (?:subscriber|member)s | subscribe\ to
          | anmeld\w+ | einloggen | mitglieder\w* | abonnenten | connectez | connecter | abonnés
          | inici\w+\ sesión | suscriptores | accedi | inloggen | zaloguj | giriş\ yap\w* | войдите | войти""",
        r"登录 | 登入 | ログイン | 로그인 | تسجيل\ الدخول",
    ),
    "error": _words(
        r"""error | exception | went\ wrong | try\ again | unavailable | temporarily | oops | timed\ out
          | under\ construction | suspended | 50[0234] | bad\ gateway | database\ connection | captcha
          | too\ many\ (?:requests|connections) | fehler | nicht\ (?:verfügbar|erreichbar) | erreur | indisponible
          | no\ disponible\w* | errore | erro | indisponível | fout | błąd | hata | ошибка | недоступ\w+""",
        r"错误 | 錯誤 | エラー | 오류 | خطأ",
    ),
}


def notice_in(title: str | None, text: str) -> Notice:
    """What a short text speaks of. Empty for a long one, and for one that speaks of none of these."""
    if len(text) >= LONGEST_NOTICE:
        return ""
    words = f"{title or ''}\n{text}".lower()
    for kind, pattern in _KINDS.items():
        if pattern.search(words):
            return kind
    return ""
