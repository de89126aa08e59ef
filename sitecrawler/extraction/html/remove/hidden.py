"""Hidden states: the badges and messages that a page holds ready for a script to show, such as "Sold out" or "Thank you".

They are not true now, so they are not stated. Text that a reader can unfold is, and so is any hidden text that is too
long to be a message.
"""

import re
from collections import defaultdict
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element, Node

from sitecrawler.extraction.html.normalise.stock import SOLD_OUT
from sitecrawler.extraction.html.platforms import any_known
from sitecrawler.extraction.html.trace import drop
from sitecrawler.extraction.html.tree.measures import is_longer
from sitecrawler.extraction.html.tree.names import HEADINGS, MAIN, label

_HIDING_CLASSES = ("hidden", "hide", "is-hidden", "d-none")
_SUSPECTS = "[hidden], [style]:is([style*=none], [style*=hidden]), [class*=hid]:is(.hidden, .hide, .is-hidden), .d-none"
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
# As in "hidden md:block" and "d-none d-lg-flex": some sizes of screen show it.
_SHOWN_SOMETIMES = re.compile(r"(?::|\bd-\w+-)(?:block|flex|grid|inline|table|contents|visible)|\b(?:show|visible)-")
_ALWAYS_TRUE = f"[hidden=until-found], [role=tabpanel], [role=tooltip], {any_known('moved_by_script')}"
_FOLDED = re.compile(r"accord|collaps|answer|faq|spoiler|(?<![a-z])tab(?!l)|pane|slide|more|expand|tooltip|footnote")
_MESSAGE = re.compile(
    r"error|success|alert|badge|message|notice|warning|invalid|sold|stock|thank|status|(?<![a-z])state"
)
_POINTERS = ("aria-controls", "aria-owns", "data-target", "data-bs-target", "href", "for", "popovertarget", "onclick")
_OPENS = re.compile(r"toggle|expand|accord|collaps|question|trigger|more")
_CONTROLS = "a, button, summary, dt, [onclick], [aria-expanded], [role=button]"
_LONGEST_MESSAGE = 250  # letters
_SHORTEST_SERIES = 3
_LEVELS = 2  # from a hidden box up to the one that stands beside its opener


def remove_hidden_states(tree: Document, body: Element) -> None:
    hidden = [element for element in body.select(_SUSPECTS) if _is_hidden(element)]
    # By tag and class, the different texts that are hidden.
    series: defaultdict[tuple[str, str | None], set[str]] = defaultdict(set)
    short = [element for element in hidden if _is_short(element)]
    for element in short:
        series[_kind(element)].add(element.text.strip())
    openers, known = _Openers(tree), set(hidden)
    states = []
    for element in short:
        is_entry = _is_entry(element, known, len(series[_kind(element)]))
        if _is_called_message(element) or not (is_entry or openers.open(element)):
            states.append(element)
    for element in states:
        drop(element, "hidden state")


def _is_hidden(element: Element) -> bool:
    if "hidden" in element.attrs or _HIDING_STYLE.search(element.attr("style") or ""):
        return True
    classes = element.attr("class") or ""
    return not set(_HIDING_CLASSES).isdisjoint(classes.split()) and not _SHOWN_SOMETIMES.search(classes)


def _is_short(element: Element) -> bool:
    """Whether it could be a message at all."""
    if element.tag in ("td", "th"):
        return False  # without it, the cells after it would stand under the wrong headings
    if not is_longer(element, 0) or is_longer(element, _LONGEST_MESSAGE):
        return False
    # A page may hide itself until its script has run.
    is_content = element.select_one(f"h1, pre, table, {MAIN}") or element.closest("pre, textarea, noscript")
    return not is_content and not element.matches(_ALWAYS_TRUE)


def _is_called_message(element: Element) -> bool:
    if element.matches("[role=alert], [role=status], [aria-live]") or SOLD_OUT.fullmatch(element.text.strip(" .!\n\t")):
        return True
    called = label(element)
    return _MESSAGE.search(called) is not None and not _FOLDED.search(called)


def _kind(element: Element) -> tuple[str, str | None]:
    """Its tag, and its first class other than the one that hides it."""
    classes = (name for name in (element.attr("class") or "").split() if name not in _HIDING_CLASSES)
    return element.tag, next(classes, None)


def _is_entry(element: Element, hidden: set[Element], of_its_kind: int) -> bool:
    """Whether it is one of the rows, slides or answers that a script pages through or unfolds."""
    if of_its_kind >= _SHORTEST_SERIES and (_kind(element)[1] or element.tag in ("a", *HEADINGS)):
        return True
    if element.tag not in ("tr", "li", "dt", "dd", "article"):
        return False
    beside = (*islice(element.previous_siblings, 2), *islice(element.next_siblings, 2))
    return not hidden.isdisjoint(beside) or len(element.select("td")) > 1


class _Openers:
    def __init__(self, tree: Document) -> None:
        self._tree = tree

    def open(self, element: Element) -> bool:
        """Whether something on the page lets a reader unfold a hidden element."""
        if (name := element.attr("id")) and name in self._targets:
            return True
        if _FOLDED.search(label(element)):
            return True
        for box in islice((element, *element.ancestors), _LEVELS):
            before = next((node for node in box.previous_siblings if node.text.strip()), None)
            if before is not None:
                return _is_opener(before) or _is_cut_off(element) or _is_whole_section(before, box)
        return False

    @cached_property
    def _targets(self) -> set[str]:
        """The words, and so the ids, that the page's controls name."""
        controls = self._tree.select(", ".join("a[href^='#']" if name == "href" else f"[{name}]" for name in _POINTERS))
        named = " ".join(control.attr(name) or "" for control in controls for name in _POINTERS)
        return set(re.findall(r"[\w:.-]+", named))


def _is_opener(node: Node) -> bool:
    """A question, or a control that is made for unfolding."""
    if node.text.rstrip().endswith(("?", "？")):
        return True
    if not isinstance(node, Element) or is_longer(node, _LONGEST_MESSAGE):
        return False
    if node.matches("summary, dt, [aria-expanded]") or node.select_one("[aria-expanded]"):
        return True
    is_heading = node.tag in HEADINGS[1:]
    if is_heading and (node.matches(_CONTROLS) or node.select_one(_CONTROLS)):
        return True
    return _OPENS.search(f"{label(node)} {node.attr('onclick')}".lower()) is not None


def _is_whole_section(before: Node, box: Node) -> bool:
    """Whether a heading has nothing else under it."""
    after = next((node for node in box.next_siblings if node.text.strip()), None)
    is_last = after is None or (isinstance(after, Element) and after.tag in HEADINGS)
    return is_last and isinstance(before, Element) and before.tag in HEADINGS[1:]


def _is_cut_off(element: Element) -> bool:
    """Whether it is the rest of a text, before a link such as "Read more"."""
    after = next((node for node in element.next_siblings if node.text.strip()), None)
    if not isinstance(after, Element) or not after.matches(_CONTROLS):
        return False
    return _OPENS.search(f"{label(after)} {after.attr('onclick')} {after.text}".lower()) is not None
