"""Show how the text of a folder of pages differs between two commits.

    python benchmarks/extraction/compare.py FOLDER BEFORE [AFTER]

Without AFTER, the working tree is compared. Every file that `sitecrawler parse` reads may be in the folder. The exit
code is 1 if any differs.
"""

import argparse
import difflib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
FIELDS = ("title", "author", "publish_date", "language", "detail")
FILES_A_CALL = 2000


@contextmanager
def checkout(commit: str | None) -> Iterator[Path]:
    if commit is None:
        yield PROJECT
        return
    archive = subprocess.run(["git", "archive", commit, "sitecrawler"], cwd=PROJECT, stdout=subprocess.PIPE, check=True)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def read_with(commit: str | None, files: list[Path]) -> Iterator[list[str]]:
    """For each file, the lines of its metadata and text as that commit reads them."""
    with checkout(commit) as code:
        for start in range(0, len(files), FILES_A_CALL):
            command = [sys.executable, "-m", "sitecrawler", "parse", "--json", *files[start : start + FILES_A_CALL]]
            done = subprocess.run(command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, stdout=subprocess.PIPE)
            for record in map(json.loads, done.stdout.splitlines()):
                yield [*(f"{name}: {record[name]}" for name in FIELDS), *record["text"].split("\n")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("before", help="a commit")
    parser.add_argument("after", nargs="?", help="another commit")
    parser.add_argument("--glob", default="*.htm*", help="the files to take, at any depth")
    parser.add_argument("--stat", action="store_true", help="count the lines of each difference, and do not show them")
    options = parser.parse_args()
    files = sorted(file for file in options.folder.resolve().rglob(options.glob) if file.is_file())
    if not files:
        parser.error(f"{options.folder} has no file that matches {options.glob}")
    differing = 0
    readings = zip(files, read_with(options.before, files), read_with(options.after, files), strict=True)
    for file, before, after in readings:
        if before == after:
            continue
        differing += 1
        lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
        lost, gained = (sum(line.startswith(sign) for line in lines) for sign in "-+")
        print(f"=== {file}: -{lost} +{gained}", *([] if options.stat else lines), sep="\n")
    print(f"{differing} of {len(files)} files differ")
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()
