"""Choose the content of a busy page, block by block."""

from turbohtml import Element

from sitecrawler.extraction.html.blocks import Block, Box, cut
from sitecrawler.extraction.html.names import HEADINGS
from sitecrawler.extraction.html.scorer import score

_LIKELY = 0.35  # under a half, because losing content is worse than keeping furniture
_POSSIBLE = 0.1
_SHORT_PAGE = 600  # characters; too few to hide much, or to judge by
_STUB_SIZE = 1000  # characters
_STUB_SHARE = 0.3


def trim_busy(body: Element) -> None:
    blocks, boxes = cut(body)
    if not blocks or boxes[0].size <= _SHORT_PAGE:
        return
    chances = score(blocks, boxes)
    for threshold in (_LIKELY, _POSSIBLE):
        keep = [chance > threshold for chance in chances]
        size = sum(block.size for block, kept in zip(blocks, keep, strict=True) if kept)
        if size > min(_STUB_SIZE, _STUB_SHARE * boxes[0].size):
            _keep_structure(blocks, keep)
            _remove_others(blocks, boxes, keep)
            return


def _keep_structure(blocks: list[Block], keep: list[bool]) -> None:
    """Add what a reader would miss whatever its score: the title, code, tables, and the gaps in running text."""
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
        )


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
