"""Rewrites records in place, for as long as one step of a migration is open."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from redis import Redis, WatchError

from sitecrawler.errors import StateError
from sitecrawler.state import keys

Json = dict[str, Any]


@dataclass(frozen=True)
class Rewriter:
    redis: Redis
    half_way: str  # what the format key holds during this step

    def stores(self, site: keys.SiteKeys) -> list[str]:
        stores: Any = self.redis.zrange(site.stores, 0, -1)
        return [store.decode() for store in stores]

    def convert(self, key: str, convert: Callable[[Json], Json], names: list[Any] | None = None) -> None:
        """Rewrites the records of a hash, or only those with these `names`."""

        def converted(batch: list[Any]) -> dict[Any, str]:
            pairs = zip(batch, self.redis.hmget(key, batch), strict=True)
            return {name: json.dumps(convert(json.loads(data)), separators=(",", ":")) for name, data in pairs if data}

        if names is None:
            names = list(self.redis.hkeys(key))
        for start in range(0, len(names), 1000):
            self.write(key, partial(converted, names[start : start + 1000]))

    def write(self, key: str, make: Callable[[], dict[Any, str]]) -> None:
        """Raises WatchError once the step is over, so that a slow process cannot undo what a later crawl has stored."""
        with self.redis.pipeline() as transaction:
            transaction.watch(keys.FORMAT)  # type: ignore[no-untyped-call]
            if not self._is_open():
                raise WatchError
            if fields := make():
                transaction.multi()
                transaction.hset(key, mapping=dict(fields.items()))
                try:
                    transaction.execute()
                except WatchError:
                    if self._is_open():
                        raise StateError("Redis dropped the connection during an upgrade. Run this again.") from None
                    raise

    def _is_open(self) -> bool:
        return self.redis.get(keys.FORMAT) == self.half_way.encode()
