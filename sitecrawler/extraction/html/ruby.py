"""Ruby: the small readings that are set above Chinese and Japanese words."""

from turbohtml import Document, Text


def remove_readings(tree: Document) -> None:
    """Written in the line, a reading would split the word that a reader searches for."""
    for ruby in reversed(tree.select("ruby")):
        ruby.remove("rt, rtc, rp").strip_tags("rb")
        for node in ruby:
            if isinstance(node, Text) and "\n" in node.data:  # the markup's indentation
                node.data = node.data.strip()
        ruby.unwrap()
