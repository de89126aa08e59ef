"""Trimming takes a page's edges. These rules put back what the scorer would take from its middle, or from a series."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from turbohtml import Element, Node

from sitecrawler.extraction.html.choose.blocks import Block, Box
from sitecrawler.extraction.html.choose.prompts import is_prompt
from sitecrawler.extraction.html.tree.names import HEADINGS

_PARAGRAPHS = ("p", "ul", "ol", "dl", "table")
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
_LONGEST_LABEL = 40  # characters; a label that stands more than twice on a page is its template's, as "Reply" is
_NEARBY = 2  # boxes to leave and enter, on the way from one kept block to the next
_NUMBERED_PLACE = re.compile(r"#[\w-]*\d")  # as in the link to one reply: #note-3
_DEEPEST_REPLY = 8  # elements from such a link up to its reply


def keep_the_middle(blocks: list[Block], keep: list[bool], sure: list[int]) -> None:
    """Changes `keep`. `sure` has the numbers of the blocks that the scorer itself chose."""
    says_something = _Sayings(blocks)
    for start, end in pairwise(sure):
        gap = [number for number in range(start + 1, end) if not keep[number] and says_something(number)]
        is_nearby = bool(gap) and _steps(blocks[start].box, blocks[end].box) <= _NEARBY
        for number in gap:
            keep[number] = blocks[number].tag in _PARAGRAPHS or (is_nearby and _is_sentence(blocks[number]))
    for series in _series(blocks):
        _keep_series(blocks, keep, series, says_something)


def keep_replies(body: Element, blocks: list[Block], boxes: list[Box], keep: list[bool]) -> None:
    """Every reply of a thread or a ticket, however short. Whatever its class, a reply has a link to its own place."""
    replies = _replies(body, boxes)
    if not replies:
        return
    for box in boxes:
        if box.parent in replies:
            replies.add(box)
    says_something = _Sayings(blocks)
    for number, block in enumerate(blocks):
        if keep[number] or block.box not in replies:
            continue
        is_said = block.tag in (*_PARAGRAPHS, "pre") or _is_sentence(block)
        # Two replies may well say the same, as "Thanks." or "+1" do.
        has_own_words = says_something(number) or (block.tag == "p" and not block.link_size)
        is_whole_reply = block.nodes[0] == block.box.element and block.link_size < block.size
        keep[number] = (is_said and has_own_words) or (is_whole_reply and _holds_paragraph(block))


class _Sayings:
    """Tells by its number whether a block says something: not links, "Share this" or the like, or a template's label."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._counts = Counter([block.text for block in blocks if block.size < _LONGEST_LABEL])

    def __call__(self, number: int) -> bool:
        block = self._blocks[number]
        return 2 * block.link_size < block.size and self._counts[block.text] <= 2 and not is_prompt(block.text)


def _is_sentence(block: Block) -> bool:
    return block.text.endswith(_SENTENCE_ENDS) and not block.text.endswith("..")


def _holds_paragraph(block: Block) -> bool:
    node = block.nodes[0]
    return _is_sentence(block) or (isinstance(node, Element) and node.select_one("p") is not None)


def _steps(one: Box, other: Box) -> int:
    """How many boxes with several blocks stand around only one of the two. Mere wrappers do not count."""
    apart = set(_boxes_around(one)) ^ set(_boxes_around(other))
    return sum(1 < box.count < box.parent.count for box in apart if box.parent)


def _boxes_around(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _series(blocks: list[Block]) -> Iterator[list[int]]:
    """The numbers of the blocks that are marked up alike: the paragraphs of an article, the rows of a list."""
    kind_of = cache(lambda box: _kind(box.element))
    alike: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
    for number, block in enumerate(blocks):
        box = block.box
        if block.tag not in HEADINGS and box.parent:
            alike[block.tag, kind_of(box), kind_of(box.parent)].append(number)
    return (numbers for numbers in alike.values() if len(numbers) > 2)


def _kind(element: Element) -> str:
    """Entries may differ in their later classes, which number them."""
    return f"{element.tag}.{(element.attr('class') or '').partition(' ')[0]}"


def _keep_series(blocks: list[Block], keep: list[bool], series: list[int], says_something: _Sayings) -> None:
    kept = [number for number in series if keep[number]]
    if len(kept) < 2 or len(kept) == len(series):
        return
    is_mostly_kept = 2 * sum(blocks[number].size for number in kept) > sum(blocks[number].size for number in series)
    if not is_mostly_kept:
        return
    last = kept[-1]
    for number in series:
        if number < kept[0] or keep[number] or not says_something(number):
            continue
        block = blocks[number]
        # An article goes on for as long as its paragraphs do, in its own box or in one like it nearby.
        is_paragraph = block.tag == "p" and _is_sentence(block)
        if number < last or (is_paragraph and _steps(blocks[last].box, block.box) <= _NEARBY):
            keep[number], last = True, max(last, number)


def _replies(body: Element, boxes: list[Box]) -> set[Box]:
    """Boxes that stand side by side, are marked up alike, and each link to a numbered place of their own."""
    links = [link for link in body.select("a[href*='#']") if _NUMBERED_PLACE.search(link.attr("href") or "")]
    if not links:
        return set()
    box_of: dict[Node, Box] = {box.element: box for box in boxes}
    # By their parent and their kind, the boxes around such links, each with the first target in it.
    rows: defaultdict[tuple[Box | None, str], dict[Box, str | None]] = defaultdict(dict)
    replies = set()
    for link in links:
        if link.closest("sup, p"):
            continue  # a footnote's mark, or a reference in a sentence
        around = [box_of[node] for node in list(link.ancestors)[:_DEEPEST_REPLY] if node in box_of]
        for box in around:
            rows[box.parent, _kind(box.element)].setdefault(box, link.attr("href"))
        if link.text.strip() == "#1":  # the only reply so far, which has no other to stand beside
            replies.update([box for box in around if box.element.select_one("p")][:1])
    for row in rows.values():
        if len(set(row.values())) > 1:
            replies.update(box for box in row if not box.element.select_one("h1"))
    return replies
