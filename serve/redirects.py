"""Redirects that hold behind any proxy."""

import posixpath
from urllib.parse import urlsplit

from starlette.datastructures import URL, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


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
