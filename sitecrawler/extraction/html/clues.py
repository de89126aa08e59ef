"""A first guess at each block by itself, from the names of the boxes around it, its first words and its shape."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import repeat

from turbohtml import Element, Node

from sitecrawler.extraction.html.blocks import Block, Box
from sitecrawler.extraction.html.names import names
from sitecrawler.extraction.html.prompts import PROMPT_WORDS

KINDS = ("names", "words", "shape")
Clues = tuple[frozenset[str], list[str], tuple[str, ...]]
Odds = tuple[int, int, int]  # log odds of being content, in hundredths, for each kind of clue
_OPENING = 40  # characters
_SENTENCE = 6  # the bit length of a block's size, above which it is a sentence rather than a label
_WORD = re.compile(r"[^\W\d]+|[:©|/@»›→]")
_ENDINGS = {**dict.fromkeys(".。।!", "stop"), **dict.fromkeys("…»›→>]", "more"), ":": "colon", "?": "ask", ")": "aside"}


def find_clues(blocks: list[Block], boxes: list[Box]) -> list[Clues]:
    # The body's classes describe the whole page, and so tell no block from another.
    above: dict[Box | None, frozenset[str]] = {boxes[0]: frozenset()}
    for box in boxes[1:]:
        above[box] = _union(above[box.parent], names(box.element))
    clues = []
    for block in blocks:
        place = above[block.box] if block.tag == "text" else _with_own(above[block.box], block.nodes[0])
        words = _WORD.findall(block.text[:_OPENING].lower())
        ending = "more" if block.text.endswith("...") else _ENDINGS.get(block.text[-1], "none")
        prompts = len(PROMPT_WORDS.intersection(words))
        shape = _shape(block.tag, block.size.bit_length(), 3 * block.link_size // block.size, ending, prompts)
        clues.append((place, words, shape))
    return clues


def weigh(clues: list[Clues], weights: Mapping[str, Mapping[str, int]]) -> list[Odds]:
    """Weights are whole numbers, so that a sum does not depend on the order of a set."""
    of_name, of_word, of_shape = (weights[kind].get for kind in KINDS)
    zeros = repeat(0)
    places = {place: sum(map(of_name, place, zeros)) for place in {clue[0] for clue in clues}}
    shapes = {shape: sum(map(of_shape, shape, zeros)) for shape in {clue[2] for clue in clues}}
    return [(places[place], sum(map(of_word, words, zeros)), shapes[shape]) for place, words, shape in clues]


def _with_own(inherited: frozenset[str], node: Node) -> frozenset[str]:
    return _union(inherited, names(node)) if type(node) is Element and node.attr("class") else inherited


@lru_cache(maxsize=1024)
def _union(inherited: frozenset[str], own: frozenset[str]) -> frozenset[str]:
    """Like boxes share one set, which is then built and hashed once, and compared by identity."""
    return inherited if own <= inherited else inherited | own


@lru_cache(maxsize=4096)
def _shape(tag: str, length: int, thirds_linked: int, ending: str, prompts: int) -> tuple[str, ...]:
    shape = f"{tag} {length}", f"linked {thirds_linked} {length // 2}", f"ends {ending} {length // 2}"
    if not prompts:
        return shape
    return *shape, f"prompts {min(prompts, 2)} {length > _SENTENCE}", f"prompt linked {thirds_linked > 0}"
