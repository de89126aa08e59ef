"""Choose the content of a busy page, block by block."""

from itertools import islice, pairwise

from turbohtml import Element

from sitecrawler.extraction.html.blocks import Block, Box, cut
from sitecrawler.extraction.html.facts import CONTACT
from sitecrawler.extraction.html.names import HEADINGS
from sitecrawler.extraction.html.scorer import score

_LIKELY = 0.4  # under a half, because losing content is worse than keeping boilerplate
_POSSIBLE = 0.1
_TECHNICAL = 5  # pieces of code
_SHORT_PAGE = 600  # characters; too few to hide much, or to judge by
_STUB_SIZE = 1000  # characters
_STUB_SHARE = 0.3
_LONGEST_CONTACT = 200  # characters


def trim_busy(body: Element) -> None:
    blocks, boxes = cut(body)
    if not blocks or boxes[0].size <= _SHORT_PAGE:
        return
    chances = score(blocks, boxes)
    # Manuals are rare among the pages that the scorer learned from, and their reference parts look like listings.
    technical = len(list(islice(body.iter_elements(("code", "pre")), _TECHNICAL))) == _TECHNICAL
    for threshold in (_POSSIBLE,) if technical else (_LIKELY, _POSSIBLE):
        keep = [chance > threshold for chance in chances]
        size = sum(block.size for block, kept in zip(blocks, keep, strict=True) if kept)
        if size > min(_STUB_SIZE, _STUB_SHARE * boxes[0].size):
            _keep_structure(blocks, keep, chances)
            _keep_answers(blocks, keep)
            _remove_others(blocks, boxes, keep)
            return


def _keep_structure(blocks: list[Block], keep: list[bool], chances: list[float]) -> None:
    """Add what a reader would miss: the title, code, tables, ways of contact, and the gaps in running text."""
    first: dict[Box, int] = {}
    last: dict[Box, int] = {}
    for number, block in enumerate(blocks):
        if keep[number]:
            first.setdefault(block.box, number)
            last[block.box] = number
    following = False
    for number in reversed(range(len(blocks))):
        block = blocks[number]
        following = keep[number] = (
            keep[number]
            or block.tag in ("h1", "pre")
            or (block.tag == "table" and block.link_size < block.size / 2)
            or (block.box in first and first[block.box] < number < last[block.box])
            or (block.tag in HEADINGS and following)
            or (
                chances[number] > _POSSIBLE and block.size < _LONGEST_CONTACT and CONTACT.search(block.text) is not None
            )
        )


def _keep_answers(blocks: list[Block], keep: list[bool]) -> None:
    """A heading or a question is never left without the text under it."""
    opened: Box | None = None
    for number, (before, block) in enumerate(pairwise(blocks), 1):
        asked = keep[number - 1] and before.tag != "h1" and (before.tag in HEADINGS or before.text.endswith("?"))
        answers = (asked or block.box is opened) and block.tag not in HEADINGS and block.link_size < block.size / 2
        opened = block.box if answers and not keep[number] else None
        keep[number] |= answers


def _remove_others(blocks: list[Block], boxes: list[Box], keep: list[bool]) -> None:
    """A box with nothing wanted in it goes whole, and takes its pictures and rules along."""
    wanted: set[Box | None] = {block.box for block, kept in zip(blocks, keep, strict=True) if kept}
    for box in reversed(boxes):
        if box in wanted:
            wanted.add(box.parent)
    for box in boxes:
        if box not in wanted and box.parent in wanted:
            box.element.clear()
    for block, kept in zip(blocks, keep, strict=True):
        if not kept and block.box in wanted:
            for node in block.nodes:
                node.extract()
