"""The queue between the driver and its datasets. It imports little, so that its processes start quickly."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import ray

REMEMBERED = 20_000  # batches


class Feed:
    """An actor with a queue of pickled batches for each pool. None ends a pool's dataset."""

    def __init__(self) -> None:
        self._queues: dict[str, asyncio.Queue[bytes | None]] = defaultdict(asyncio.Queue)
        self._starts = Counter[int]()

    async def start(self, batch_id: int) -> int:
        """How often a batch has now been begun. Ray begins it again whenever its actor dies."""
        self._starts[batch_id] += 1
        self._starts.pop(batch_id - REMEMBERED, None)
        return self._starts[batch_id]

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
