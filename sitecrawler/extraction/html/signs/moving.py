"""The parts of a page that move with no edit: an age, a count of views, a build's date, a box of other pages' cards.

They stay in the text. A change to them alone is no change of the page.
"""

import re
from copy import deepcopy

from turbohtml import Element, Text

from sitecrawler.extraction.html.normalise.ages import AGE, IN_AN_AGE
from sitecrawler.extraction.html.tree.facts import PRICE
from sitecrawler.extraction.html.tree.measures import is_longer, letters, link_letters
from sitecrawler.extraction.html.tree.names import label

# Classes are in English, whatever the page's language.
_STEMS = "view count hits updated modified build ago related recommend similar upsell".split()
_COUNTER = re.compile(
    r"(?<![a-z])(?:views(?![-_])|hits|(?:view|post|topic|visit|read|like|download)s?[-_]*count(?:er)?)(?![a-z])"
)
_CLOCK = re.compile(r"(?<![a-z])(?:(?:time[-_]?)?ago|last[-_]?(?:updated|modified)|build[-_]?(?:date|time))(?![a-z])")
_OTHER_PAGES = re.compile(r"(?<![a-z])(?<!--)(?:related|recommend(?:ed|ations)|similar|upsells?)(?![a-z])")
_FIGURES = re.compile(r"\d+")
_DAY = r"\b\d\d?(?:st|nd|rd|th|er)?[.,]*"
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR = r"(?:19|20)\d\d\b"
_TIME_OR_DATE = re.compile(
    rf"""\d+ (?:(?:[-/:]|[.年月]\s?)\d+)+ (?:\s?[ap]\.?m\b)?
       | (?:{_DAY}\s (?:de\s)?)? \b[^\W\d]+[.,]?\s (?:{_DAY}\s|de\s)? {_YEAR}  # in any language
       | {_DAY}\s{_MONTH} | {_MONTH}\s{_DAY}""",
    re.IGNORECASE | re.VERBOSE,
)
_VERSION = re.compile(r"(?<![\d.])\d+\.\d(?![\d.])|(?<![\d.])\d+\.\d\.\d\d?(?![\d.])")  # unlike a date or a price
_VIEWS = r"views|hits|aufrufe|vues|visualizzazioni|visualizações|weergaven|просмотр(?:ов|ы|а)|阅读|閲覧数"
_COUNT = r"\d[\d.,]*(?<!000)(?:(?<!0)[kKM])?"  # a round figure is what a plan allows
_MOVING_WORDS = re.compile(
    rf"(?:^|(?<=[·•] ))(?:(?:{_VIEWS}) ?[:：] ?{_COUNT}|{_COUNT} (?:{_VIEWS}))(?= [·•]|$)|{AGE.pattern}", re.IGNORECASE
)
# Each match has one of these, which are far quicker to look for.
_IN_MOVING_WORDS = (*_VIEWS.replace("(?:ов|ы|а)", "").split("|"), *IN_AN_AGE)
_MAY_MOVE = re.compile("|".join(_IN_MOVING_WORDS))
_BYLINE = re.compile(r"(?i)(?:last )?(?:posted|added|updated|edited|asked|answered|published|created)\b")
_LONGEST_LINE = 80  # letters
_FIGURE_OR_AGE = re.compile(r"\d| ago")
_AGE_IN_CELL = re.compile(rf"(?<=\| )(?:{AGE.pattern})(?= \|)", re.IGNORECASE)
_LONGEST_BYLINE = 6  # words, besides the moving ones


def without_moving_parts(content: Element, cards: dict[str, str]) -> Element | None:
    """A copy of the chosen content without its moving parts. None if it has none.

    `cards` gets the text of each link in a box of other pages. Which of them are shown may move, and what they say not.
    """
    suspects = _selector_of_suspects(content)
    if not suspects:
        return None
    if not any(_is_clock(box) or _shows_other_pages(box) for box in content.select(suspects)):
        return None
    copy = deepcopy(content)
    for box in copy.select(suspects):
        if box.parent is None:
            continue  # it went with the text of a box around it
        if _shows_other_pages(box):
            for link in box.select("a[href]"):
                words = _MOVING_WORDS.sub("", " ".join(link.text.split()))
                href = link.attr("href") or ""
                cards[href] = cards.get(href) or words
            box.replace_with(Text(" "))
        elif _is_clock(box):
            moving = _FIGURES if _COUNTER.search(label(box)) else _TIME_OR_DATE
            box.text = moving.sub("", AGE.sub("", " ".join(box.text.split())))
    return copy


def _selector_of_suspects(content: Element) -> str:
    """For those of the stems that its classes have, since each stem slows the search. Empty if they have none."""
    classes = " ".join(map(str, set(content.xpath_iter("descendant::*/@class")))).lower()
    return ", ".join(f"[class*={stem} i]" for stem in _STEMS if stem in classes)


def without_moving_words(markdown: str) -> str:
    """Less each "Views: 12", "Ann · 12 views" and "Posted 3 days ago". In a table or a list they may be a plan's."""
    if " ago |" in markdown:
        markdown = _AGE_IN_CELL.sub("", markdown)
    lines = markdown.split("\n")
    short = [line for line in lines if 0 < len(line) <= _LONGEST_LINE]
    lowered = "\n".join(short).lower()
    if not any(word in lowered for word in _IN_MOVING_WORDS):
        return markdown
    steady = {line: _steady_line(line) for line in short if _MAY_MOVE.search(line.lower())}
    return "\n".join([steady.get(line, line) for line in lines])


def _steady_line(line: str) -> str:
    if line.startswith(("|", "-")) or not _FIGURE_OR_AGE.search(line):
        return line
    rest = _MOVING_WORDS.sub("", line)
    # In a sentence, "30 days ago" may be a deadline.
    is_sentence = line.rstrip().endswith((".", "!", "?", ":")) and not _BYLINE.match(line)
    if is_sentence or len(rest.split()) > _LONGEST_BYLINE:
        return line
    return rest


def _is_clock(element: Element) -> bool:
    """Whether it is a short line with a count or a time that moves by itself."""
    called = label(element)
    is_counter = _COUNTER.search(called) is not None
    if not is_counter and not _CLOCK.search(called):
        return False
    if is_longer(element, _LONGEST_LINE):
        return False
    if is_counter and len(element.text.split()) > _LONGEST_BYLINE:
        return False
    return not PRICE.search(element.text) and not _VERSION.search(element.text)


def _shows_other_pages(box: Element) -> bool:
    """Most of its text is links. A "recommended" plan or dose is not."""
    if not _OTHER_PAGES.search(label(box)):
        return False
    if len(box.select("a[href]")) < 2 or box.select_one("h1, pre, table"):
        return False
    if "download" in label(box) or _VERSION.search(box.text):
        return False
    title = box.select_one(":is(h2, h3, h4):not(a *, :has(a))")
    title_letters = 0 if title is None else letters(title)
    return 2 * link_letters(box) > letters(box) - title_letters
