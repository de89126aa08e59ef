"""Text that a script fetches or draws only on a click: the answers of a FAQ, and the further pages of a list."""

import re
from collections.abc import Callable

from turbohtml import Document, Element

from sitecrawler.extraction.html.tree.measures import is_longer
from sitecrawler.extraction.html.tree.names import label
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.summary import plural

# One tag each, so that the document's index of tags finds them.
_PAGERS = (
    "nav:is([class*=pag i], [aria-label*=pagina i])",
    *(f"{tag}[class*=pag i]:is([class*=pagin i], [class*=pager i])" for tag in ("ul", "div", "tr")),
)
_TURNS = "a, button, [onclick], [role=button]"
# These page through pictures or readers' opinions, and not through what the page is there for.
_BESIDE_CONTENT = re.compile(r"slide|carousel|swiper|slick|gallery|review|comment|testimonial|widget|sidebar|calendar")


def find_unanswered(tree: Document, is_declared: Callable[[str], bool]) -> Reason | None:
    """Questions whose panels are empty. `is_declared` says whether the page's data has the answer to one."""
    unanswered = []
    for button in tree.select("button[aria-expanded=false][aria-controls]"):
        question = " ".join(button.text.split())
        if question.endswith(("?", "？")) and not button.closest("nav, header, footer") and not is_declared(question):
            unanswered.append(button)
    if not unanswered:
        return None
    filled = {panel.attr("id") for panel in tree.select("[id]") if is_longer(panel, 0)}
    empty = [button for button in unanswered if button.attr("aria-controls") not in filled and _stands_alone(button)]
    if not empty:
        return None
    return Reason(Code.ON_CLICK, f"partial: a script gives the answer to {plural(len(empty), 'question')} on a click")


def find_script_pager(tree: Document) -> Reason | None:
    for pager in [pager for selector in _PAGERS for pager in tree.select(selector)]:
        turns = pager.select(_TURNS)
        has_second_page = any(turn.text.strip() == "2" for turn in turns)
        if has_second_page and not any(map(_has_address, turns)) and not _is_beside_content(pager):
            return Reason(Code.ON_CLICK, "partial: its further pages are behind a script, and have no address")
    return None


def _stands_alone(button: Element) -> bool:
    """Whether no text follows it in its own box, as an answer whose id is misspelt would."""
    heading = button.closest("h2, h3, h4, h5, h6, dt") or button
    after = next((node for node in heading.next_siblings if node.text.strip()), None)
    return after is None or after.text.strip().endswith(("?", "？"))


def _has_address(turn: Element) -> bool:
    target = (turn.attr("href") or "#").strip().lower()
    is_route = target.startswith(("#/", "#!/"))
    return is_route or not target.startswith(("#", "javascript:"))


def _is_beside_content(pager: Element) -> bool:
    for box in (pager, *pager.ancestors):
        # A wrapper of the whole page may be named for a widget that it has, as in "has-sidebar".
        if not isinstance(box, Element) or box.tag in ("main", "body") or box.select_one("h1"):
            return False
        if box.tag == "aside" or _BESIDE_CONTENT.search(label(box)):
            return True
    return False
