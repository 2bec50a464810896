"""Who may do what. The guard asks every request for a token before its body is read, and each route names a role."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Security
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.tokens import Role, Token, token_for
from pagemill.pipeline.types.errors import PagemillError
from pagemill.serve.problems import problem
from pagemill.serve.service import Service

OPEN = ("/", "/health", "/docs", "/openapi.json")  # none of them holds any data
LARGEST_JSON = 2 * 1024**2
_TOO_LARGE = "The request is larger than {:,} bytes."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        path = scope["path"].removeprefix(scope.get("root_path", "").rstrip("/"))
        max_bytes = LARGEST_JSON
        if headers.get("content-type", "").startswith("multipart/") and path.startswith(("/documents", "/models/ocr")):
            max_bytes += self._service.settings.limits.file_bytes
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > max_bytes:
                raise HTTPException(413, _TOO_LARGE.format(max_bytes))
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if path.startswith("/page/"):  # code, which a browser may keep while it is unchanged
                    MutableHeaders(scope=message)["Cache-Control"] = "no-cache"
            await send(message)

        is_open = path in OPEN or path.startswith("/page/")
        refusal = None if is_open else await self._refusal(scope, max_bytes)
        return await (refusal or self._app)(scope, counted, with_headers)

    async def _refusal(self, scope: Scope, max_bytes: int) -> JSONResponse | None:
        """Without one, the scope has its `token`."""
        headers = Headers(scope=scope)
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            scope["token"] = await run_in_threadpool(token_for, self._service.storage, secret.strip())
        if not scope.get("token"):
            message = "Send a valid token as `Authorization: Bearer TOKEN`."
            return problem(401, "no_token", message, {"WWW-Authenticate": "Bearer"})
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return problem(400, "bad_request", "The URL holds a NUL character.")
        if int(headers.get("content-length", 0)) > max_bytes:
            return problem(413, "too_large", _TOO_LARGE.format(max_bytes))
        return None


class Caller(Catalog):
    """The catalog as one token's tenant sees it."""

    def __init__(self, service: Service, token: Token) -> None:
        super().__init__(service.storage, token.tenant)
        self.service = service
        self.token = token


def _with_role(role: Role, *or_else: Role) -> Callable[..., Any]:
    async def caller(
        request: Request, _: Annotated[Any, Security(HTTPBearer(auto_error=False), scopes=[role])]
    ) -> Caller:
        if not any(map(request.scope["token"].has_role, (role, *or_else))):
            raise PagemillError("forbidden", f"This needs the {role} role.")
        return Caller(request.app.state.service, request.scope["token"])

    return caller


Reader = Annotated[Caller, Depends(_with_role("reader"))]
Submitter = Annotated[Caller, Depends(_with_role("submitter"))]
Reviewer = Annotated[Caller, Depends(_with_role("reviewer"))]
Admin = Annotated[Caller, Depends(_with_role("admin"))]
AdminOrOperator = Annotated[Caller, Depends(_with_role("admin", "operator"))]
