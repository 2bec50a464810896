"""The FastAPI application."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment
from starlette.exceptions import HTTPException

from pagemill.pipeline.types.errors import PagemillError
from pagemill.serve.access import Guard
from pagemill.serve.metrics import Metrics
from pagemill.serve.middleware import Observer, RelativeRedirects, StallGuard
from pagemill.serve.problems import as_problem
from pagemill.serve.routes import admin, deadlines, documents, families, models, pages, register, review, uploads
from pagemill.serve.service import Service

PAGE = Path(__file__).with_name("page")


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
        app.add_exception_handler(kind, as_problem)
    for module in (uploads, documents, pages, register, families, deadlines, review, models, admin):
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
