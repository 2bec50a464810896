"""The store's files. Workers write these themselves; the catalog only names them."""

import errno
import hashlib
import operator
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.limits import check_size
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.layout.linking import linked
from pagemill.pipeline.store import page_files
from pagemill.pipeline.store.blobs import blobs_at
from pagemill.pipeline.store.page_files import PageKey
from pagemill.pipeline.types.document import Document, ReadDocument, document_id, new_document
from pagemill.pipeline.types.page import Page

Result = TypeVar("Result")
Opener = Callable[[], AbstractContextManager[IO[bytes]]]
CHUNK_BYTES = 8 * 1024**2
SYNCING_THREADS = 8  # a disk syncs many files at once in nearly the time of one
UNKNOWN_READER = "unknown"  # of pages that were stored before pieces named their reader


class Kept(NamedTuple):
    document: Document
    was_stored: bool


def _name(kind: str, name: str) -> str:
    return f"{kind}/{name[:2]}/{name}"


def _report(job_id: int) -> str:
    return f"reports/job-{job_id}.html"


def _piece_prefix(tenant: str) -> str:
    return f"{document_id(tenant, 'pages')}-"


def reader_of(piece: str) -> str:
    """The fingerprint of what read a piece's pages."""
    _, _, reader = piece.removesuffix(".parquet").partition("_")
    return reader or UNKNOWN_READER


def _rendition(document: Document, converter: str) -> str:
    suffix = "" if converter == UNKNOWN_READER else f"_{converter}"
    return _name("renditions", f"{document.file_key}{suffix}.pdf")


class Files:
    def __init__(self, location: str, outage_seconds: float = 10) -> None:
        self.location = location
        self._blobs = blobs_at(location)
        self._outage_seconds = outage_seconds
        self._run_sync: Callable[[Callable[[], None]], None] = operator.call

    def original(self, document: Document) -> Path:
        return self._local(_name("originals", document.file_key))

    def rendition(self, document: Document, converter: str) -> Path:
        """The PDF that a converter, named by its fingerprint, made of a DOCX file."""
        return self._local(_rendition(document, converter))

    def has_original(self, document: Document) -> bool:
        return self._with_retries(self._blobs.exists, _name("originals", document.file_key))

    def has_all(self, document: Document, pieces: Mapping[int, str]) -> bool:
        """Its original, and those pages."""
        try:
            self.read_pages(document, pieces, text_only=True)
        except FileNotFoundError:
            return False
        return self.has_original(document)

    def keep_original(self, tenant: str, name: str, opened: Opener, max_bytes: int) -> Kept:
        """The hash is of the copy, so the two agree even if the source changes meanwhile."""
        return self._with_retries(self._keep_original, tenant, name, opened, max_bytes)

    def _keep_original(self, tenant: str, name: str, opened: Opener, max_bytes: int) -> Kept:
        digest = hashlib.sha256()
        scratch = self._blobs.scratch()
        try:
            with opened() as source, scratch.open("wb") as copy:
                while chunk := source.read(CHUNK_BYTES):
                    digest.update(chunk)
                    copy.write(chunk)
                    check_size(copy.tell(), max_bytes)
            document = new_document(tenant, name, digest.hexdigest())
            kept = _name("originals", document.file_key)
            was_stored = self._blobs.holds(kept, scratch)
            if not was_stored:
                self._blobs.adopt(kept, scratch)
            # Even one that was stored, since its worker may have died before it got so far.
            self._run_sync(partial(self._sync, kept, is_new=not was_stored))
        finally:
            scratch.unlink(missing_ok=True)
        return Kept(document, was_stored)

    def _sync(self, name: str, is_new: bool) -> None:
        try:
            self._blobs.sync(name)
        except OSError:
            if is_new:  # it must be written anew: Linux would let a second sync succeed, and write nothing
                self._blobs.delete(name)
            raise

    @contextmanager
    def syncing_meanwhile(self) -> Iterator[None]:
        """Originals that are kept in this block are safe by its end. To wait for each would double a page's time."""
        syncs: list[Future[None]] = []

        def start(sync: Callable[[], None]) -> None:
            try:
                syncs.append(threads.submit(sync))
            except RuntimeError:  # a pool takes no work once the program's main thread has ended
                sync()

        with ThreadPoolExecutor(SYNCING_THREADS) as threads:
            self._run_sync = start
            try:
                yield
            finally:
                self._run_sync = operator.call
        for sync in syncs:
            sync.result()

    def keep_rendition(self, document: Document, converter: str, make_pdf: Callable[[], bytes]) -> None:
        """Each converter's first one stands, since stored evidence points into it."""
        name = _rendition(document, converter)
        if not self._with_retries(self._blobs.exists, name):
            self._with_retries(self._blobs.write, name, make_pdf())

    def write_piece(self, piece: str, pages: Mapping[PageKey, Page]) -> None:
        self._with_retries(self._blobs.write, _name("pages", piece), page_files.encode(pages))

    def read_pages(self, document: Document, pieces: Mapping[int, str], text_only: bool = False) -> ReadDocument:
        """`pieces` names the piece that holds each page."""
        return self.read_all({document: pieces}, text_only)[0]

    def read_all(self, wanted: Mapping[Document, Mapping[int, str]], text_only: bool = False) -> list[ReadDocument]:
        """As `read_pages` for each document, but a piece that several share is read once."""
        keys_by_piece = defaultdict(set)
        for document, pieces in wanted.items():
            for number, piece in pieces.items():
                keys_by_piece[piece].add(PageKey(document.file_key, number))
        held = {}
        for piece, keys in keys_by_piece.items():
            held[piece] = self._with_retries(self._read_piece, piece, keys, text_only)
            if len(held[piece]) < len(keys):
                raise FileNotFoundError(errno.ENOENT, "Pages of a document have been deleted", piece)
        return [pages_among(held, document, pieces, text_only) for document, pieces in wanted.items()]

    def _read_piece(self, piece: str, keys: set[PageKey], text_only: bool) -> dict[PageKey, Page]:
        with self._blobs.open(_name("pages", piece)) as file:
            return page_files.decode(file, keys, reader_of(piece), text_only)

    def pieces_of(self, tenant: str) -> list[str]:
        """With those that a worker wrote and never reported."""
        names = self._with_retries(self._blobs.names, _name("pages", _piece_prefix(tenant)))
        return [name.rpartition("/")[2] for name in names]

    def erase_pages(self, file_keys: Collection[str], pieces: Iterable[str]) -> None:
        """Each piece is written again under its name, so other documents' pages stay where the catalog has them."""
        for piece in pieces:
            name = _name("pages", piece)
            with suppress(FileNotFoundError):  # an earlier deletion has left nothing of it
                parquet = self._with_retries(self._blobs.read, name)
                rest = page_files.without(parquet, file_keys)
                if rest is None:
                    self._with_retries(self._blobs.delete, name)
                elif rest is not parquet:
                    self._with_retries(self._blobs.write, name, rest)

    def write_report(self, job_id: int, html: str) -> str:
        name = _report(job_id)
        self._with_retries(self._blobs.write, name, html.encode())
        return f"{self.location}/{name}"

    def delete_report(self, job_id: int) -> None:
        self._with_retries(self._blobs.delete, _report(job_id))

    def delete(self, file_key: str) -> None:
        """The files that are its alone. In an older store, its pieces are among them."""
        for kind in ("originals", "renditions", "pages"):
            self._with_retries(self._blobs.delete, _name(kind, file_key))

    def sweep(self) -> None:
        self._with_retries(self._blobs.sweep)

    def _local(self, name: str) -> Path:
        """A folder has nothing to fetch, and setting the retries up would cost a one-page file 3% of its time."""
        return self._with_retries(self._blobs.local, name) if s3.is_uri(self.location) else self._blobs.local(name)

    def _with_retries(self, call: Callable[..., Result], *arguments: object) -> Result:
        return with_retries(partial(call, *arguments), self._outage_seconds)


class PageWriter:
    """Gathers the pages of many tasks into one piece for each tenant and reader."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._batch = uuid.uuid4().hex  # so that no job can overwrite another's piece
        self._unwritten: dict[str, dict[PageKey, Page]] = defaultdict(dict)

    def add(self, tenant: str, document: Document, pages: Sequence[Page], reader: str) -> str:
        """Returns the name of the piece that is going to hold them."""
        piece = f"{_piece_prefix(tenant)}{self._batch}_{reader}.parquet"
        for page in pages:
            self._unwritten[piece][PageKey(document.file_key, page.number)] = replace(page, reader=reader)
        return piece

    def read_pages(self, document: Document, pieces: Mapping[int, str], text_only: bool) -> ReadDocument:
        """As `Files.read_pages`, for pages that are either all still here or all in the store."""
        if not any(piece in self._unwritten for piece in pieces.values()):
            return self._files.read_pages(document, pieces, text_only)
        return pages_among(self._unwritten, document, pieces, text_only)

    def flush(self) -> None:
        while self._unwritten:
            self._files.write_piece(*self._unwritten.popitem())


def pages_among(
    held: Mapping[str, Mapping[PageKey, Page]], document: Document, pieces: Mapping[int, str], text_only: bool
) -> ReadDocument:
    """From pieces that are held in memory."""
    pages = [held[piece][PageKey(document.file_key, number)] for number, piece in pieces.items()]
    return _in_order(document, pages, text_only)


def _in_order(document: Document, pages: list[Page], text_only: bool) -> ReadDocument:
    pages.sort(key=lambda page: page.number)
    return ReadDocument(document, pages if text_only else linked(pages))
