"""Keeps a Qdrant collection equal to a crawled site. Call `sync` after each crawl; docs/exporting.md shows how."""

import uuid
from collections.abc import Callable

from qdrant_client import QdrantClient, models

import sitecrawler


def sync(client: QdrantClient, collection: str, site: str, embed: Callable[[str], list[float]]) -> tuple[int, int]:
    """Returns how many chunks were added and deleted. Other sites' points in the collection are left alone."""
    # All are read first: if a crawl ends meanwhile this raises, before anything is deleted.
    # The site is part of a point's id, because sites that overlap have chunks in common.
    wanted = {str(uuid.uuid5(uuid.UUID(chunk.id), site)): chunk for chunk in sitecrawler.chunks(site)}
    if not client.collection_exists(collection):
        client.create_collection(
            collection, models.VectorParams(size=len(embed(site)), distance=models.Distance.COSINE)
        )

    of_site = models.Filter(must=[models.FieldCondition(key="site", match=models.MatchValue(value=site))])
    held, offset = set(), None
    while True:
        points, offset = client.scroll(collection, of_site, limit=1000, offset=offset, with_payload=False)
        held |= {point.id for point in points}
        if offset is None:
            break

    added, gone = wanted.keys() - held, held - wanted.keys()
    for point_id in added:
        chunk = wanted[point_id]
        vector = embed(f"{chunk.title}\n{chunk.section}\n{chunk.text}")
        client.upsert(
            collection, [models.PointStruct(id=point_id, vector=vector, payload={**vars(chunk), "site": site})]
        )
    if gone:
        client.delete(collection, models.PointIdsList(points=list(gone)))
    return len(added), len(gone)
