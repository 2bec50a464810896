"""Take a file in: keep the original, check it, and count its pages or unpack it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from pagemill.pipeline.intake.formats import CONTAINERS, Allowance
from pagemill.pipeline.intake.inputs import name_in, opened
from pagemill.pipeline.jobs.tasks import Admitted
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.document import Document, document_id
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.settings import Limits


def placeholder(given: Input) -> Document:
    """Stands for a file whose bytes could not be taken in."""
    key = document_id(given.tenant, given.uri)
    return Document(key, name_in(given.uri), file_key=key)


def keep(given: Input, limits: Limits, files: Files) -> Document:
    source = partial(opened, given.uri, limits.file_bytes)
    return files.keep_original(given.tenant, name_in(given.uri), source, limits.file_bytes)


def admit(given: Input, kept: Document | None, limits: Limits, files: Files, reader: Isolated[Reader]) -> Admitted:
    document = kept or placeholder(given)
    try:
        document = kept or keep(given, limits, files)
        original = files.original(document)
        kind, page_count = reader.call(Reader.inspect, original)
        if page_count > limits.pages:
            raise UnreadableError(
                "too_many_pages", f"The file has {page_count:,} pages; the limit is {limits.pages:,}."
            )
        admitted = document._replace(format=kind, page_count=page_count)
        if kind == "docx":
            files.keep_rendition(admitted, partial(reader.call, Reader.as_pdf, original))
        members = _members(given, document.name, original, limits, files, reader) if kind in CONTAINERS else ()
    except UnreadableError as rejection:
        return Admitted(given, document, rejection)
    return Admitted(given, admitted, members=members)


def _members(
    given: Input, name: str, original: Path, limits: Limits, files: Files, reader: Isolated[Reader]
) -> tuple[Admitted, ...]:
    allowance = Allowance(limits.unpacked_bytes, limits.unpacked_files, limits.nesting)
    with TemporaryDirectory(prefix="pagemill-") as folder:
        members = []
        for trail, path, problem in reader.call(Reader.unpack, original, name, Path(folder), allowance):
            own = given._replace(uri="!/".join([given.uri, *map(quote, trail)]))
            try:
                if problem:
                    raise problem
                document = files.keep_original(
                    own.tenant, name_in(own.uri), partial(opened, path.as_uri(), limits.file_bytes), limits.file_bytes
                )
                members.append(Admitted(own, document))
            except UnreadableError as rejection:
                members.append(Admitted(own, placeholder(own), rejection))
    return tuple(members)
