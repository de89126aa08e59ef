"""A first guess at each block by itself, from the names of the boxes around it, its first words and its shape."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import repeat

from sitecrawler.extraction.html.blocks import Block, Box
from sitecrawler.extraction.html.names import names

KINDS = ("names", "words", "shape")
Clues = tuple[frozenset[str], list[str], tuple[str, ...]]
Odds = tuple[int, int, int]  # log odds of being content, in hundredths, for each kind of clue
_OPENING = 40  # characters


def find_clues(blocks: list[Block], boxes: list[Box]) -> list[Clues]:
    # The body's classes describe the whole page, and so tell no block from another.
    above: dict[Box | None, frozenset[str]] = {boxes[0]: frozenset()}
    # Like boxes share one set, which is then built and hashed once, and compared by identity.
    unions: dict[tuple[frozenset[str], frozenset[str]], frozenset[str]] = {}
    for box in boxes[1:]:
        pair = inherited, own = above[box.parent], names(box.element)
        if (union := unions.get(pair)) is None:
            union = unions[pair] = inherited if own <= inherited else inherited | own
        above[box] = union
    return [
        (
            above[block.box],
            block.text[:_OPENING].lower().split(),
            _shape(block.tag, block.size.bit_length(), 3 * block.link_size // block.size, block.text[-1] in ".!?。"),
        )
        for block in blocks
    ]


def weigh(clues: list[Clues], weights: Mapping[str, Mapping[str, int]]) -> list[Odds]:
    """Weights are whole numbers, so that a sum does not depend on the order of a set."""
    of_name, of_word, of_shape = (weights[kind].get for kind in KINDS)
    zeros = repeat(0)
    places = {place: sum(map(of_name, place, zeros)) for place in {clue[0] for clue in clues}}
    shapes = {shape: sum(map(of_shape, shape, zeros)) for shape in {clue[2] for clue in clues}}
    return [(places[place], sum(map(of_word, words, zeros)), shapes[shape]) for place, words, shape in clues]


@lru_cache(maxsize=4096)
def _shape(tag: str, length: int, thirds_linked: int, ends_sentence: bool) -> tuple[str, ...]:
    return f"{tag} {length}", f"linked {thirds_linked} {length // 2}", f"sentence {ends_sentence} {length // 2}"
