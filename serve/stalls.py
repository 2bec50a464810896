"""Close a request whose body has stopped coming, which would otherwise hold its connection and its file for ever."""

import asyncio
import time

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SLOWEST_BYTES_A_SECOND = 1024


class StallGuard:
    """A sender may keep it waiting for `seconds`, and earns that time back by sending. A trickle earns too little."""

    def __init__(self, app: ASGIApp, seconds: float) -> None:
        self._app = app
        self._seconds = seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        patience = self._seconds
        expects_body = scope["type"] == "http"

        async def in_time() -> Message:
            nonlocal patience, expects_body
            if not expects_body:
                return await receive()
            started = time.monotonic()
            try:
                async with asyncio.timeout(patience):
                    message = await receive()
            except TimeoutError:
                detail = f"The request stalled for {self._seconds:g} seconds. Nothing of it was kept."
                raise HTTPException(408, detail, {"Connection": "close"}) from None
            earned = len(message.get("body", b"")) / SLOWEST_BYTES_A_SECOND
            patience = min(patience - (time.monotonic() - started) + earned, self._seconds)
            expects_body = message.get("more_body", False)
            return message

        await self._app(scope, in_time, send)
