"""Trimming takes a page's edges. These rules put back what the scorer would take from its middle, or from a series."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from turbohtml import Element

from sitecrawler.extraction.html.choose.blocks import Block, Box
from sitecrawler.extraction.html.choose.prompts import is_prompt
from sitecrawler.extraction.html.choose.sayings import PARAGRAPHS, Sayings, is_sentence, kind_of
from sitecrawler.extraction.html.tree.facts import PRICE
from sitecrawler.extraction.html.tree.names import HEADINGS

_SHORTEST_SERIES = 3
_SHORTEST_ROW = 3
_SMALLEST_GRID, _WIDEST_GRID = 6, 6  # cells, and columns
_PARTS_OF_ENTRY = 3  # blocks
_LISTS = "ul, ol, table"
_NEARBY = 2  # boxes to leave and enter, on the way from one kept block to the next


def keep_the_middle(blocks: list[Block], boxes: list[Box], keep: list[bool], sure: list[int]) -> None:
    """Changes `keep`. `sure` has the numbers of the blocks that the scorer itself chose."""
    says_something = Sayings(blocks)
    for start, end in pairwise(sure):
        gap = [number for number in range(start + 1, end) if not keep[number]]
        if not gap:
            continue
        steps = _steps(blocks[start].box, blocks[end].box)
        is_running_text = not steps and blocks[start].tag in PARAGRAPHS and blocks[end].tag in PARAGRAPHS
        for number in gap:
            block = blocks[number]
            if says_something(number):
                if is_running_text or block.tag in PARAGRAPHS:
                    keep[number] = True
                elif steps <= _NEARBY:
                    keep[number] = is_sentence(block) or PRICE.search(block.text) is not None
            elif is_running_text:
                keep[number] = _is_caption(block)
    for series in _series(blocks):
        _keep_series(blocks, keep, series, says_something)
    _keep_entries(blocks, boxes, keep)
    _keep_grids(boxes, keep)
    _keep_quotations(blocks, keep)
    _keep_announced_lists(blocks, keep)


def _keep_grids(boxes: list[Box], keep: list[bool]) -> None:
    """A table that is made of boxes keeps all its cells or none, as a real one does. Its names are often mere links."""
    for box in boxes:
        if box.count < _SHORTEST_ROW:
            continue
        cells = slice(box.first, box.first + box.count)
        if box.count > sum(keep[cells]) >= box.count / 4 and _is_grid(box.element):
            keep[cells] = [True] * box.count


def _is_grid(element: Element) -> bool:
    """Whether its children are cells whose classes take turns, as `name`, `text`, `name`, `text` … do."""
    cells = [child for child in element if isinstance(child, Element)]
    if len(cells) < _SMALLEST_GRID or any(cell.tag != "div" for cell in cells):
        return False
    # The first row may be a head, and the other classes tend to name a row's colour.
    kinds = list(map(kind_of, cells))
    for width in range(2, min(_WIDEST_GRID, len(cells) // 3) + 1):
        body = kinds[width:]
        if len(cells) % width == 0 and len(set(body[:width])) == width and body[width:] == body[:-width]:
            return True
    return False


def _keep_quotations(blocks: list[Block], keep: list[bool]) -> None:
    """A quotation that follows a kept paragraph is a part of that text, even at its end."""
    for number, (before, block) in enumerate(pairwise(blocks), 1):
        if keep[number] or not keep[number - 1]:
            continue
        if before.tag != "p" or _steps(before.box, block.box) > _NEARBY:
            continue
        node = block.nodes[0]
        if isinstance(node, Element):
            keep[number] = bool(node.closest("blockquote") or node.select("blockquote"))


def _keep_announced_lists(blocks: list[Block], keep: list[bool]) -> None:
    """A list and its "Ingredients:" go together, even if most of the list's words are links. Mere links do not."""
    for number, (lead_in, listed) in enumerate(pairwise(blocks)):
        is_announced = lead_in.text.endswith(":") and _is_list(listed)
        if is_announced and listed.link_size < listed.size and not is_prompt(lead_in.text):
            keep[number] = keep[number + 1] = keep[number] or keep[number + 1]


def _keep_entries(blocks: list[Block], boxes: list[Box], keep: list[bool]) -> None:
    """An entry between kept entries of its row is kept too, although it may be a mere link or a "+1"."""
    for entries in _find_rows(boxes):
        kept = [place for place, numbers in enumerate(entries) if any(keep[numbers.start : numbers.stop])]
        if len(kept) < _SHORTEST_SERIES:
            continue
        for place in set(range(kept[0], kept[-1])).difference(kept):
            numbers = entries[place]
            if _is_entry([blocks[number] for number in numbers]):
                keep[numbers.start : numbers.stop] = [True] * len(numbers)


def _find_rows(boxes: list[Box]) -> list[list[range]]:
    """For each row, the numbers of each entry's blocks.

    Boxes that stand side by side and are marked up alike are a row of entries: replies, products, results.
    """
    children = Counter([box.parent for box in boxes])
    rows: defaultdict[tuple[Box | None, str], list[range]] = defaultdict(list)
    for box in boxes:
        if children[box.parent] < _SHORTEST_ROW:
            continue
        if box.element.attr("class") or box.element.tag in ("li", "article"):
            rows[box.parent, kind_of(box.element)].append(box.numbers)
    return [entries for entries in rows.values() if len(entries) >= _SHORTEST_ROW]


def _is_entry(parts: list[Block]) -> bool:
    """A box with a heading is a section of the page, such as a form, unless the heading is a card's link."""
    if any(is_prompt(part.text) for part in parts):
        return False
    headings = [part for part in parts if part.tag in HEADINGS]
    if len(headings) == 1 and headings[0].link_size == headings[0].size:
        return True
    return not headings and len(parts) <= _PARTS_OF_ENTRY


def _is_list(block: Block) -> bool:
    """A short list is one block with the box around it."""
    node = block.nodes[0]
    return isinstance(node, Element) and (node.matches(_LISTS) or node.select_one(_LISTS) is not None)


def _is_caption(block: Block) -> bool:
    """A picture that can be enlarged is a link, and so is its caption."""
    element = block.box.element
    if element.closest("figure") is not None:
        return True
    return block.nodes[0] == element and bool(element.select("figcaption"))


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
    kind = cache(lambda box: kind_of(box.element))
    alike: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
    for number, block in enumerate(blocks):
        box = block.box
        if block.tag not in HEADINGS and box.parent:
            alike[block.tag, kind(box), kind(box.parent)].append(number)
    return (numbers for numbers in alike.values() if len(numbers) >= _SHORTEST_SERIES)


def _keep_series(blocks: list[Block], keep: list[bool], series: list[int], says_something: Sayings) -> None:
    kept = [number for number in series if keep[number]]
    if len(kept) < 2 or len(kept) == len(series):
        return
    kept_size = sum(blocks[number].size for number in kept)
    whole_size = sum(blocks[number].size for number in series)
    if 2 * kept_size <= whole_size:
        return
    last = kept[-1]
    for number in series:
        if number < kept[0] or keep[number] or not says_something(number):
            continue
        block = blocks[number]
        # An article goes on for as long as its paragraphs do, in its own box or in one like it nearby.
        is_paragraph = block.tag == "p" and is_sentence(block)
        goes_on = is_paragraph and _steps(blocks[last].box, block.box) <= _NEARBY
        is_of_kept_card = keep[number - 1] and blocks[number - 1].box is block.box.parent
        if number < last or goes_on or is_of_kept_card:
            keep[number] = True
            last = max(last, number)
