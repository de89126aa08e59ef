"""The chance that each block is content, by the model that benchmarks/extraction/train.py writes."""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from math import tanh
from typing import Any, TypedDict

from sitecrawler.extraction.html.choose.blocks import Block, Box
from sitecrawler.extraction.html.choose.clues import find_clues
from sitecrawler.extraction.html.choose.features import describe


class Model(TypedDict):
    weights: dict[str, dict[str, int]]  # for each kind of clue
    features: list[str]  # those that it was trained with, to which the trees refer by position
    trees: list[Any]  # a tree is a leaf's log odds, or [feature, threshold, tree at or below it, tree above it]


@cache
def load_model() -> Model:
    model: Model = json.loads(files(__package__).joinpath("model.json").read_bytes())
    return model


def score(blocks: list[Block], boxes: list[Box]) -> list[float]:
    odds = _compiled()
    rows = describe(blocks, boxes, find_clues(blocks, boxes), load_model()["weights"])
    return [0.5 + 0.5 * tanh(odds(*row) / 2) for row in rows]


@cache
def _compiled() -> Callable[..., float]:
    """The trees as one expression, which runs several times as fast as walking them. Only numbers go into it."""

    def expression(tree: Any) -> str:
        if not isinstance(tree, list):
            return str(float(tree))
        feature, threshold, low, high = tree
        return f"({expression(low)} if f{int(feature)} <= {float(threshold)} else {expression(high)})"

    model = load_model()
    features = ", ".join(f"f{number}" for number in range(len(model["features"])))
    odds: Callable[..., float] = eval(f"lambda {features}: " + " + ".join(map(expression, model["trees"])))
    return odds
