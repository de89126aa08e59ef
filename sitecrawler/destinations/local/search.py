"""Finds passages in the local indexes, by keywords and, where there are vectors, by meaning."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sitecrawler.config.environment import Environment
from sitecrawler.destinations.local.catalog import Site
from sitecrawler.destinations.local.database import Database, noted
from sitecrawler.destinations.local.destination import require_semantic
from sitecrawler.destinations.local.keywords import by_keywords
from sitecrawler.destinations.local.terms import query_terms
from sitecrawler.destinations.local.update import update
from sitecrawler.discovery import urls
from sitecrawler.discovery.folders import current_twins
from sitecrawler.errors import OptionError
from sitecrawler.model.results import Passage, Source
from sitecrawler.state.connection import connect
from sitecrawler.state.ledger import Ledger

_CANDIDATES = 50  # by keywords, and as many again by meaning
_MOST_EMBEDDED = 200  # a search computes missing vectors only if there are at most this many
_LEAST_COSINE = 0.2  # below this, a chunk with none of the query's words is taken to be unrelated
_FEW_WORDS = 3
_OF_OLD_VERSION = 0.5  # the share of its score that is left
# The weight of the cosine in a score. A query of a few words is usually a name, which keywords match best.
_MEANING_IN_FEW_WORDS, _MEANING_IN_A_QUESTION = 0.4, 0.75


@dataclass(slots=True)
class _Hit:
    source: Source
    section: str
    text: str
    keywords: float  # BM25, or 0 if the chunk is not among the keyword candidates
    cosine: float | None


@dataclass
class LocalSearch:
    environment: Environment
    say: Callable[[str], None]  # called with a warning when a search falls back to keywords alone
    on_indexing: Callable[[str], None] = lambda site: None

    def passages(self, sites: list[Site], query: str, limit: int) -> list[Passage]:
        query = query.encode(errors="replace").decode()  # a shell can pass bytes that are no text
        hits = [
            hit
            for site in sites
            for hit in Database(self.environment.index_dir, site.name).use(partial(self._hits, site, query))
        ]
        share = _MEANING_IN_FEW_WORDS if len(query.split()) <= _FEW_WORDS else _MEANING_IN_A_QUESTION
        scores = _with_current_first(_fused(hits, share), hits, query)
        scored = sorted(zip(scores, hits, strict=True), key=lambda pair: -pair[0])
        return [Passage(hit.source, hit.text, round(score, 4), hit.section) for score, hit in scored[:limit]]

    def _hits(self, site: Site, query: str, db: sqlite3.Connection) -> list[_Hit]:
        if (revision := noted(db, "revision")) != site.revision:
            if revision is None:
                self.on_indexing(site.name)
            with connect(self.environment) as redis:
                update(db, Ledger(redis, site.name))
        has_vectors = bool(site.embedding_model) and self._has_vectors(db, site)
        db.execute("BEGIN")  # the queries below all read one snapshot of the index
        keywords, cosines = by_keywords(db, query_terms(query), _CANDIDATES), {}
        if has_vectors:
            from sitecrawler.destinations.local.vectors import by_meaning

            cosines = by_meaning(db, site.embedding_model, query, _CANDIDATES, list(keywords))
        hits = []
        for number in sorted({*keywords, *(number for number, cosine in cosines.items() if cosine >= _LEAST_COSINE)}):
            url, title, section, text = db.execute(
                "SELECT url, title, section, text FROM chunks WHERE number = ?", [number]
            ).fetchone()
            hits.append(
                _Hit(Source(url, title, site.name, None), section, text, keywords.get(number, 0), cosines.get(number))
            )
        return hits

    def _has_vectors(self, db: sqlite3.Connection, site: Site) -> bool:
        try:
            require_semantic(site.embedding_model)
            from sitecrawler.destinations.local.vectors import embed, lacking

            if (count := len(lacking(db, site.embedding_model))) <= _MOST_EMBEDDED:
                embed(db, site.embedding_model)
                return True
            why = f"{count:,} of its chunks have no vector here. A crawl with embed makes them."
        except OptionError as error:
            why = str(error)
        self.say(f"{site.name} was searched by keywords alone: {why}")
        return False


def _with_current_first(scores: list[float], hits: list[_Hit], query: str) -> list[float]:
    """A page in a version's folder counts for less if its current twin was found too, unless the query names it."""
    keys = [urls.key(hit.source.url or "") for hit in hits]
    found = set(keys)

    def is_superseded(key: str) -> bool:
        return any(version not in query and not found.isdisjoint(twins) for version, twins in current_twins(key))

    return [score * _OF_OLD_VERSION if is_superseded(key) else score for score, key in zip(scores, keys, strict=True)]


def _fused(hits: list[_Hit], share: float) -> list[float]:
    """Mixes keyword scores and cosines, each scaled so that its best is 1. `share` is the weight of the cosine."""
    best = max((hit.keywords for hit in hits), default=0) or 1
    cosines = sorted((hit.cosine for hit in hits if hit.cosine is not None), reverse=True)[:_CANDIDATES]
    low, high = (min(cosines[-1], cosines[0] - 0.1), cosines[0]) if cosines else (0, 1)
    return [
        hit.keywords / best
        if hit.cosine is None
        else (1 - share) * hit.keywords / best + share * max(hit.cosine - low, 0) / (high - low)
        for hit in hits
    ]
