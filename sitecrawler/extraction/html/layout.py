"""Where each box stands in relation to the page's running text. features.py defines "story" and "promise"."""

from sitecrawler.extraction.html.blocks import Block, Box


def find_story(blocks: list[Block], promises: list[float]) -> tuple[Box, float]:
    """The box whose own paragraphs have the most promise, and that promise.

    A box around a single block is only its wrapping, so the block counts for the box further out.
    """
    held: dict[Box, float] = {}
    for block, promise in zip(blocks, promises, strict=True):
        box = block.box
        while box.count == 1 and box.parent:
            box = box.parent
        held[box] = held.get(box, 0) + promise
    story = max(held, key=held.__getitem__)
    return story, held[story]


def distances(boxes: list[Box], story: Box) -> dict[Box | None, tuple[int, int]]:
    """For each box, the steps up from the story to the box that holds both, and the steps down from there.

    Mere wrappers are no steps, since themes differ in how many they use.
    """
    found: dict[Box | None, tuple[int, int]] = {}
    above: Box | None = story
    steps = 0
    while above:
        found[above] = (steps, 0)
        steps += above.parent is not None and above.parent.count > above.count
        above = above.parent
    for box in boxes:
        if box not in found and box.parent:
            up, down = found[box.parent]
            found[box] = (up, down + (box.parent.count > box.count))
    return found
