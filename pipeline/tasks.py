"""The three things that a worker is asked to do, and what it answers."""

from pathlib import Path
from typing import NamedTuple

from pagemill.pipeline.document import Document
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.store.entries import Published, Receipt


class Job(NamedTuple):
    store: Path
    tenant: str
    schema: Schema
    settings: Settings


class Stored(NamedTuple):
    """A document whose pages are all in the store, with the piece that holds each."""

    document: Document
    pieces: dict[int, str]


class Admit(NamedTuple):
    path: Path


class Read(NamedTuple):
    document: Document
    pages: tuple[int, ...]
    ocr: bool = False


class Extract(NamedTuple):
    stored: Stored
    attachments: tuple[Stored, ...]
    recipe: str


class Admitted(NamedTuple):
    document: Document
    uri: str
    rejection: UnreadableError | None = None


class PagesRead(NamedTuple):
    """Each page that was asked for has a receipt or needs OCR."""

    document: Document
    receipts: list[Receipt]
    need_ocr: list[int]


class Extracted(NamedTuple):
    document: Document
    record: Published


Task = Admit | Read | Extract
Result = Admitted | PagesRead | Extracted
