"""Names the pages or pictures of a file, for a message."""

from itertools import groupby

_RANGES_SHOWN = 8


def named(indexes: list[int], unit: str = "page") -> str:
    """Formats indexes, which count from 0, as for example "pages 2-4, 7"."""
    runs = [[index + 1 for _, index in run] for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_RANGES_SHOWN]]
    rest = sum(map(len, runs[_RANGES_SHOWN:]))
    return f"{unit}{'s' * (len(indexes) > 1)} {', '.join(ranges)}{f' and {rest} more' if rest else ''}"
