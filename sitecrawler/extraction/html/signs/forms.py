"""A bare form, such as a login or "Write a review", asks and says nothing."""

import re

from turbohtml import Element

from sitecrawler.extraction.html.trace import without
from sitecrawler.extraction.html.tree.facts import CONTACT, PRICE
from sitecrawler.extraction.html.tree.measures import is_longer

# On a form that had a field to write in, since those are removed early. A "gate" is to log in or to search.
_MARK = "data-asks"
_GATE_FIELDS = "input:is([type=password i], [type=search i], [name=q])"
_FIELDS = f"textarea, input[type=email i], {_GATE_FIELDS}"
_ASKING = f"label, legend, button, a, h1, h2, h3, h4, h5, h6, form[{_MARK}=gate]"
_DIGIT = re.compile(r"\d")
_LONGEST_LABEL = 4  # words
_MOST_LABELS = 1  # beside the form and the title, such as the price of what is reviewed
_LONGEST_GATE = 400  # letters, with its hints on how to fill it in


def mark_forms(body: Element) -> None:
    for form in body.iter_elements("form"):
        if form.select_one(_FIELDS):
            is_gate = form.select_one(_GATE_FIELDS) is not None and form.select_one("h1, table, li + li") is None
            form.attrs[_MARK] = "gate" if is_gate else ""


def has_form(content: Element) -> bool:
    return content.select_one(f"form[{_MARK}] :is(label, legend)") is not None


def is_bare_form(content: Element) -> bool:
    """Whether the chosen content is a form, with no sentence, figure, picture or way of contact in it or beside it."""
    if not has_form(content) or content.select_one("pre:not(:empty), img[alt]:not([alt=''])"):
        return False
    forms = content.select(f"form[{_MARK}]")
    if CONTACT.search(content.text) or any(map(_holds_content, forms)):
        return False
    if any(map(_says_something, without(content, _ASKING).stripped_strings)):
        return False
    if any(_DIGIT.search(one.text) for one in content.select("label, legend, h2, h3, h4, h5, h6")):
        return False
    beside = without(content, f"form[{_MARK}]")
    # A page on which something can be bought is that thing's own, however little it says.
    if beside.select_one("form") and PRICE.search(beside.text):
        return False
    return len(list(beside.stripped_strings)) <= _MOST_LABELS + len(beside.select("h1, h2, h3"))


def _holds_content(form: Element) -> bool:
    """Some software puts a whole page into one form."""
    is_long_gate = form.attr(_MARK) == "gate" and is_longer(form, _LONGEST_GATE)
    return is_long_gate or PRICE.search(form.text) is not None or form.select_one("td + td + td") is not None


def _says_something(text: str) -> bool:
    # A script without spaces has about two letters to a word.
    words = len(text.split()) if text.isascii() or " " in text else len(text) // 2
    return words > _LONGEST_LABEL or (_DIGIT.search(text) is not None and not PRICE.search(text))
