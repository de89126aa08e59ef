"""The chance that each block is content, by the model that benchmarks/extraction/train.py writes."""

import json
from functools import cache
from importlib.resources import files
from math import tanh
from typing import Any, TypedDict

from sitecrawler.extraction.html.blocks import Block, Box
from sitecrawler.extraction.html.clues import find_clues
from sitecrawler.extraction.html.features import describe


class Model(TypedDict):
    weights: dict[str, dict[str, int]]  # for each kind of clue
    features: list[str]  # those that it was trained with, to which the trees refer by position
    trees: list[Any]  # a tree is a leaf's log odds, or [feature, threshold, tree at or below it, tree above it]


@cache
def load_model() -> Model:
    model: Model = json.loads(files(__package__).joinpath("model.json").read_bytes())
    return model


def score(blocks: list[Block], boxes: list[Box]) -> list[float]:
    model = load_model()
    trees = model["trees"]
    chances = []
    for row in describe(blocks, boxes, find_clues(blocks, boxes), model["weights"]):
        odds = 0.0
        for node in trees:
            while type(node) is list:
                feature, threshold, low, high = node
                node = low if row[feature] <= threshold else high
            odds += node
        chances.append(0.5 + 0.5 * tanh(odds / 2))
    return chances
