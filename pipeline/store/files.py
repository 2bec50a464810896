"""The store's files. Workers write these themselves; the catalog only names them."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BufferedRandom
from pathlib import Path

from pagemill.pipeline.document import Document, ReadDocument
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.layout.linking import linked
from pagemill.pipeline.pages import Page
from pagemill.pipeline.store import page_files


class Files:
    def __init__(self, root: Path) -> None:
        self.root = root

    def original(self, document: Document) -> Path:
        return self._path("originals", document.document_id)

    def paged(self, document: Document) -> Path:
        """The file whose pages the evidence points at. A DOCX file has none until it is made a PDF."""
        return (
            self._path("renditions", f"{document.document_id}.pdf")
            if document.format == "docx"
            else self.original(document)
        )

    def keep_original(self, document: Document, source: Path) -> None:
        if self.original(document).exists():
            return
        with whole_or_absent(self.original(document)) as copy, source.open("rb") as file:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            if hashlib.file_digest(copy, "sha256").hexdigest() != document.sha256:
                raise UnreadableError("file_changed", "The file changed while it was read. Ingest it again.")

    def keep_rendition(self, document: Document, pdf: bytes) -> None:
        with whole_or_absent(self.paged(document)) as file:
            file.write(pdf)

    def write_pages(self, document: Document, pages: Sequence[Page]) -> str:
        """Returns the new piece's name. No piece is ever overwritten, so jobs cannot spoil each other's."""
        piece = f"{document.document_id}-{pages[0].number}-{uuid.uuid4().hex[:8]}.parquet"
        with whole_or_absent(self._path("pages", piece)) as file:
            file.write(page_files.encode(pages))
        return piece

    def read_pages(self, document: Document, pieces: Mapping[int, str]) -> ReadDocument:
        """`pieces` names the piece that holds each page."""
        pages = [
            page
            for piece in set(pieces.values())
            for page in page_files.decode(self._path("pages", piece).read_bytes())
            if pieces.get(page.number) == piece
        ]
        return ReadDocument(document, linked(sorted(pages, key=lambda page: page.number)))

    def _path(self, kind: str, name: str) -> Path:
        return self.root / kind / name[:2] / name


@contextmanager
def whole_or_absent(path: Path) -> Iterator[BufferedRandom]:
    """The file appears, or replaces an older one, only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
