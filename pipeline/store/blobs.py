"""Where a store's files lie: in a folder, or under an S3 prefix. A file is either whole or absent."""

import os
import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BufferedRandom
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from pagemill.pipeline.intake import s3

CACHE_BYTES, MOST_COPIES = 4 * 1024**3, 500


class Blobs(Protocol):
    def exists(self, name: str) -> bool: ...

    def read(self, name: str) -> bytes: ...

    def write(self, name: str, content: bytes) -> None: ...

    def local(self, name: str) -> Path:
        """The file, or a copy of it on this machine."""

    def scratch(self) -> Path:
        """A new path, for a file that `adopt` may then take."""

    def adopt(self, name: str, scratch: Path) -> None: ...

    def delete(self, prefix: str) -> None:
        """Every file whose name starts so."""


def blobs_at(location: str) -> Blobs:
    return Bucket(location) if s3.is_uri(location) else Folder(Path(location))


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def exists(self, name: str) -> bool:
        return self.local(name).exists()

    def read(self, name: str) -> bytes:
        return self.local(name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        with whole_or_absent(self.local(name)) as file:
            file.write(content)

    def local(self, name: str) -> Path:
        return self._root / name

    def scratch(self) -> Path:
        (self._root / "incoming").mkdir(exist_ok=True)
        return self._root / "incoming" / uuid.uuid4().hex

    def adopt(self, name: str, scratch: Path) -> None:
        with scratch.open("rb") as file:
            os.fsync(file.fileno())
        self.local(name).parent.mkdir(parents=True, exist_ok=True)
        scratch.replace(self.local(name))

    def delete(self, prefix: str) -> None:
        for path in self._root.glob(f"{prefix}*"):
            path.unlink(missing_ok=True)


class Bucket:
    """Parsers want a file, so the originals that were used last are kept on this machine."""

    def __init__(self, uri: str) -> None:
        self._uri, self._copies = uri.rstrip("/"), dict[str, tuple[Path, int]]()
        self._lock = threading.Lock()

    def exists(self, name: str) -> bool:
        try:
            return bool(s3.filesystem().info(f"{self._uri}/{name}"))
        except FileNotFoundError:
            return False

    def read(self, name: str) -> bytes:
        return s3.filesystem().cat_file(f"{self._uri}/{name}")

    def write(self, name: str, content: bytes) -> None:
        s3.filesystem().pipe_file(f"{self._uri}/{name}", content)

    def local(self, name: str) -> Path:
        if name not in self._copies:
            s3.download(f"{self._uri}/{name}", copy := self.scratch())
            self._remember(name, copy)
        return self._copies[name][0]

    def scratch(self) -> Path:
        return Path(self._folder.name) / uuid.uuid4().hex

    def adopt(self, name: str, scratch: Path) -> None:
        s3.filesystem().put_file(str(scratch), f"{self._uri}/{name}")
        self._remember(name, Path(shutil.move(scratch, self.scratch())))

    def delete(self, prefix: str) -> None:
        for uri, _ in list(s3.listing(f"{self._uri}/{prefix}")):
            s3.filesystem().rm_file(uri)
        with self._lock:
            for name in [name for name in self._copies if name.startswith(prefix)]:
                self._copies.pop(name)[0].unlink()

    def _remember(self, name: str, copy: Path) -> None:
        with self._lock:
            while len(self._copies) > MOST_COPIES or sum(size for _, size in self._copies.values()) > CACHE_BYTES:
                self._copies.pop(next(iter(self._copies)))[0].unlink()
            self._copies[name] = copy, copy.stat().st_size

    @cached_property
    def _folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="pagemill-")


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
