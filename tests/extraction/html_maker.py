"""Parts of pages with a known size or share of links, and ways to read them."""

import json
from unittest.mock import patch

from turbohtml import Element

from sitecrawler.extraction.html import extract_page
from sitecrawler.extraction.html.choose import content
from sitecrawler.extraction.html.render.markdown import to_markdown
from sitecrawler.extraction.html.tree.parsing import parse
from tests.stage.website import prose

URL = "https://mill.test/page"
APP = '<script src="/app.js"></script>'


def characters(count, name="text"):
    """A sentence of that length, unlike that of any other name."""
    return prose(name, count)[: count - 2] + "s."


def letters(count, name="text"):
    """A sentence with that many characters other than spaces."""
    run = prose(name, count).replace(" ", "")[: count - 1] + "."
    return " ".join(run[start : start + 8] for start in range(0, count, 8))


def link(words, target="/other"):
    return f'<a href="{target}">{words}</a>'


def partly_linked(tenths, links=1):
    """Ten words, of which so many are in links."""
    sizes = [tenths - links + 1, *[1] * (links - 1)]
    return " ".join(["word"] * (10 - tenths) + [link(" ".join(["link"] * size)) for size in sizes])


def wrapped(markup, depth, tag="div"):
    return f"<{tag}>" * depth + markup + f"</{tag}>" * depth


def styled_boxes(count):
    """Boxes with text, each of its own class. Many of them make a page busy."""
    return "".join(f'<div class="style-{number}">Box {number}</div>' for number in range(count))


def json_ld(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def read(body, head="<title>Mill</title>", **wishes):
    markup = f"<!doctype html><head>{head}</head><body>{body}"
    return extract_page(markup.encode(), "text/html; charset=utf-8", URL, **wishes)


def text_of(body, **wishes):
    return read(body, **wishes).document.text


def body_of(markup):
    return parse(f"<!doctype html><body>{markup}", "text/html").select_one("body")


def element_of(markup):
    return body_of(markup).select_one("*")


def story(name="story", size=800, more=""):
    """A box with two paragraphs of that size in all, and then `more`."""
    first, second = characters(size // 2, f"{name} 1"), characters(size // 2, f"{name} 2")
    return f'<div class="{name}"><p>{first}</p><p>{second}</p>{more}</div>'


def scored(markup, *, is_product=False, is_plain_post=False):
    """The text that is chosen if the scorer gives each block the `data-chance` around it, or else 0.95.

    The rules that correct the scorer are then tested apart from its model, which training changes.
    """

    def chance_of(block):
        node = block.nodes[0]
        marked = (node if isinstance(node, Element) else node.parent).closest("[data-chance]")
        return float(marked.attr("data-chance")) if marked else 0.95

    body = body_of(markup)
    with patch.object(content, "score", lambda blocks, _: list(map(chance_of, blocks))):
        if is_plain_post:
            content.trim_post(body, [])
        else:
            content.trim_busy(body, is_product=is_product)
    return to_markdown(body, None)
