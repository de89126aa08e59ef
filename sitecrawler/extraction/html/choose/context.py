"""Correct the scorer's choice, block by block, so that what is kept reads as a whole."""

from collections import Counter
from itertools import compress, pairwise

from turbohtml import Element

from sitecrawler.extraction.html.choose.blocks import Block, Box
from sitecrawler.extraction.html.choose.prompts import is_prompt
from sitecrawler.extraction.html.tree.facts import CONTACT
from sitecrawler.extraction.html.tree.names import HEADINGS

_POSSIBLE = 0.1
_SURE = 0.9
_LONGEST_CONTACT = 200  # characters
_LONGEST_POINTER = 250  # characters
_SHORTEST_LEAD = 80  # characters
_SHORTEST_LIST = 3  # items
_LONGEST_GAP = 3  # blocks
_LEAD_WITHIN = 3  # blocks after the title


def complete(blocks: list[Block], keep: list[bool], chances: list[float], *, technical: bool) -> None:
    """Change `keep`. A manual's "See also" is content, so a technical page keeps its prompts."""
    doubtful = [] if technical else [number for number, chance in enumerate(chances) if chance < _SURE]
    prompts = {number for number in doubtful if _prompts(blocks[number])}
    _keep_like_items(blocks, keep)
    if technical:
        _keep_reference(blocks, keep)
    for number in prompts:
        keep[number] = False
    _keep_title(blocks, keep, chances)
    _keep_structure(blocks, keep, chances, prompts)
    _keep_answers(blocks, keep, prompts)


def is_contact(block: Block) -> bool:
    return block.size < _LONGEST_CONTACT and CONTACT.search(block.text) is not None


def _prompts(block: Block) -> bool:
    """Whether it is a label such as "Related posts", or such a label with a link, as in "Read also: …"."""
    if block.size > _LONGEST_POINTER or block.tag in ("h1", "pre", "table"):
        return False
    return is_prompt(block.text.partition(":")[0] if block.link_size > block.size / 2 else block.text)


def _keep_like_items(blocks: list[Block], keep: list[bool]) -> None:
    """The scorer's line can fall within a listing. Where most boxes of a kind are kept, so are the others."""
    wanted = {block.box for block in compress(blocks, keep)}
    kinds: dict[tuple[Box | None, str], list[Box]] = {}
    parents = {parent for parent, count in Counter(box.parent for box in wanted).items() if count >= _SHORTEST_LIST}
    for box in {block.box for block in blocks if block.box.parent in parents}:
        # Items may differ in their later classes, which number them.
        kinds.setdefault((box.parent, (box.element.attr("class") or "").partition(" ")[0]), []).append(box)
    missed: set[Box] = set()
    for boxes in kinds.values():
        if len(wanted.intersection(boxes)) >= max(_SHORTEST_LIST, len(boxes) / 2):
            missed.update(set(boxes) - wanted)
    for number, block in enumerate(blocks if missed else ()):
        keep[number] |= block.box in missed


def _keep_reference(blocks: list[Block], keep: list[bool]) -> None:
    """In a manual, add each title, the terse lines with code in them, such as a synopsis, and short gaps."""
    for number, block in enumerate(blocks):
        if not keep[number] and block.link_size < block.size / 2:
            parts = [node for node in block.nodes if isinstance(node, Element)]
            keep[number] = any(part.tag in ("h1", "code") or part.select_one("code") for part in parts)
    for start, end in pairwise(list(compress(range(len(blocks)), keep))):
        if end - start - 1 <= _LONGEST_GAP:
            for number in range(start + 1, end):
                keep[number] = not blocks[number].link_size


def _keep_title(blocks: list[Block], keep: list[bool], chances: list[float]) -> None:
    """Add the title and the summary under it. Some themes head each widget with an `h1` too."""
    titles = [number for number, block in enumerate(blocks) if block.tag == "h1"]
    if not titles:
        return
    title = max(titles, key=chances.__getitem__)
    for number in titles:
        keep[number] |= number == title or chances[number] > _POSSIBLE
    for number, block in enumerate(blocks[title + 1 : title + 1 + _LEAD_WITHIN], title + 1):
        if block.size >= _SHORTEST_LEAD and not block.link_size:
            keep[number] |= chances[number] > _POSSIBLE
            break


def _keep_structure(blocks: list[Block], keep: list[bool], chances: list[float], prompts: set[int]) -> None:
    """Add what a reader would miss: code, tables, ways of contact, headings, and the gaps in running text."""
    first: dict[Box, int] = {}
    last: dict[Box, int] = {}
    for number, block in enumerate(blocks):
        if keep[number]:
            first.setdefault(block.box, number)
            last[block.box] = number
    following = False
    for number in reversed(range(len(blocks))):
        if number in prompts:
            following = following and blocks[number].tag not in HEADINGS
            continue
        block = blocks[number]
        following = keep[number] = (
            keep[number]
            or block.tag == "pre"
            or (block.tag == "table" and block.link_size < block.size / 2)
            or (block.box in first and first[block.box] < number < last[block.box])
            or (block.tag in HEADINGS and following)
            or (chances[number] > _POSSIBLE and is_contact(block))
        )


def _keep_answers(blocks: list[Block], keep: list[bool], prompts: set[int]) -> None:
    """A heading or a question is never left without the text under it."""
    opened: Box | None = None
    for number, (before, block) in enumerate(pairwise(blocks), 1):
        asked = keep[number - 1] and before.tag != "h1" and (before.tag in HEADINGS or before.text.endswith("?"))
        answers = (asked or block.box is opened) and block.tag not in HEADINGS and block.link_size < block.size / 2
        opened = block.box if answers and not keep[number] else None
        keep[number] |= answers and number not in prompts
