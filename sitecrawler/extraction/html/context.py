"""Correct the scorer's choice, block by block, so that what is kept reads as a whole."""

from itertools import compress, pairwise

from sitecrawler.extraction.html.blocks import Block, Box
from sitecrawler.extraction.html.facts import CONTACT
from sitecrawler.extraction.html.names import HEADINGS, names
from sitecrawler.extraction.html.prompts import is_prompt

_HOPELESS = 0.03
_POSSIBLE = 0.1
_SURE = 0.9
_LONGEST_CONTACT = 200  # characters
_LONGEST_POINTER = 250  # characters
_SHORTEST_LEAD = 80  # characters
_LEAD_WITHIN = 3  # blocks after the title


def complete(blocks: list[Block], keep: list[bool], chances: list[float], *, technical: bool) -> None:
    """Change `keep`. A manual's "See also" is content, so a technical page keeps its prompts."""
    doubtful = [] if technical else [number for number, chance in enumerate(chances) if _HOPELESS < chance < _SURE]
    prompts = {number for number in doubtful if _prompts(blocks[number])}
    for number in prompts:
        keep[number] = False
    _keep_title(blocks, keep, chances)
    _keep_structure(blocks, keep, chances, prompts)
    _keep_answers(blocks, keep, prompts)


def keep_like_items(blocks: list[Block], keep: list[bool]) -> None:
    """Where the scorer is unsure, its line can fall in the middle of a listing. Keep the whole of such a list."""
    kinds = [(block.box.parent, names(block.box.element), block.tag) for block in blocks]
    wanted = set(compress(kinds, keep))
    keep[:] = [kind in wanted for kind in kinds]


def is_contact(block: Block) -> bool:
    return block.size < _LONGEST_CONTACT and CONTACT.search(block.text) is not None


def _prompts(block: Block) -> bool:
    """Whether it is a label such as "Related posts", or such a label with a link, as in "Read also: …"."""
    if block.size > _LONGEST_POINTER or block.tag in ("h1", "pre", "table"):
        return False
    return is_prompt(block.text.partition(":")[0] if block.link_size > block.size / 2 else block.text)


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
