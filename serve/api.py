"""The FastAPI application."""

import gc
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from itertools import count
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagemill.pipeline.types.errors import ConflictError, NotFoundError, PagemillError, UnreadableError, UsageError
from pagemill.pipeline.types.logs import log_unexpected
from pagemill.pipeline.types.outages import outage_behind
from pagemill.serve.access import Guard, problem
from pagemill.serve.metrics import Metrics
from pagemill.serve.redirects import RelativeRedirects
from pagemill.serve.routes import admin, deadlines, documents, families, models, register, review
from pagemill.serve.service import Service
from pagemill.serve.stalls import StallGuard

log = logging.getLogger(__name__)
PAGE = Path(__file__).with_name("page")
RETRY_SECONDS = 10
_request_ids = count(1)
_BY_CODE = {"forbidden": 403, "too_large": 413, "queue_full": 429}
_BY_STATUS = {408: "stalled", 413: "too_large"}
_BY_KIND = {NotFoundError: 404, ConflictError: 409, UsageError: 422, UnreadableError: 422}


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        service.dispatcher.start()
        gc.freeze()  # or a collection would now and then stall a request for 0.1 s, to walk all that is loaded
        yield
        service.dispatcher.stop()
        service.pictures.readers.close()

    # FastAPI's own docs page loads its script from a CDN.
    app = FastAPI(title="pagemill", version=version("pagemill"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.servers = [{"url": "."}]  # wherever a proxy has put it
    app.state.service = service
    app.state.metrics = Metrics(service)
    app.add_middleware(StallGuard, seconds=service.settings.service.stall_seconds)
    app.add_middleware(Guard, service=service)
    app.add_middleware(Observer, metrics=app.state.metrics)
    app.add_middleware(RelativeRedirects)
    for kind in (PagemillError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _as_problem)
    for module in (documents, register, families, deadlines, review, models, admin):
        app.include_router(module.router)
    app.mount("/page", StaticFiles(directory=PAGE))

    @app.get("/health", tags=["service"])
    async def health(response: Response) -> dict[str, str]:
        """200 once the service can take work. It needs no token."""
        response.status_code = 200 if service.dispatcher.is_working else 503
        return {"status": "ok" if service.dispatcher.is_working else "restarting"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        template = Environment(autoescape=True).from_string(PAGE.with_name("docs.html").read_text(encoding="utf-8"))
        return HTMLResponse(template.render(app.openapi()))

    return app


def _as_problem(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        if outage := outage_behind(error):  # FastAPI takes a full disk for a body that it cannot parse
            return _as_problem(request, outage)
        code = _BY_STATUS.get(error.status_code, "bad_request")
        return problem(error.status_code, code, str(error.detail), dict(error.headers or {}))
    if isinstance(error, RequestValidationError | ValidationError):
        return problem(
            422, "bad_request", "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
        )
    assert isinstance(error, PagemillError)
    status = _BY_CODE.get(error.code) or _BY_KIND.get(type(error), 503)
    headers = {"Retry-After": str(RETRY_SECONDS)} if status in (429, 503) else None
    return problem(status, error.code, error.message, headers)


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
                response = _as_problem(Request(scope), outage)
            else:
                log_unexpected(log, error, f"Request {request_id} failed")
                response = problem(500, "internal_error", "The request failed. The service's log says where.")
            await response(scope, receive, noting_status)
        route = getattr(scope.get("route"), "name", None) or "other"
        seconds = time.perf_counter() - started
        self._metrics.requests.labels(route).observe(seconds)
        log.info("Request %d: %s answered %s in %.3f s", request_id, route, status, seconds)
        return None
