"""Take a file in: keep the original, check it, and count its pages or unpack it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.intake.formats import CONTAINERS, RENDERED, Allowance
from pagemill.pipeline.intake.inputs import name_in, opened
from pagemill.pipeline.jobs.tasks import Admit, Admitted, Member, Rejection
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.files import Files, Kept
from pagemill.pipeline.types.document import Document, document_id
from pagemill.pipeline.types.errors import OutageError, UnreadableError
from pagemill.pipeline.types.settings import Limits


def placeholder(tenant: str, uri: str) -> Document:
    """Stands for a file whose bytes could not be taken in."""
    key = document_id(tenant, uri)
    return Document(key, name_in(uri), file_key=key)


def keep_original(uri: str, tenant: str, limits: Limits, files: Files, source: str | None = None) -> Kept:
    """`source` is where to read it, if not at `uri`."""
    open_source = partial(opened, source or uri, limits.file_bytes)
    return files.keep_original(tenant, name_in(uri), open_source, limits.file_bytes)


def with_original_kept(task: Admit, limits: Limits, files: Files) -> Admit:
    """The task for a file that is in the store. Bytes that were there before may have a record, so it ends early."""
    if task.kept:
        return task
    try:
        document, was_stored = keep_original(task.uri, task.tenant, limits, files)
    except UnreadableError:
        return task  # `admit` cannot read it either, and rejects it
    return task._replace(kept=document, brief=None if was_stored else task.brief)


def admit(task: Admit, limits: Limits, files: Files, reader: Isolated[Reader]) -> Admitted:
    document = task.kept or placeholder(task.tenant, task.uri)
    was_stored = False
    try:
        if not task.kept:
            document, was_stored = keep_original(task.uri, task.tenant, limits, files)
        original = files.original(document)
        kind, page_count = reader.call(Reader.inspect, original)
        if page_count > limits.pages:
            raise UnreadableError(
                "too_many_pages", f"The file has {page_count:,} pages; the limit is {limits.pages:,}."
            )
        admitted = document._replace(format=kind, page_count=page_count)
        if kind in RENDERED:
            files.keep_rendition(admitted, fingerprints.text_reader(), partial(reader.call, Reader.as_pdf, original))
        members = _members(task, document.name, original, limits, files, reader) if kind in CONTAINERS else ()
    except UnreadableError as error:
        return Admitted(document, Rejection(error.code, error.message))
    return Admitted(admitted, members=members, was_stored=was_stored)


def _members(
    task: Admit, name: str, original: Path, limits: Limits, files: Files, reader: Isolated[Reader]
) -> tuple[Member, ...]:
    allowance = Allowance(limits.unpacked_bytes, limits.unpacked_files, limits.nesting, limits.file_bytes)
    with TemporaryDirectory(prefix="pagemill-") as folder:
        members = []
        for trail, path, problem in reader.call(Reader.unpack, original, name, Path(folder), allowance):
            uri = "!/".join([task.uri, *map(quote, trail)])
            try:
                if problem:
                    raise problem
                kept = keep_original(uri, task.tenant, limits, files, source=path.as_uri())
                members.append(Member(uri, kept.document))
            except UnreadableError as rejection:
                if not problem and rejection.code == "unreadable_file":  # it is our own copy that cannot be read
                    raise OutageError("machine_fault", f"The temp folder has failed. {rejection}") from rejection
                members.append(Member(uri, placeholder(task.tenant, uri), Rejection(rejection.code, rejection.message)))
    return tuple(members)
