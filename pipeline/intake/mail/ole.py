"""Compound files, and the OLE objects by which a mail in rich text holds a file or a picture."""

import io
import re
from typing import Any, Self

from olefile import STGTY_STREAM, OleFileIO
from PIL import Image

from pagemill.pipeline.intake.mail.charsets import decoded
from pagemill.pipeline.intake.mail.message import Attachment, File, Unreadable, file_name
from pagemill.pipeline.intake.mail.recognition import COMPOUND_FILE
from pagemill.pipeline.types.errors import UnreadableError

# Size and version, the name, the source's path, kind and length, a temporary path, and the size of what follows.
_PACKAGED_FILE = re.compile(rb"(?s).{4}\x02\0(?P<name>[^\0]*)\0[^\0]*\0\0\0\x03\0.{4}[^\0]*\0(?P<size>.{4})")
_SIZE_BYTES = 4


class Storage:
    """A folder in a compound file. Its `names` are in lower case."""

    def __init__(self, tree: "OleFileIO[Any]", entry: Any, path: tuple[str, ...]) -> None:
        self._tree = tree
        self._path = path
        self._entries = {child.name.lower(): child for child in entry.kids}
        self.names = self._entries.keys()

    @classmethod
    def root(cls, content: bytes) -> Self:
        if not content.startswith(COMPOUND_FILE):
            raise ValueError("it is no compound file")
        tree: Any = OleFileIO(io.BytesIO(content))  # its stubs lack `direntries`
        streams = [entry for entry in tree.direntries if entry and entry.entry_type == STGTY_STREAM]
        if sum(stream.size for stream in streams) > len(content):  # also bounds what it can unpack to
            raise ValueError("it is cut short")
        return cls(tree, tree.root, ())

    def __truediv__(self, name: str) -> "Storage":
        return Storage(self._tree, self._entries[name], (*self._path, name))

    def read(self, name: str) -> bytes:
        """Empty if there is no such stream."""
        if name not in self._entries:
            return b""
        content = self._tree.openstream([*self._path, name]).read()
        if len(content) < self._entries[name].size:  # olefile gives what it could read
            raise ValueError("it is cut short")
        return content


def embedded_file(storage: Storage, name: str, charset: str) -> Attachment:
    """Windows wraps any file in `Ole10Native`. Acrobat and pictures use `CONTENTS`, and Office uses `Package`."""
    native = storage.read("\x01ole10native")
    if packaged := _PACKAGED_FILE.match(native):
        size = int.from_bytes(packaged["size"], "little")
        return File(file_name(decoded(packaged["name"], charset)), native[packaged.end() :][:size])
    content = storage.read("contents") or storage.read("package") or native[_SIZE_BYTES:]
    if content.startswith(b"BM"):
        return File(name, _as_png(content), "image/png", is_inline=True)
    if content:
        return File(name, content)
    advice = "It is an embedded object that only its own program can open. Ask for it as an attached file."
    return Unreadable(name, UnreadableError("unsupported_format", advice))


def _as_png(bitmap: bytes) -> bytes:
    try:
        with Image.open(io.BytesIO(bitmap), formats=["BMP"]) as picture:
            picture.save(png := io.BytesIO(), "PNG")
    except Image.DecompressionBombError as error:
        raise ValueError(error) from error
    return png.getvalue()
