"""Choose the content of a busy page or a post, block by block."""

from itertools import compress, islice

from turbohtml import Element

from sitecrawler.extraction.html.choose.blocks import Block, Box, cut
from sitecrawler.extraction.html.choose.comments import find_comments, head_comments, treat_replies_alike
from sitecrawler.extraction.html.choose.context import complete, is_contact
from sitecrawler.extraction.html.choose.features import distances, find_story
from sitecrawler.extraction.html.choose.middle import keep_the_middle
from sitecrawler.extraction.html.choose.posts import is_post, lists_posts
from sitecrawler.extraction.html.choose.repeats import find_repeats
from sitecrawler.extraction.html.choose.replies import keep_replies
from sitecrawler.extraction.html.choose.scorer import score
from sitecrawler.extraction.html.normalise.stock import STATE_MARK
from sitecrawler.extraction.html.normalise.tabs import LABEL_MARK
from sitecrawler.extraction.html.trace import drop, drop_children
from sitecrawler.extraction.html.tree.names import MAIN

# Under a half, because losing content is worse than keeping boilerplate. The scorer is surer of a page that is about
# one thing, as a post or a product is, than of a listing, a thread or a landing page.
_LIKELY_IN_STORY = 0.45
_LIKELY = 0.3
_POSSIBLE = 0.1
_SHORTEST_STORY = 300  # characters
_TECHNICAL = 5  # pieces of code
_SHORT_PAGE = 600  # characters; too few to hide much, or to judge by
# What is kept is a mere stub if it reaches neither this size nor this share of the page.
_STUB_SIZE = 1000  # characters
_STUB_SHARE = 0.3
_LEAST_OF_LANDMARK = 0.05  # of its characters


def trim_busy(body: Element, *, is_product: bool) -> None:
    areas = find_comments(body)
    blocks, boxes = cut(body)
    post = is_post(body)
    likely = _LIKELY_IN_STORY if post or is_product else _LIKELY
    keep = None
    if blocks and boxes[0].size > _SHORT_PAGE:
        keep = _choose(body, blocks, boxes, score(blocks, boxes), likely)
    if keep:
        keep_replies(body, blocks, boxes, keep, is_post=post)
        treat_replies_alike(body, areas, blocks, keep)
        for number in find_repeats(blocks, keep, technical=_is_technical(body)):
            keep[number] = False
            for node in blocks[number].nodes:
                drop(node, "second copy")
        _remove_others(blocks, boxes, keep)
    head_comments(areas)


def trim_post(body: Element, areas: list[Element]) -> None:
    """Drop what the scorer rejects around the text of a plainly built post, and nothing within that text."""
    blocks, boxes = cut(body)
    if not blocks or boxes[0].size <= _SHORT_PAGE or lists_posts(body, areas):
        return
    chances = score(blocks, boxes)
    promises = [chance * block.size for chance, block in zip(chances, blocks, strict=True)]
    story, promise = find_story(blocks, promises)
    if promise < max(_SHORTEST_STORY, sum(promises) / 3):
        return  # no one text is what the page is there for
    keep = _choose(body, blocks, boxes, chances, _LIKELY_IN_STORY)
    if not keep:
        return
    steps = distances(boxes, story)
    in_story = [not steps[block.box][0] for block in blocks]
    kept_of_story = [number for number, is_kept in enumerate(keep) if is_kept and in_story[number]]
    for number, block in enumerate(blocks):
        is_amid_story = bool(kept_of_story) and kept_of_story[0] < number < kept_of_story[-1]
        may_be_of_story = in_story[number] and chances[number] > _POSSIBLE
        if is_amid_story or may_be_of_story or is_contact(block):
            keep[number] = True
    keep_replies(body, blocks, boxes, keep, is_post=True)
    treat_replies_alike(body, areas, blocks, keep)
    _remove_others(blocks, boxes, keep)


def _is_technical(body: Element) -> bool:
    """Manuals are rare among the pages that the scorer learned from, and their reference parts look like listings."""
    return len(list(islice(body.iter_elements(("code", "pre")), _TECHNICAL))) == _TECHNICAL


def _choose(
    body: Element, blocks: list[Block], boxes: list[Box], chances: list[float], likely: float
) -> list[bool] | None:
    """Whether to keep each block. None if only a stub would be left, which means that the scorer is wrong."""
    enough = min(_STUB_SIZE, _STUB_SHARE * sum(block.size for block in blocks))
    technical = _is_technical(body)
    thresholds = (_POSSIBLE,) if technical else (likely, _POSSIBLE)
    for threshold in thresholds:
        keep = [chance > threshold for chance in chances]
        if sum(block.size for block in compress(blocks, keep)) > enough:
            sure = list(compress(range(len(blocks)), keep))
            _keep_tabs(body, blocks, keep)
            _keep_states(body, blocks, keep)
            complete(blocks, keep, chances, technical=technical)
            keep_the_middle(blocks, boxes, keep, sure)
            _keep_landmark(body, blocks, boxes, keep)
            return keep
    return None


def _keep_landmark(body: Element, blocks: list[Block], boxes: list[Box], keep: list[bool]) -> None:
    """The page says where its content is. If next to nothing of that is kept, the scorer is wrong."""
    mains = body.select(MAIN)
    landmarks = [box for box in boxes if box.element in mains] if mains else []
    landmark = max(landmarks, key=lambda box: box.size, default=None)
    if landmark is None:
        return
    kept_size = sum(blocks[number].size for number in landmark.numbers if keep[number])
    if kept_size < _LEAST_OF_LANDMARK * landmark.size:
        for number in landmark.numbers:
            keep[number] = True


def _keep_tabs(body: Element, blocks: list[Block], keep: list[bool]) -> None:
    """Tabs amid the kept text are part of it, however terse. A label then keeps the text under it."""
    labels = [heading for heading in body.iter_elements("h6") if LABEL_MARK in heading.attrs]
    if not labels:
        return
    holders = {holder for label in labels for holder in (label, *label.ancestors)}
    kept = list(compress(range(len(blocks)), keep))
    for number in range(kept[0], kept[-1]):
        block = blocks[number]
        if block.nodes[0] in holders and block.link_size < block.size / 2:
            keep[number] = True


def _keep_states(body: Element, blocks: list[Block], keep: list[bool]) -> None:
    """A disabled "Sold out" is too short for the scorer, and is what a reader most needs to know."""
    states = body.select(f"p[{STATE_MARK}]")
    if not states:
        return
    holders = {holder for state in states for holder in (state, *state.ancestors)}
    last = max(compress(range(len(blocks)), keep))
    for number, block in enumerate(blocks[:last]):
        if block.nodes[0] in holders:
            keep[number] = True


def _remove_others(blocks: list[Block], boxes: list[Box], keep: list[bool]) -> None:
    """A box with nothing wanted in it goes whole, and takes its pictures and rules along."""
    wanted: set[Box | None] = {block.box for block, kept in zip(blocks, keep, strict=True) if kept}
    for box in reversed(boxes):
        if box in wanted:
            wanted.add(box.parent)
    for box in boxes:
        if box not in wanted and box.parent in wanted:
            drop_children(box.element, "scorer")
    for block, kept in zip(blocks, keep, strict=True):
        if not kept and block.box in wanted:
            for node in block.nodes:
                if node.parent:  # otherwise another rule has dropped it
                    drop(node, "scorer")
