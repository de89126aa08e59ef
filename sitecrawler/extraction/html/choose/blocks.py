"""Cut a page into blocks of text, the units that are kept or dropped whole, and the boxes that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass

from turbohtml import Element, Node, Text

from sitecrawler.extraction.html.tree.names import HEADINGS

_WHOLE = frozenset((*HEADINGS, "p", "pre", "table"))
_LISTS = frozenset(("ul", "ol", "dl"))
INLINE = frozenset(
    (
        *("a", "abbr", "b", "big", "br", "button", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd"),
        *("label", "mark", "math", "picture", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "time"),
        *("tt", "u", "var", "wbr"),
    )
)
_BLOCK_LEVEL = "div, p, h1, h2, h3, h4, h5, h6, ul, ol, table, pre, section, article"
_SMALL_BOX = 100  # characters; a smaller box is one block, since judging its parts costs time and gains nothing
_STRUCTURE = "h1, h2, h3, pre, table"
_CARD_PARTS = "div, h2, h3, h4, article, pre"


@dataclass(slots=True, eq=False)
class Box:
    """An element with blocks in it. The totals are of all the blocks below it."""

    element: Element
    parent: "Box | None"
    linked: bool = False  # it is a link, or is in one
    first: int = 0  # the number of its first block
    size: int = 0  # characters
    link_size: int = 0  # characters in links
    count: int = 0  # blocks

    @property
    def numbers(self) -> range:
        """Of the blocks below it."""
        return range(self.first, self.first + self.count)


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph, heading, list, table or code block, or a run of text between them, whose tag is "text"."""

    nodes: list[Node]
    box: Box
    tag: str
    text: str
    size: int
    link_size: int


def cut(root: Element, *, finely: bool = False) -> tuple[list[Block], list[Box]]:
    """The blocks and the boxes, each in the page's order, so that a box comes before the boxes in it.

    `finely` opens small boxes too.
    """
    blocks: list[Block] = []
    boxes = [Box(root, None)]
    stack: list[tuple[Box, Iterator[Node]]] = [(boxes[0], iter(root))]
    while stack:
        box, children = stack[-1]
        run: list[Node] = []  # text and inline elements since the last block
        for node in children:
            if type(node) is not Element:
                if type(node) is Text and (run or not node.data.isspace()):
                    run.append(node)
                continue
            tag = node.tag
            if tag in INLINE and not node.select_one(_BLOCK_LEVEL):
                if run or len(node):
                    run.append(node)
                continue
            if run:
                _add(blocks, run, box, "text")
                run = []
            if tag in _WHOLE or (tag in _LISTS and not node.select_one(_CARD_PARTS)):
                _add(blocks, [node], box, tag)
                continue
            if not len(node):
                continue
            # A box with a heading, code or a table in it never counts as small.
            size = _SMALL_BOX if node.select_one(_STRUCTURE) else _rough_size(node)
            if not size:
                continue
            is_linked = box.linked or (tag == "a" and "href" in node.attrs)
            inner = Box(node, box, is_linked, len(blocks))
            boxes.append(inner)
            if finely or size >= _SMALL_BOX:
                stack.append((inner, iter(node)))
                break  # `children` goes on from here once the inner box is done
            _add(blocks, [node], inner, "text")
            _close(inner)
        else:
            if run:
                _add(blocks, run, box, "text")
            stack.pop()
            _close(box)
    return blocks, [box for box in boxes if box.count]


def _rough_size(element: Element) -> int:
    """Characters of text, counted only until the box is known not to be small."""
    size = 0
    for text in element.stripped_strings:
        size += len(text)
        if size >= _SMALL_BOX:
            break
    return size


def _close(box: Box) -> None:
    if parent := box.parent:
        parent.size += box.size
        parent.link_size += box.link_size
        parent.count += box.count


def _add(blocks: list[Block], nodes: list[Node], box: Box, tag: str) -> None:
    text = nodes[0].text if len(nodes) == 1 else "".join([node.text for node in nodes])
    text = " ".join(text.split())
    if not text:
        return
    link_text = ""
    for node in nodes:
        if type(node) is not Element:
            continue
        if node.tag == "a" and "href" in node.attrs:
            link_text += node.text + " "
        else:
            for link in node.select("a[href]"):
                link_text += link.text + " "
    size = len(text)
    if box.linked:
        link_size = size
    elif link_text:
        link_size = min(size, len(" ".join(link_text.split())))
    else:
        link_size = 0
    blocks.append(Block(nodes, box, tag, text, size, link_size))
    box.size += size
    box.link_size += link_size
    box.count += 1
