"""The order in which a replica takes its batches: tenants in turn, and uploads ahead of bulk jobs."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    """It lets one batch of each tenant at a time through to the replica's thread, which takes them as they come."""

    def __init__(self) -> None:
        self._tenants: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._bulk = asyncio.Lock()
        self._uploads = 0
        self._no_uploads = asyncio.Event()
        self._no_uploads.set()

    @asynccontextmanager
    async def of(self, tenant: str, is_bulk: bool) -> AsyncIterator[None]:
        if is_bulk:
            async with self._bulk:
                await self._no_uploads.wait()
                yield
            return
        self._uploads += 1
        self._no_uploads.clear()
        try:
            async with self._tenants[tenant]:
                yield
        finally:
            self._uploads -= 1
            if not self._uploads:
                self._no_uploads.set()
