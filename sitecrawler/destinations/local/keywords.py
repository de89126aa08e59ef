"""Ranks an index's chunks by BM25."""

import sqlite3

_RANKED = "SELECT rowid, -bm25(words, 2, 2, 1) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT ?"
_COUNTED = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
_MOST_RANKED = 4000  # chunks to score in a search; each takes some microseconds


def by_keywords(db: sqlite3.Connection, terms: list[str], limit: int) -> dict[int, float]:
    """Returns the numbers of the best chunks, with their scores.

    On a large site a word such as "method" is in most chunks, and scoring them all is slow. Such a common word only
    adds to the score of chunks that a rarer word matches, unless that finds too few.
    """
    counts = {term: db.execute(_COUNTED, [term, _MOST_RANKED + 1]).fetchone()[0] for term in terms}
    rare: list[str] = []
    common: list[str] = []
    room = _MOST_RANKED
    for term in sorted(filter(counts.__getitem__, terms), key=counts.__getitem__):
        room -= counts[term]
        (rare if room >= 0 else common).append(term)
    if rare and common:
        queries = [" OR ".join(rare), f"({' OR '.join(rare)}) AND ({' OR '.join(common)})"]
    else:
        queries = [" OR ".join(rare) or " AND ".join(common)] if rare or common else []
    found = {number: score for query in queries for number, score in db.execute(_RANKED, [query, limit])}
    if len(found) < limit and common and len(rare + common) > 1:
        found = dict(db.execute(_RANKED, [" OR ".join(rare + common), limit]))
    return found
