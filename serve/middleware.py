"""What every request passes through, beside the check of its token in `access`."""

import asyncio
import logging
import posixpath
import time
from itertools import count
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import URL, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagemill.pipeline.types.logs import log_unexpected
from pagemill.pipeline.types.outages import outage_behind
from pagemill.serve.metrics import Metrics
from pagemill.serve.problems import as_problem, problem

log = logging.getLogger(__name__)
SLOWEST_BYTES_A_SECOND = 1024
_request_ids = count(1)


class Observer:
    """Times and logs each request, by its route and never by its URL, which may hold what people search for."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        request_id = next(_request_ids)
        status = None

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        except Exception as error:  # noqa: BLE001 - the service goes on
            if outage := outage_behind(error):
                log.error("Request %d failed: %s", request_id, outage)
                response = as_problem(Request(scope), outage)
            else:
                log_unexpected(log, error, f"Request {request_id} failed")
                response = problem(500, "internal_error", "The request failed. The service's log says where.")
            await response(scope, receive, noting_status)
        route = getattr(scope.get("route"), "name", None) or "other"
        seconds = time.perf_counter() - started
        self._metrics.requests.labels(route).observe(seconds)
        log.info("Request %d: %s answered %s in %.3f s", request_id, route, status, seconds)
        return None


class StallGuard:
    """Closes a request whose body has stopped coming, which would hold its connection and its file for ever.

    A sender may keep it waiting for `seconds`, and earns that time back by sending. A trickle earns too little.
    """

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


class RelativeRedirects:
    """The router adds or drops a last slash by a redirect to its own scheme, host and path, which a proxy hides.

    A relative one keeps the caller's own, so no forwarded header has to be sent or trusted.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def relative(message: Message) -> None:
            if message.get("status") == 307:
                headers = MutableHeaders(scope=message)
                headers["location"] = _relative(headers["location"], URL(scope=scope).path)
            await send(message)

        await self._app(scope, receive, relative)


def _relative(location: str, asked: str) -> str:
    target = urlsplit(location)
    name = posixpath.basename(target.path.rstrip("/"))
    slashes = len(asked) - len(asked.rstrip("/"))
    path = "../" * slashes + name if slashes else f"./{name}/"
    return f"{path}?{target.query}" if target.query else path
