"""Runs the benchmarks: all, or those that are named. docs/benchmarks.md has the method."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import alone, chunk_store, updates
from benchmarks.race import race, race_rendered

BENCHMARKS = {
    "python": partial(race, "python"),
    "postgres": partial(race, "postgres"),
    "scale": alone.scale,
    "sync": alone.first_sync,
    "chunks": chunk_store.chunk_sync,
    "small": alone.small_site,
    "pdfs": alone.pdfs,
    "workers": alone.two_workers,
    "sites": updates.many_sites,
    "quick": updates.quick,
    "browser": race_rendered,
    "million": alone.million,
}
BY_NAME_ONLY = {"million"}  # it takes longer than all the others together

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is named {', '.join(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    for name in arguments.names or [one for one in BENCHMARKS if one not in BY_NAME_ONLY]:
        with tempfile.TemporaryDirectory() as work:
            BENCHMARKS[name](Path(work), arguments.repeats)
