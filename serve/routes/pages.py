"""A document's pages: as data, as pictures, and as a searchable PDF."""

import io
from contextlib import closing
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from pagemill.pipeline.export.pdf.exporter import PdfExporter
from pagemill.pipeline.export.rows import page_row
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.page import Box
from pagemill.serve.access import Caller, Reader
from pagemill.serve.pictures import DPI
from pagemill.serve.routes.parameters import Limit, Offset

router = APIRouter(tags=["documents"])
_BBOX = Query(pattern=r"^-?\d{1,6}(\.\d+)?(,-?\d{1,6}(\.\d+)?){3}$", description="left,top,right,bottom")
_JPEG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/jpeg": {}}}}}
_PDF: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"application/pdf": {}}}}}


@router.get("/documents/{document_id}/pages")
def list_pages(
    caller: Reader, document_id: str, version: int | None = None, limit: Limit = 100, offset: Offset = 0
) -> list[dict[str, Any]]:
    """Pages with their text, blocks, tables and word boxes."""
    document = caller.version(document_id, version)
    return _rows(caller.read(document, document.page_numbers[offset : offset + limit]))


@router.get("/documents/{document_id}/pages/{page}")
def get_page(caller: Reader, document_id: str, page: int, version: int | None = None) -> dict[str, Any]:
    """One page with its text, blocks, tables and word boxes."""
    for row in _rows(caller.read(caller.version(document_id, version), [page])):
        return row
    raise NotFoundError("no_page", "There is no such page, or it has not been read yet.")


def _rows(read: ReadDocument) -> list[dict[str, Any]]:
    return [page_row(read.document, page) for page in read.pages]


def _with_page(caller: Caller, document_id: str, version: int | None, page: int) -> Document:
    document = caller.version(document_id, version)
    if page not in document.page_numbers:
        raise NotFoundError("no_page", "There is no such page.")
    return document


@router.get("/documents/{document_id}/pages/{page}/image", **_JPEG)
def get_image(
    caller: Reader,
    document_id: str,
    page: int,
    version: int | None = None,
    dpi: Annotated[int, Query(ge=18, le=10_000)] = DPI,
    clip: Annotated[str | None, _BBOX] = None,
) -> Response:
    """The page, or the part of it in `clip`, as a picture of at most 16 million pixels."""
    document = _with_page(caller, document_id, version, page)
    picture = caller.service.pictures.page(caller, document, page, dpi, _box(clip) if clip else None)
    return Response(picture, media_type="image/jpeg")


def _box(bbox: str) -> Box:
    left, top, right, bottom = (max(0.0, float(edge)) for edge in bbox.split(","))
    return left, top, right, bottom


@router.get("/documents/{document_id}/pages/{page}/crop", **_JPEG)
def get_crop(
    caller: Reader,
    document_id: str,
    page: int,
    bbox: Annotated[str, _BBOX],
    version: int | None = None,
) -> Response:
    """A piece of evidence, marked, with what stands around it."""
    document = _with_page(caller, document_id, version, page)
    picture = caller.service.pictures.crop(caller, document, page, _box(bbox))
    return Response(picture, media_type="image/jpeg")


@router.get("/documents/{document_id}/pdf", **_PDF)
def get_pdf(caller: Reader, document_id: str, version: int | None = None) -> Response:
    """The original as a PDF with a text layer. The record's coverage says which pages have none."""
    document = caller.version(document_id, version)
    content = io.BytesIO()
    with closing(PdfExporter(caller, caller.service.settings)) as exporter:
        exporter.write(document, content)
    return Response(content.getbuffer(), media_type="application/pdf")
