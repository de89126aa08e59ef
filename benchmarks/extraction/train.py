"""Train the scorer of blocks on four fifths of WCXB, and write its model.json. Needs scikit-learn and lightgbm.

A logistic regression weighs each block's clues, and boosted trees then judge the block in its setting. The trees learn
from guesses about pages that the regression did not see, as every page will be in use.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import lightgbm
import numpy as np
import wcxb
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from turbohtml import Element

from sitecrawler.extraction.html import scorer
from sitecrawler.extraction.html.blocks import Block, Box, cut
from sitecrawler.extraction.html.boilerplate import clear_boilerplate
from sitecrawler.extraction.html.clues import KINDS, Clues, find_clues
from sitecrawler.extraction.html.features import FEATURES, describe
from sitecrawler.extraction.html.parsing import parse

FEWEST_HOSTS = 15  # a clue that fewer hosts share would be a rule for one site
SMALLEST_WEIGHT = 5
TREES = 14
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": 10,
    "learning_rate": 0.45,
    "min_data_in_leaf": 150,
    "feature_fraction": 0.5,
    "lambda_l2": 100,
    "max_bin": 63,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Example:
    host: str
    fifth: int
    blocks: list[Block]
    boxes: list[Box]
    clues: list[Clues]
    labels: list[float]  # the share of each block that is in the labelled text
    stakes: Any  # roughly what each block's fate does to the page's F1


def prepare(sample: wcxb.Sample) -> Example:
    body = parse(sample["html"], "text/html").select_one("body") or Element("body")
    clear_boilerplate(body)
    blocks, boxes = cut(body)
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


def fit_weights(examples: list[Example]) -> dict[str, dict[str, int]]:
    pages = [
        [
            Counter(f"{kind} {clue}" for kind, found in zip(KINDS, clues, strict=True) for clue in found)
            for clues in page
        ]
        for page in (example.clues for example in examples)
    ]
    met = {(example.host, key) for example, page in zip(examples, pages, strict=True) for row in page for key in row}
    common = {key: 1 for key, hosts in Counter(key for _, key in met).items() if hosts >= FEWEST_HOSTS}
    vectorizer = DictVectorizer().fit([common])
    stakes = np.concatenate([example.stakes**0.5 / max(1, sum(example.stakes**0.5) / 10) for example in examples])
    regression = LogisticRegression(C=0.03, max_iter=300, fit_intercept=False).fit(
        vectorizer.transform(row for page in pages for row in page),
        [share > 0.5 for example in examples for share in example.labels],
        stakes / stakes.mean(),
    )
    weights: dict[str, dict[str, int]] = {kind: {} for kind in KINDS}
    for key, weight in zip(vectorizer.feature_names_, regression.coef_[0], strict=True):
        kind, clue = key.split(" ", 1)
        if abs(100 * weight) >= SMALLEST_WEIGHT:
            weights[kind][clue] = round(100 * weight)
    return weights


def fit(examples: list[Example]) -> scorer.Model:
    fifths = {example.fifth for example in examples}
    unseen = {fifth: fit_weights([example for example in examples if example.fifth != fifth]) for fifth in fifths}
    rows = [row for e in examples for row in describe(e.blocks, e.boxes, e.clues, unseen[e.fifth])]
    labels = [share for example in examples for share in example.labels]
    stakes = np.concatenate([example.stakes / max(1, example.stakes.sum() / 2) for example in examples])
    data = lightgbm.Dataset(np.array(rows, dtype=float), labels, weight=stakes / mean(stakes))
    trees = lightgbm.train(BOOSTING, data, TREES).dump_model()["tree_info"]
    return {
        "weights": fit_weights(examples),
        "features": list(FEATURES),
        "trees": [as_lists(tree["tree_structure"]) for tree in trees],
    }


def as_lists(node: dict[str, Any]) -> Any:
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    branches = as_lists(node["left_child"]), as_lists(node["right_child"])
    return [node["split_feature"], round(node["threshold"], 4), *branches]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="WCXB as .jsonl.xz")
    samples = wcxb.load(parser.parse_args().pages)
    examples = [prepare(sample) for sample in samples if sample["text"] and wcxb.fifth(sample) != wcxb.HELD_OUT]
    model = fit([example for example in examples if example.blocks])
    target = Path(scorer.__file__).with_name("model.json")
    target.write_text(json.dumps(model, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
