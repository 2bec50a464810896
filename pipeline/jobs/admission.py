"""Take a file in: keep the original, check it, and count its pages or unpack it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.intake.formats import CONTAINERS, RENDERED, Allowance
from pagemill.pipeline.intake.inputs import name_in, opened
from pagemill.pipeline.jobs.tasks import Admitted
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.document import Document, document_id
from pagemill.pipeline.types.errors import OutageError, UnreadableError
from pagemill.pipeline.types.settings import Limits


def placeholder(job_input: Input) -> Document:
    """Stands for a file whose bytes could not be taken in."""
    key = document_id(job_input.tenant, job_input.uri)
    return Document(key, name_in(job_input.uri), file_key=key)


def keep_original(uri: str, tenant: str, limits: Limits, files: Files, source: str | None = None) -> Document:
    """`source` is where to read it, if not at `uri`."""
    open_source = partial(opened, source or uri, limits.file_bytes)
    return files.keep_original(tenant, name_in(uri), open_source, limits.file_bytes)


def admit(job_input: Input, kept: Document | None, limits: Limits, files: Files, reader: Isolated[Reader]) -> Admitted:
    document = kept or placeholder(job_input)
    try:
        document = kept or keep_original(job_input.uri, job_input.tenant, limits, files)
        original = files.original(document)
        kind, page_count = reader.call(Reader.inspect, original)
        if page_count > limits.pages:
            raise UnreadableError(
                "too_many_pages", f"The file has {page_count:,} pages; the limit is {limits.pages:,}."
            )
        admitted = document._replace(format=kind, page_count=page_count)
        if kind in RENDERED:
            files.keep_rendition(admitted, fingerprints.text_reader(), partial(reader.call, Reader.as_pdf, original))
        members = _members(job_input, document.name, original, limits, files, reader) if kind in CONTAINERS else ()
    except UnreadableError as rejection:
        return Admitted(job_input, document, rejection)
    return Admitted(job_input, admitted, members=members)


def _members(
    job_input: Input, name: str, original: Path, limits: Limits, files: Files, reader: Isolated[Reader]
) -> tuple[Admitted, ...]:
    allowance = Allowance(limits.unpacked_bytes, limits.unpacked_files, limits.nesting, limits.file_bytes)
    with TemporaryDirectory(prefix="pagemill-") as folder:
        members = []
        for trail, path, problem in reader.call(Reader.unpack, original, name, Path(folder), allowance):
            member = job_input._replace(uri="!/".join([job_input.uri, *map(quote, trail)]))
            try:
                if problem:
                    raise problem
                document = keep_original(member.uri, member.tenant, limits, files, source=path.as_uri())
                members.append(Admitted(member, document))
            except UnreadableError as rejection:
                if not problem and rejection.code == "unreadable_file":  # it is our own copy that cannot be read
                    raise OutageError("machine_fault", f"The temp folder has failed. {rejection}") from rejection
                members.append(Admitted(member, placeholder(member), rejection))
    return tuple(members)
