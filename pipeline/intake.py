"""Take a file in: check it, hash it, keep the original and count its pages."""

import hashlib
import os
import stat
from pathlib import Path

from pagemill.pipeline.document import Document, document_id
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.settings import Limits
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.tasks import Admitted


def admit(path: Path, tenant: str, limits: Limits, files: Files, reader: Isolated[Reader]) -> Admitted:
    uri = path.as_uri()
    document = Document(document_id(tenant, uri), _name(path))  # until its bytes are safely kept
    try:
        kept = identify(path, tenant, limits)
        files.keep_original(kept, path)
        document = kept
        kind, page_count = reader.call(Reader.inspect, files.original(document))
        if page_count > limits.pages:
            raise UnreadableError(
                "too_many_pages", f"The file has {page_count:,} pages; the limit is {limits.pages:,}."
            )
        admitted = document._replace(format=kind, page_count=page_count)
        if not files.paged(admitted).exists():
            files.keep_rendition(admitted, reader.call(Reader.as_pdf, files.original(document)))
    except UnreadableError as rejection:
        return Admitted(document, uri, rejection)
    return Admitted(admitted, uri)


def identify(path: Path, tenant: str, limits: Limits) -> Document:
    sha256 = _hash(path, limits)
    return Document(document_id(tenant, sha256), _name(path), sha256)


def _name(path: Path) -> str:
    return os.fsencode(path.name).decode(errors="replace")


def _hash(path: Path, limits: Limits) -> str:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(
                "unreadable_file", "This is not a regular file, or is a folder that cannot be listed."
            )
        if status.st_size > limits.file_bytes:
            message = f"The file has {status.st_size:,} bytes; the limit is {limits.file_bytes:,}."
            raise UnreadableError("too_large", message)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UnreadableError("unreadable_file", f"The file cannot be read: {error.strerror}.") from error
