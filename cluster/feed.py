"""The queue between the driver and its datasets. It imports little, so that its processes start quickly."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import ray


class Feed:
    """An actor with a queue of pickled batches for each pool. None ends a pool's dataset."""

    def __init__(self) -> None:
        self._queues: dict[str, asyncio.Queue[bytes | None]] = defaultdict(asyncio.Queue)

    async def put(self, pool: str, batch: bytes | None) -> None:
        self._queues[pool].put_nowait(batch)

    async def get(self, pool: str) -> bytes | None:
        return await self._queues[pool].get()


def as_block(batch: bytes) -> Any:
    import pyarrow as pa

    return pa.table({"batch": pa.array([batch], pa.large_binary())})


def drain(feed: Any, pool: str) -> Iterator[Any]:
    while (batch := ray.get(feed.get.remote(pool))) is not None:
        yield as_block(batch)
