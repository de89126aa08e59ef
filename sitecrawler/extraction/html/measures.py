"""How much text an element holds, whatever its indentation and line ends."""

from turbohtml import Element, Node


def letters(node: Node) -> int:
    """The number of characters other than white space."""
    return len("".join(node.text.split()))


def link_letters(element: Element) -> int:
    if element.tag == "a":
        return letters(element)
    return len("".join("".join([link.text for link in element.select("a[href]")]).split()))


def link_share(element: Element) -> float:
    return link_letters(element) / (letters(element) or 1)


def is_longer(node: Node, limit: int) -> bool:
    """Whether there are more letters than the limit. Reads no further than it must."""
    for text in node.stripped_strings:
        limit -= len("".join(text.split()))
        if limit < 0:
            return True
    return False
