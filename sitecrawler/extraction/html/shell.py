"""Know an application's shell: a page that is empty until its scripts have run."""

import re
from copy import deepcopy

from turbohtml import Element

from sitecrawler.extraction.html.measures import is_longer
from sitecrawler.extraction.html.names import MAIN

_MOUNT_POINTS = (
    f"{MAIN}, app-root, [ng-view], [ui-view], "
    "div:is(#root, #app, #application, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root)"
)
_PICTURE = f":is({MAIN}) img[alt]:not([alt=''], [alt*=load i], [alt*=logo i])"
_LONGEST_SHELL = 400  # letters
_PLACEHOLDER = re.compile(
    r"(?:enabl|requires|activ|aktiv|turn on|without|habilit).{0,40}javascript|enable it"
    r"|javascript.{0,40}(?:enabl|disabl|required|needed|activ|aktiv|turned|not available|to run)"
    r"|^\W*(?:loading(?: \w+){0,3}(?= ?(?:\.\.|…))|(?:page |app |now )?loading|please wait|chargement|cargando"
    r"|wird geladen|lädt|загрузка|加载中|読み込み中|skip to (?:main )?content)\W*(?:please wait\W*)?$",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?…]) |\n")


def is_shell(body: Element, *, had_menus: bool) -> bool:
    """For a page that has scripts, once its furniture has gone."""
    if is_longer(body, _LONGEST_SHELL) or body.select_one(_PICTURE):
        return False
    if _says_nothing(body):
        # Menus with no room left for anything else are the page: a list of links.
        return not had_menus or any(map(_says_nothing, body.select(f"div[id], {_MOUNT_POINTS}")))
    frame_only = _says_nothing(deepcopy(body).remove("header, [role=banner], h1, a"))
    return frame_only and any(map(_says_nothing, body.select(_MOUNT_POINTS)))


def _says_nothing(element: Element) -> bool:
    return all(_PLACEHOLDER.search(part) for part in _SENTENCE_END.split(element.to_text()) if part.strip())
