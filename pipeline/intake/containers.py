"""Unpack mail, archives and PDF portfolios. One allowance covers everything inside a file, however it is nested.

They are unpacked a level at a time, and what each declares is counted as soon as it is found. So a file that declares
too much, at any depth, is refused before the bulk of it is written.
"""

import lzma
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pymupdf.mupdf import FzErrorBase

from pagemill.pipeline.intake import attachments
from pagemill.pipeline.intake.formats import CONTAINERS, Allowance, Format, format_of, open_document
from pagemill.pipeline.intake.junk import has_junk_part
from pagemill.pipeline.intake.limits import check_size
from pagemill.pipeline.intake.mail.contents import documents_in, read_message
from pagemill.pipeline.intake.mail.message import File, Forwarded, Message, Unreadable
from pagemill.pipeline.intake.zip_members import chunks_of
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.outages import raise_if_outage

CHUNK_BYTES = 1024**2
_PACKING_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_DAMAGE_ERRORS = (*_PACKING_ERRORS, EOFError, NotImplementedError, OSError, ValueError, FzErrorBase)
_PAST_ALLOWANCE = ("too_deep", "too_large", "too_many_files")


class Member(NamedTuple):
    """`trail` is its name, after those of the inner containers that it lay in. One with a `problem` has no file."""

    trail: tuple[str, ...]
    path: Path
    problem: UnreadableError | None = None


class _Container(NamedTuple):
    """A mail, an archive or a portfolio that is yet to be unpacked."""

    trail: tuple[str, ...]
    path: Path
    kind: Format


class _Entry(NamedTuple):
    name: str
    chunks: Iterable[bytes]
    declared_size: int = 0


_Entries = Iterator[_Entry | Forwarded | Unreadable]
_Found = Member | _Container


def unpack(path: Path, name: str, folder: Path, allowance: Allowance, passwords: Sequence[str]) -> list[Member]:
    members = _Unpacker(name, folder, allowance, passwords).members(path)
    if not members:
        raise UnreadableError("empty_file", "The archive holds no files.")
    return members


class _Tally:
    """Counts bytes and files, and raises as soon as either is past the allowance."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self.size = 0
        self.files = 0

    def add(self, size: int = 0, files: int = 0) -> None:
        self.size += size
        self.files += files
        if self.files > self._allowance.files:
            raise UnreadableError("too_many_files", f"It holds more than {self._allowance.files:,} files.")
        if self.size > self._allowance.size:
            raise UnreadableError("too_large", f"It unpacks to more than {self._allowance.size:,} bytes.")


class _Unpacker:
    def __init__(self, name: str, folder: Path, allowance: Allowance, passwords: Sequence[str]) -> None:
        self._name = name
        self._folder = folder
        self._allowance = allowance
        self._passwords = passwords
        self._declared = _Tally(allowance)
        self._unpacked = _Tally(allowance)

    def members(self, path: Path) -> list[Member]:
        found: list[_Found] = [self._declare(_Container((), path, format_of(path)))]
        while any(isinstance(one, _Container) for one in found):
            found = [inner for one in found for inner in self._unpacked_once(one)]
        return [one for one in found if isinstance(one, Member)]

    def _unpacked_once(self, found: _Found) -> Iterable[_Found]:
        if isinstance(found, Member):
            return [found]
        return self._members(self._entries(found), found.kind, found.trail)

    def _declare(self, container: _Container) -> _Container:
        sizes = _declared_sizes(container, self._passwords)
        self._declared.add(sum(sizes), len(sizes))
        return container

    def _members(self, entries: _Entries, kind: Format, trail: tuple[str, ...]) -> Iterator[_Found]:
        """`entries` is lazy, so a container that cannot be opened fails in here."""
        if len(trail) >= self._allowance.nesting:
            raise UnreadableError("too_deep", f"It nests mail and archives more than {self._allowance.nesting} deep.")
        times_seen = Counter[str]()
        try:
            for entry in entries:
                if has_junk_part(entry.name):
                    continue
                times_seen[entry.name] += 1
                count = times_seen[entry.name]
                unique_name = entry.name if count == 1 else f"{count}/{entry.name}"
                yield from self._members_of_entry(entry, (*trail, unique_name))
        except _DAMAGE_ERRORS as error:
            raise_if_outage(error)
            damage = UnreadableError("damaged_file", f"The {kind.upper()} file is damaged: {error}")
            if not trail:
                raise damage from error
            yield Member(trail, self._folder, damage)
        except UnreadableError as problem:
            raise_if_outage(problem)
            if not trail or problem.code in _PAST_ALLOWANCE:
                raise
            yield Member(trail, self._folder, problem)

    def _entries(self, container: _Container) -> _Entries:
        trail, path, kind = container
        own_name = trail[-1].rpartition("/")[2] if trail else self._name
        if kind == "zip":
            return _zip_entries(path)
        if kind == "pdf":
            return _pdf_entries(path, own_name, self._passwords)
        return _mail_entries(partial(read_message, path, kind, own_name))

    def _members_of_entry(self, entry: _Entry | Forwarded | Unreadable, trail: tuple[str, ...]) -> Iterator[_Found]:
        self._unpacked.add(files=1)
        if isinstance(entry, Forwarded):
            yield from self._members(_mail_entries(entry.read), "msg", trail)
        elif isinstance(entry, Unreadable):
            yield Member(trail, self._folder, entry.problem)
        else:
            yield self._file(entry, trail)

    def _file(self, entry: _Entry, trail: tuple[str, ...]) -> _Found:
        path = self._folder / str(self._unpacked.files)  # never a name that the sender chose
        try:
            check_size(entry.declared_size, self._allowance.file_size)
        except UnreadableError as problem:
            return Member(trail, path, problem)
        try:
            with path.open("wb") as copy:
                for chunk in entry.chunks:
                    self._unpacked.add(size=copy.write(chunk))
        except (*_DAMAGE_ERRORS, RuntimeError) as error:
            raise_if_outage(error)
            code = "password_needed" if "password" in str(error) else "damaged_file"
            cause = str(error).rpartition("> ")[2]  # zipfile puts the entry's repr first
            return Member(trail, path, UnreadableError(code, f"It cannot be unpacked: {cause}"))
        kind = self._container_format(path)
        return self._declare(_Container(trail, path, kind)) if kind else Member(trail, path)

    def _container_format(self, path: Path) -> Format | None:
        """None for a file that holds no others."""
        try:
            kind = format_of(path)
            is_container = kind in CONTAINERS or (kind == "pdf" and self._holds_documents(path))
        except (UnreadableError, FzErrorBase) as error:
            raise_if_outage(error)
            return None  # intake will say what is wrong with it
        return kind if is_container else None

    def _holds_documents(self, path: Path) -> bool:
        with open_document(path, self._passwords).pages as document:
            return bool(attachments.attached_documents(document))


def _declared_sizes(container: _Container, passwords: Sequence[str]) -> list[int]:
    """Of each of its files. Mail declares none, and is no larger unpacked."""
    if container.kind == "zip":
        with zipfile.ZipFile(container.path) as archive:
            return [entry.declared_size for entry in _files_in(archive) if not has_junk_part(entry.name)]
    if container.kind == "pdf":
        with open_document(container.path, passwords).pages as document:
            return [attachment.declared_size for attachment in attachments.attached_documents(document)]
    return []


def _pdf_entries(path: Path, own_name: str, passwords: Sequence[str]) -> Iterator[_Entry]:
    """A PDF's own pages are a document too, unless they are only a portfolio's cover."""
    with open_document(path, passwords).pages as document:
        attached = attachments.attached_documents(document)
        for attachment in attached:
            yield _Entry(attachment.name, _chunks_of_attachment(attachment), attachment.declared_size)
        if not attachments.has_only_cover(document):
            yield _Entry(own_name, [attachments.without_attachments(document, attached)])


def _chunks_of_attachment(attachment: attachments.Attachment) -> Iterator[bytes]:
    with attachment.open() as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _mail_entries(read: Callable[[], Message]) -> _Entries:
    for document in documents_in(read()):
        yield _Entry(document.name, [document.content]) if isinstance(document, File) else document


def _zip_entries(path: Path) -> Iterator[_Entry]:
    with zipfile.ZipFile(path) as archive:
        yield from _files_in(archive)


def _files_in(archive: zipfile.ZipFile) -> Iterator[_Entry]:
    for item in archive.infolist():
        if not item.is_dir():
            yield _Entry(item.filename.replace("\\", "/"), chunks_of(archive, item), item.file_size)
