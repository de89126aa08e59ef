"""Tell a consent dialog from a cookie policy, a recipe or a manual's chapter, which share its names and words."""

import re

from turbohtml import Element

from sitecrawler.extraction.html.names import MAIN, label

CONSENT_NAMES = frozenset(
    (
        *("cookie", "cookies", "cookiebar", "cookiebanner", "cookieconsent", "cookienotice", "cookiebot", "consent"),
        *("gdpr", "onetrust", "didomi", "usercentrics", "cmplz", "cky", "cli", "dialog", "alertdialog", "<dialog>"),
    )
)
_SUBJECT = re.compile(r"cookie|consent|ciastecz|куки|クッキー")
_DIALOG_LABEL = re.compile(
    r"onetrust|cookiebot|didomi|usercentrics|cmplz|cky-|cli-modal|moove_gdpr"
    r"|(?:cookies?|consent|gdpr)[-_]*(?:banner|bar|notice|consent|pop|modal|dialog|law|overlay|message)"
)
_ANSWER = re.compile(
    r"\W*(?:i |yes,? |alle |tout |j')?(?:ac+e[pt]+|agree|allow|ok\b|okay|got it|understand|reject|decline|dismiss"
    r"|akzept|zustimm|einverstanden|akkoord|godk|прин|согла|同意|接受)",
    re.IGNORECASE,
)


def is_consent_dialog(element: Element) -> bool:
    if element.select_one(MAIN) or not _SUBJECT.search(element.text.lower()):
        return False
    floats = element.matches("dialog, [role$=dialog]")
    if not floats and element.select_one("h1, pre"):
        return False
    aside = not element.closest(f"{MAIN}, article")
    if aside and _DIALOG_LABEL.search(label(element)):
        return True
    controls = element.select("button, a" if aside or floats else "button")
    return any(_ANSWER.match(control.text) for control in controls)
