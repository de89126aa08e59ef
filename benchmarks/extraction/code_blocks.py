"""Count the code blocks of a folder of HTML pages that are in the Markdown unchanged, and time the extraction.

A block is an outermost `pre` with text, as Beautiful Soup reads it. It is unchanged if a fence holds the same lines,
less the margin of the list or quotation around it. Blank lines at a block's two ends are not compared.
"""

import argparse
import re
import time
import warnings
from collections import Counter
from pathlib import Path

from bs4 import BeautifulSoup, XMLParsedAsHTMLWarning

from sitecrawler.extraction.decoding import decode
from sitecrawler.extraction.html import extract_page

FENCE = re.compile(r"^([ >]*(?:(?:-|\d+[.)]) +)*)(`{3,})[^`\n]*\n(.*?)\n[ >]*\2$", re.MULTILINE | re.DOTALL)


def trimmed(code: str) -> str:
    return re.sub(r"\A\s*\n", "", code).rstrip()


def blocks_in_page(body: bytes) -> Counter[str]:
    soup = BeautifulSoup(decode(body, "").replace("\r\n", "\n"), "lxml")
    for line_break in soup.select("pre br"):
        line_break.replace_with("\n")
    return Counter(code for block in soup.select("pre:not(pre pre)") if (code := trimmed(block.get_text())))


def blocks_in_markdown(text: str) -> Counter[str]:
    return Counter(
        trimmed("\n".join(line[len(margin) :] for line in code.split("\n"))) for margin, _, code in FENCE.findall(text)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="list the blocks that changed")
    options = parser.parse_args()
    warnings.simplefilter("ignore", XMLParsedAsHTMLWarning)
    bodies = {path: path.read_bytes() for path in sorted(options.folder.rglob("*.html"))}
    start = time.process_time()
    texts = {path: extract_page(body, "text/html", "").document.text for path, body in bodies.items()}
    seconds = time.process_time() - start
    total = changed = 0
    for path, body in bodies.items():
        wanted = blocks_in_page(body)
        missing = wanted - blocks_in_markdown(texts[path])
        total += wanted.total()
        changed += missing.total()
        for code in missing if options.show else ():
            print(path, repr(code[:100]))
    print(f"{len(texts)} pages, {len(set(texts.values()))} distinct texts, {seconds:.2f} CPU s")
    print(f"{total - changed} of {total} code blocks unchanged ({1 - changed / (total or 1):.2%})")


if __name__ == "__main__":
    main()
