"""How much text an element holds, whatever its indentation and line ends."""

from collections.abc import Iterable

from turbohtml import Element, Node

_SPACES = bytes(code for code in range(128) if chr(code).isspace())


def letters(node: Node) -> int:
    """The number of characters other than white space."""
    return _count(node.text)


def link_letters(element: Element) -> int:
    if element.tag == "a":
        return letters(element)
    return _count("".join([link.text for link in element.select("a[href]")]))


def _count(text: str) -> int:
    if text.isascii():  # as most are, and deleting bytes is several times as fast as splitting words
        return len(text.encode().translate(None, _SPACES))
    return len("".join(text.split()))


def link_share(element: Element) -> float:
    return link_letters(element) / (letters(element) or 1)


def is_longer(node: Node, limit: int) -> bool:
    """Whether there are more letters than the limit. Reads no further than it must."""
    for text in node.stripped_strings:
        limit -= len("".join(text.split()))
        if limit < 0:
            return True
    return False


def first_with_text(nodes: Iterable[Node]) -> Node | None:
    return next((node for node in nodes if node.text.strip()), None)
