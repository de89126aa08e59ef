"""Prepares the text of a chunk, and of a query, for SQLite's full-text index."""

import re
import unicodedata
from itertools import pairwise

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

_MOST_WORDS = 40  # of a query
# Thai, Korean, Japanese and Chinese, whose words SQLite cannot tell apart, are indexed by pairs of characters.
_UNSPACED = re.compile("[\u0e00-\u0e7f\uac00-\ud7af\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff]+")
_STOP_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could did do does doing for from had has have how i if
    in into is it its me my of on or our s should so t than that the their them then there these they this those to us
    was we were what when where which who why will with would you your""".split()
)


def indexed(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} {run[0][-1]} ", unicodedata.normalize("NFKC", text))


def query_terms(query: str) -> list[str]:
    """Phrases in FTS5's syntax. They hold only letters and digits, so nothing in a query can act as an operator."""
    terms, stopped = [], []
    for word in unicodedata.normalize("NFKC", query).lower().split()[:_MOST_WORDS]:
        for run in _UNSPACED.findall(word):
            terms += [f'"{pair}"' for pair in _pairs(run)] or [f'"{run}"*']
        letters = (one if unicodedata.category(one)[0] in "LNM" else " " for one in _UNSPACED.sub(" ", word))
        tokens = "".join(letters).split()
        terms += [f'"{token}"' for token in tokens if token not in _STOP_WORDS]
        stopped += [f'"{token}"' for token in tokens]
        # A name such as log_line_prefix counts both whole and in parts.
        terms += [f'"{" ".join(tokens)}"'] if len(tokens) > 1 and not _STOP_WORDS.issuperset(tokens) else []
    return list(dict.fromkeys(terms or stopped))[: 2 * _MOST_WORDS]


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]
