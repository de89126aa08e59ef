"""Score page extraction on two data sets: the whole of each, and the fifth on which nothing was trained or tuned."""

import argparse
import time
from pathlib import Path
from statistics import mean

import snippets
import wcxb

from sitecrawler.extraction.html import extract_page


def extract(sample: wcxb.Sample) -> None:
    body = sample["html"].encode("utf-8-sig")  # the BOM outranks the charset that the page was served in
    start = time.process_time()
    sample["found"] = extract_page(body, "text/html", sample["url"] or "").document
    sample["seconds"] = time.process_time() - start
    sample["overlap"] = wcxb.overlap(sample["found"].text, sample["text"])


def report(name: str, samples: list[wcxb.Sample]) -> None:
    f1, precision, recall = map(mean, zip(*(sample["overlap"] for sample in samples), strict=True))
    cost = 1000 * mean(sample["seconds"] for sample in samples)
    print(f"{name}: {len(samples)} pages, F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}, {cost:.1f} ms")
    for kind in sorted({sample["type"] for sample in samples}):
        print(f"  {kind:14} F1 {mean(sample['overlap'][0] for sample in samples if sample['type'] == kind):.3f}")
    for field in ("title", "author", "publish_date"):
        pairs = [(getattr(sample["found"], field), sample[field]) for sample in samples]
        right = mean(wcxb.words(found) == wcxb.words(label) for found, label in pairs if label)
        unasked = [bool(found) for found, label in pairs if not label]
        print(f"  {field:14} right {right:.0%}" + (f", given without a label {mean(unasked):.0%}" if unasked else ""))


def report_snippets(name: str, samples: list[wcxb.Sample]) -> None:
    texts = [extract_page(snippets.body(sample), "text/html", "").document.text for sample in samples]
    f1, precision, recall = snippets.measure(list(map(snippets.count, texts, samples)))
    print(f"{name}: {len(samples)} pages, F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}")


def held_out(samples: list[wcxb.Sample]) -> list[wcxb.Sample]:
    return [sample for sample in samples if wcxb.fifth(sample) == wcxb.HELD_OUT]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="WCXB as .jsonl.xz")
    parser.add_argument("snippets", type=Path, help="trafilatura's evaluation pages as .jsonl.xz")
    options = parser.parse_args()
    samples = wcxb.load(options.pages)
    for sample in samples:
        extract(sample)
    report("WCXB, all", samples)
    report("WCXB, held out", held_out(samples))
    samples = wcxb.load(options.snippets)
    report_snippets("snippets, all", samples)
    report_snippets("snippets, held out", held_out(samples))


if __name__ == "__main__":
    main()
