"""Keep every reply of a page or none, since the one that is missing may be the one that corrects the others."""

import re
from collections import Counter
from itertools import compress

from turbohtml import Element

from sitecrawler.extraction.html.blocks import Block
from sitecrawler.extraction.html.posts import is_post

_SHORTEST_ARTICLE = 1000  # characters; under less, the replies are what the page is there for
_LIKED = 0.3  # the share of the replies' text that the scorer must keep, for all to stay under an article
_DIGITS = re.compile(r"\d+")


def treat_replies_alike(body: Element, areas: list[Element], blocks: list[Block], keep: list[bool]) -> None:
    """Change `keep` for the blocks in the areas of comments. They go only from under an article."""
    if not areas:
        return
    inside = {*areas, *(element for area in areas for element in area.iter_elements())}
    replies = {n: block for n, block in enumerate(blocks) if block.box.element in inside or block.nodes[0] in inside}
    size = sum(block.size for block in replies.values())
    liked = sum(block.size for number, block in replies.items() if keep[number])
    rest = sum(block.size for block in compress(blocks, keep)) - liked
    wanted = liked > _LIKED * size or rest < _SHORTEST_ARTICLE or not is_post(body)
    # What each reply has around it, such as "Quote" or "12 posts", is the same but for its figures.
    wordings = {number: _DIGITS.sub("", block.text) for number, block in replies.items()}
    counts = Counter(wordings.values())
    for number, block in replies.items():
        said = block.tag == "p" or (block.link_size < block.size and counts[wordings[number]] == 1)
        keep[number] = wanted and (keep[number] or said)
