"""Train the scorer of blocks on four fifths of the hosts of two data sets, and write its model.json.

Needs scikit-learn and lightgbm.

A logistic regression weighs each block's clues, and boosted trees then judge the block in its setting. The trees learn
from guesses about pages that the regression did not see, as every page will be in use.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

import lightgbm
import numpy as np
import wcxb
from labelling import Example, from_snippets, from_wcxb
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from sitecrawler.extraction.html.choose import scorer
from sitecrawler.extraction.html.choose.clues import KINDS
from sitecrawler.extraction.html.choose.features import FEATURES, describe

FEWEST_HOSTS = 15  # a clue that fewer hosts share would be a rule for one site
SMALLEST_WEIGHT = 5
TREES = 18
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": 14,
    "learning_rate": 0.38,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.5,
    "lambda_l2": 100,
    "max_bin": 63,
    "num_threads": 1,
    "verbose": -1,
}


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
    parser.add_argument("snippets", type=Path, help="trafilatura's evaluation pages as .jsonl.xz")
    options = parser.parse_args()
    examples = [from_wcxb(sample) for sample in wcxb.load(options.pages) if sample["text"]]
    examples += map(from_snippets, wcxb.load(options.snippets))
    model = fit([example for example in examples if example.blocks and example.fifth != wcxb.HELD_OUT])
    target = Path(scorer.__file__).with_name("model.json")
    target.write_text(json.dumps(model, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
