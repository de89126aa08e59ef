"""Remove what no reader reads on any page: code for the browser, form controls, icons and permalinks."""

import re

from turbohtml import Element

_NEVER_TEXT = (
    *("script", "style", "svg", "iframe", "noembed", "canvas", "video", "audio", "title"),
    *("select", "datalist", "input", "annotation", "annotation-xml", "rp"),
)
# Led by tags, because those are far cheaper to test than classes.
_DECORATION = (
    "span:is(.sr-only, .screen-reader-text, .visually-hidden, .mw-editsection, .linenos, .lineno), "
    "i.material-icons, a.skip-link, td:is(.linenos, .gutter, .rouge-gutter)"
)
_LONGEST_DECORATION = 60  # letters
_LONGEST_COMMAND = 25  # characters
_LONGEST_NOTICE = 400  # characters
_PERMALINKS = ("#", "¶", "§", "🔗", "\u200b")
_LETTER = re.compile(r"[^\W\d]")
_FOLDS = re.compile(r"accord|faq|collaps|question|\btab", re.IGNORECASE)
_ABOUT_SCRIPTS = re.compile(r"javascript|\bJS\b|browser", re.IGNORECASE)


def remove_unread(body: Element) -> None:
    for element in list(body.iter_elements(("template", "noscript", "textarea"))):
        if element.tag == "template" and element.attr("shadowrootmode"):
            element.replace_with(*[node for fragment in element for node in fragment])
        elif element.tag == "textarea" and "readonly" in element.attrs:
            element.tag = "pre"
        elif element.tag != "noscript":
            element.extract()
    for element in list(body.iter_elements(_NEVER_TEXT)):
        element.extract()
    for fallback in list(body.iter_elements("noscript")):
        text = " ".join(fallback.text.split())
        if len(text) < _LONGEST_NOTICE and (not text or _ABOUT_SCRIPTS.search(text)):
            fallback.extract()
    for element in body.select(_DECORATION):
        if len(element.re(_LETTER)) < _LONGEST_DECORATION:
            element.extract()
    for link in body.select("a[href^='#']"):
        if link.text.strip() in _PERMALINKS:
            link.extract()


def remove_commands(body: Element) -> None:
    """Remove buttons such as "Share", and keep those that are a question, a tab's name or part of a sentence."""
    for button in list(body.iter_elements("button")):
        text = " ".join(button.text.split())
        if len(text) > _LONGEST_COMMAND or text.endswith(("?", "？")) or _FOLDS.search(button.attr("class") or ""):
            continue
        if not button.closest("p, h1, h2, h3, h4, h5, h6, dt, th, button[aria-controls], [role=tab]"):
            button.extract()
