"""Unpack mail, archives and PDF portfolios. One allowance covers everything inside a file, however it is nested."""

import email
import email.policy
import io
import mimetypes
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from pymupdf.mupdf import FzErrorBase

from pagemill.pipeline.intake import attachments
from pagemill.pipeline.intake.formats import CONTAINERS, Allowance, format_of, open_document
from pagemill.pipeline.intake.junk import is_junk
from pagemill.pipeline.intake.typesetting import typeset
from pagemill.pipeline.types.errors import UnreadableError

LARGEST_LOGO = 40_000  # bytes of a picture that a mail's text shows, below which it is decoration
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError, FzErrorBase)
Entry = tuple[str, Callable[[], AbstractContextManager[IO[bytes]]]]


class Member(NamedTuple):
    """`trail` is its name, after those of the inner containers that it lay in."""

    trail: tuple[str, ...]
    path: Path
    problem: UnreadableError | None = None


def unpack(path: Path, name: str, folder: Path, allowance: Allowance, passwords: Sequence[str]) -> list[Member]:
    members = list(_Unpacker(name, folder, allowance, passwords).members(path, format_of(path), ()))
    if not members:
        raise UnreadableError("empty_file", "The archive holds no files.")
    return members


class _Unpacker:
    def __init__(self, name: str, folder: Path, allowance: Allowance, passwords: Sequence[str]) -> None:
        self._name, self._folder, self._allowance, self._passwords = name, folder, allowance, passwords
        self._size = self._files = 0

    def members(self, path: Path, kind: str, trail: tuple[str, ...]) -> Iterator[Member]:
        if len(trail) >= self._allowance.nesting:
            raise UnreadableError("too_deep", f"It nests mail and archives more than {self._allowance.nesting} deep.")
        seen = Counter[str]()
        try:
            for name, opened in self._entries(path, kind, trail):
                seen[name] += 1
                if not any(map(is_junk, name.split("/"))):
                    yield from self._member((*trail, name if seen[name] == 1 else f"{seen[name]}/{name}"), opened)
        except _BROKEN as error:
            damage = UnreadableError("damaged_file", f"The {kind.upper()} file is damaged: {error}")
            if not trail:
                raise damage from error
            yield Member(trail, path, damage)

    def _entries(self, path: Path, kind: str, trail: tuple[str, ...]) -> Iterator[Entry]:
        if kind == "pdf":
            own_name = trail[-1].rpartition("/")[2] if trail else self._name
            return _attached(path, own_name, self._passwords)
        return {"zip": _zipped, "eml": _mailed, "msg": _outlook}[kind](path)

    def _member(
        self, trail: tuple[str, ...], opened: Callable[[], AbstractContextManager[IO[bytes]]]
    ) -> Iterator[Member]:
        self._files += 1
        if self._files > self._allowance.files:
            raise UnreadableError("too_many_files", f"It holds more than {self._allowance.files:,} files.")
        path = self._folder / str(self._files)  # never a name that the sender chose
        try:
            with opened() as source, path.open("wb") as copy:
                while chunk := source.read(2**20):
                    self._size += copy.write(chunk)
                    if self._size > self._allowance.size:
                        raise UnreadableError("too_large", f"It unpacks to more than {self._allowance.size:,} bytes.")
        except (*_BROKEN, RuntimeError) as error:
            code = "password_needed" if "password" in str(error) else "damaged_file"
            yield Member(trail, path, UnreadableError(code, f"It cannot be unpacked: {str(error).rpartition('> ')[2]}"))
            return
        try:
            kind = format_of(path)
            is_container = kind in CONTAINERS or (kind == "pdf" and self._holds_documents(path))
        except (UnreadableError, FzErrorBase):
            is_container = False  # intake will say what is wrong with it
        yield from self.members(path, kind, trail) if is_container else [Member(trail, path)]

    def _holds_documents(self, path: Path) -> bool:
        with open_document(path, self._passwords).pages as document:
            return bool(attachments.attached_documents(document))


def _attached(path: Path, own_name: str, passwords: Sequence[str]) -> Iterator[Entry]:
    """A PDF's own pages are a document too, unless they are only a portfolio's cover."""
    with open_document(path, passwords).pages as document:
        attached = attachments.attached_documents(document)
        yield from ((attachment.name, attachment.open) for attachment in attached)
        if not attachments.has_only_cover(document):
            yield _held(own_name, attachments.without(document, attached))


def _zipped(path: Path) -> Iterator[Entry]:
    with zipfile.ZipFile(path) as archive:
        for item in archive.infolist():
            if not item.is_dir():
                yield item.filename.replace("\\", "/"), partial(archive.open, item)


def _held(name: str, content: bytes) -> Entry:
    return name, lambda: nullcontext(io.BytesIO(content))


def _mailed(path: Path) -> Iterator[Entry]:
    with path.open("rb") as file:
        message = email.message_from_binary_file(file, policy=email.policy.default)
    found = list(_attachments(message))
    body = message.get_body(("html", "plain"))
    is_html = body is not None and body.get_content_subtype() == "html"
    yield from found or [_printed(str(body.get_content()) if body else "", is_html)]


def _attachments(part: EmailMessage) -> Iterator[Entry]:
    kind, name = part.get_content_type(), (part.get_filename() or "").replace("\\", "/").rpartition("/")[2]
    if kind == "message/rfc822":
        yield _held(name or "forwarded.eml", part.get_content().as_bytes())
    elif part.is_multipart():
        yield from (entry for inner in part.iter_parts() for entry in _attachments(inner))  # type: ignore[arg-type]
    elif (name or not kind.startswith("text/")) and kind not in _SIGNATURES:
        content = part.get_payload(decode=True)
        if isinstance(content, bytes) and not _is_logo(
            kind, bool(part["Content-ID"]) and not part.is_attachment(), content
        ):
            yield _held(name or f"attachment{mimetypes.guess_extension(kind) or ''}", content)


def _is_logo(kind: str, is_shown_in_text: bool, content: bytes) -> bool:
    return is_shown_in_text and kind.startswith("image/") and len(content) < LARGEST_LOGO


def _outlook(path: Path) -> Iterator[Entry]:
    """Each property is a stream, named by its number. Those of forwarded messages lie deeper in the same tree."""
    import olefile

    with olefile.OleFileIO(str(path)) as tree:

        def text(folder: list[str], number: str) -> str:
            for kind, encoding in (("001F", "utf-16-le"), ("001E", "cp1252")):
                if tree.exists(stream := [*folder, f"__substg1.0_{number}{kind}"]):
                    return tree.openstream(stream).read().decode(encoding, "replace").rstrip("\0")
            return ""

        found = []
        for *folder, stream in tree.listdir():
            if stream == "__substg1.0_37010102":
                name, content = text(folder, "3707") or text(folder, "3704"), tree.openstream([*folder, stream]).read()
                if not _is_logo(mimetypes.guess_type(name)[0] or "", bool(text(folder, "3712")), content):
                    found.append(_held(name or "attachment", content))
        yield from found or [_printed(text([], "1000"), is_html=False)]


def _printed(body: str, is_html: bool) -> Entry:
    """A mail with no attachment may itself be the invoice."""
    if not body.strip():
        raise ValueError("it has neither attachments nor text")
    return _held("message.pdf", typeset(body, is_html))
