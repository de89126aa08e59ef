"""Turn the labelled pages of both data sets into labelled blocks, for training."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import snippets
import wcxb

from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.document import PageInput
from sitecrawler.extraction.html import pipeline
from sitecrawler.extraction.html.choose.blocks import Block, Box, cut
from sitecrawler.extraction.html.choose.clues import Clues, find_clues
from sitecrawler.extraction.html.tree.parsing import parse

SNIPPET_STAKE = 0.3
INFERRED_STAKE = 0.5  # for all the blocks of a page that are labelled content, or boilerplate, by their place alone


@dataclass
class Example:
    host: str
    fifth: int
    blocks: list[Block]
    boxes: list[Box]
    clues: list[Clues]
    labels: list[float]  # the share of each block that is in the labelled text
    stakes: Any  # roughly what each block's fate does to the page's F1


def cut_page(markup: str) -> tuple[list[Block], list[Box]]:
    """The blocks as the scorer gets them."""
    work = pipeline.Work(PageInput(b"", "text/html", ""), markup, parse(markup, "text/html"))
    for step in pipeline.STEPS[: pipeline.STEPS.index(pipeline.read_metadata)]:
        step(work)
    return cut(work.body)


def from_wcxb(sample: wcxb.Sample) -> Example:
    blocks, boxes = cut_page(sample["html"])
    texts = [wcxb.words(spaced_text(block)) for block in blocks]
    wanted = wcxb.words(sample["text"])
    stakes = np.array([min(len(text), 150) + 1 for text in texts]) / (len(wanted) + 100)
    clues = find_clues(blocks, boxes) if blocks else []
    return Example(wcxb.host(sample), wcxb.fifth(sample), blocks, boxes, clues, label(texts, wanted), stakes)


def spaced_text(block: Block) -> str:
    return " ".join(" ".join(node.strings) or node.text for node in block.nodes)


def label(texts: list[list[str]], wanted: list[str]) -> list[float]:
    """Match runs of four words. A text that the page repeats counts only as often as the label has it."""
    runs = {tuple(wanted[start : start + 4]) for start in range(len(wanted))}
    whole = f" {' '.join(wanted)} "
    seen: Counter[str] = Counter()
    labels = []
    for text in texts:
        phrase = f" {' '.join(text)} "
        seen[phrase] += 1
        if seen[phrase] > 1 and seen[phrase] > whole.count(phrase):
            labels.append(0.0)
        elif len(text) < 4:
            labels.append(float(phrase in whole))
        else:
            starts = [start for start in range(len(text) - 3) if tuple(text[start : start + 4]) in runs]
            labels.append(len({start + step for start in starts for step in range(4)}) / len(text))
    return labels


def from_snippets(sample: wcxb.Sample) -> Example:
    """A block with a snippet in it has that snippet's label, and some others have a weaker one by their place."""
    blocks, boxes = cut_page(decode(snippets.body(sample), "text/html"))
    texts = [snippets.letters(block.text) for block in blocks]
    # Of the blocks that hold a wanted snippet, the longest is the article's, and the others are teasers for it.
    wanted = {max(found, key=lambda n: len(texts[n])) for found in holders(sample["with"], texts)}
    junk = [set(found) - wanted for found in holders(sample["without"], texts)]
    labels, stakes = np.zeros(len(blocks)), np.zeros(len(blocks))
    if wanted:
        for share, numbers in enumerate(infer(blocks, wanted, set().union(*junk))):
            labels[numbers], stakes[numbers] = share, INFERRED_STAKE / max(len(numbers), 10)
    for found in filter(None, junk):
        labels[list(found)], stakes[list(found)] = 0, SNIPPET_STAKE / len(found)
    labels[list(wanted)], stakes[list(wanted)] = 1, SNIPPET_STAKE
    clues = find_clues(blocks, boxes) if blocks else []
    return Example(wcxb.host(sample), wcxb.fifth(sample), blocks, boxes, clues, list(labels), stakes)


def holders(phrases: list[str], texts: list[str]) -> list[list[int]]:
    """For each phrase that is in the page, the numbers of the blocks that hold it."""
    keys = filter(None, map(snippets.letters, phrases))
    return [found for key in keys if (found := [number for number, text in enumerate(texts) if key in text])]


def infer(blocks: list[Block], wanted: set[int], junk: set[int]) -> tuple[list[int], list[int]]:
    """The numbers of the blocks that are likely boilerplate, and of those that are likely content.

    The first share a box with junk and with nothing wanted. The second stand between wanted blocks of their own box.
    """
    lines = [ancestry(block.box) for block in blocks]
    trunk = {box for number in wanted for box in lines[number]}
    # What comes between the title and the text is left unlabelled, since it holds the lead as well as the byline.
    title = next((number for number, block in enumerate(blocks) if block.tag == "h1"), 0)
    spoiled = {box for number in junk for box in lines[number]} - trunk
    homes = {blocks[number].box for number in wanted}
    first, last = min(wanted), max(wanted)
    return (
        [n for n, line in enumerate(lines) if not title <= n <= last and not spoiled.isdisjoint(line)],
        [n for n in range(first, last) if blocks[n].box in homes and blocks[n].link_size < blocks[n].size / 2],
    )


def ancestry(box: Box | None) -> list[Box]:
    line = []
    while box:
        line.append(box)
        box = box.parent
    return line
