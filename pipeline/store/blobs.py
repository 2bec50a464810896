"""Where a store's files lie: in a folder, or under an S3 prefix. No process sees a file until it is whole."""

import filecmp
import hashlib
import os
import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import IO, NamedTuple

from filelock import FileLock
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from pagemill.pipeline.intake import s3

CACHE_BYTES = 4 * 1024**3
CACHE_FILES = 500
ABANDONED_SECONDS = 3600  # no write stands still for so long


class Blobs(ABC):
    def __init__(self, root: str) -> None:
        self._root = root.rstrip("/")

    @property
    def _filesystem(self) -> AbstractFileSystem:
        return s3.filesystem() if s3.is_uri(self._root) else LocalFileSystem()

    def _location(self, name: str) -> str:
        return f"{self._root}/{name}"

    def exists(self, name: str) -> bool:
        try:
            with self._asking_for(name):
                self._filesystem.info(self._location(name))  # fsspec's `exists` takes a local failure for absence
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def read(self, name: str) -> bytes:
        with self._asking_for(name):
            return self._filesystem.cat_file(self._location(name))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """To read parts of a large file."""
        with self._asking_for(name), self._filesystem.open(self._location(name), "rb", cache_type="none") as file:
            yield file

    def _asking_for(self, name: str) -> AbstractContextManager[None]:
        return s3.checking_access(self._location(name)) if s3.is_uri(self._root) else nullcontext()

    @abstractmethod
    def write(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    def local(self, name: str) -> Path:
        """The file, or a copy of it on this machine."""

    @abstractmethod
    def scratch(self) -> Path:
        """A new path, for a file that `adopt` may then take."""

    @abstractmethod
    def holds(self, name: str, scratch: Path) -> bool:
        """It has this file, whose name follows from its bytes."""

    @abstractmethod
    def adopt(self, name: str, scratch: Path) -> None:
        """A power cut may yet damage the file, until it is synced."""

    @abstractmethod
    def sync(self, name: str) -> None: ...

    @abstractmethod
    def names(self, prefix: str) -> list[str]:
        """Of the files whose names start so."""

    @abstractmethod
    def delete(self, prefix: str) -> None:
        """Every file whose name starts so."""

    @abstractmethod
    def sweep(self) -> None:
        """Delete what killed processes left half written."""


def blobs_at(location: str) -> Blobs:
    return Bucket(location) if s3.is_uri(location) else Folder(location)


class Folder(Blobs):
    """Writes are our own: fsspec never syncs, and its transactions copy from /tmp, which is not atomic across disks."""

    def write(self, name: str, content: bytes) -> None:
        scratch = self.scratch()
        try:
            scratch.write_bytes(content)
            _sync(scratch)
            self.adopt(name, scratch)
        finally:
            scratch.unlink(missing_ok=True)

    def local(self, name: str) -> Path:
        return Path(self._location(name))

    def scratch(self) -> Path:
        return Path(self._new(f"incoming/{uuid.uuid4().hex}"))

    def holds(self, name: str, scratch: Path) -> bool:
        """The bytes are compared, since the power may have failed before they were synced."""
        try:
            return filecmp.cmp(self._location(name), scratch, shallow=False)
        except (FileNotFoundError, NotADirectoryError):
            return False

    def adopt(self, name: str, scratch: Path) -> None:
        os.replace(scratch, self._new(name))

    def sync(self, name: str) -> None:
        with suppress(FileNotFoundError):  # it has just been deleted, which the driver finds out
            _sync(self._location(name))

    def names(self, prefix: str) -> list[str]:
        folder, _, start = prefix.rpartition("/")
        try:
            return [f"{folder}/{name}" for name in os.listdir(self._location(folder)) if name.startswith(start)]
        except FileNotFoundError:
            return []

    def delete(self, prefix: str) -> None:
        for name in self.names(prefix):
            self.local(name).unlink(missing_ok=True)

    def sweep(self) -> None:
        for path in self.local("incoming").glob("*"):
            with suppress(FileNotFoundError):  # it has just been adopted
                if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                    path.unlink()

    def _new(self, name: str) -> str:
        """Its folders are made, but never the store's own: one that is gone must not start again, empty."""
        path = self._location(name)
        if not os.path.isdir(os.path.dirname(path)):
            for folder in reversed(Path(name).parents[:-1]):
                self.local(str(folder)).mkdir(exist_ok=True)
        return path


def _sync(path: str | Path) -> None:
    with open(path, "rb", buffering=0) as file:
        os.fsync(file.fileno())


class _Copy(NamedTuple):
    path: Path
    size: int


class Bucket(Blobs):
    """Parsers want a file, so the latest originals are cached on this machine.

    Each process has a folder of its own, which goes with it, and links there what another has already fetched.
    """

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._cache: dict[str, _Copy] = {}
        self._lock = threading.Lock()
        self._family = f"pagemill-{os.getuid()}-{_digest(self._root)}-"  # the start of those folders' names

    def write(self, name: str, content: bytes) -> None:
        with self._asking_for(name):
            self._filesystem.pipe_file(self._location(name), content)

    def local(self, name: str) -> Path:
        if name not in self._cache or not self._cache[name].path.exists():  # temp folders get cleaned
            copy = self.scratch()
            try:
                with FileLock(Path(gettempdir()) / f"pagemill-{os.getuid()}-{_digest(name)[0]}.lock"):
                    self._fetch(name, copy)
                    self._add_to_cache(name, copy)
            finally:
                copy.unlink(missing_ok=True)  # it may be what fills the disk
        return self._cache[name].path

    def scratch(self) -> Path:
        folder = Path(self._cache_folder.name)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder / uuid.uuid4().hex

    def holds(self, name: str, scratch: Path) -> bool:
        return self.exists(name)

    def sync(self, name: str) -> None:
        """S3 answers only once an object is safe."""

    def adopt(self, name: str, scratch: Path) -> None:
        with self._asking_for(name):
            self._filesystem.put_file(str(scratch), self._location(name))
        self._add_to_cache(name, scratch)

    def names(self, prefix: str) -> list[str]:
        return [uri.removeprefix(f"{self._root}/") for uri, _ in s3.listing(self._location(prefix))]

    def delete(self, prefix: str) -> None:
        for uri, _ in list(s3.listing(self._location(prefix))):
            self._filesystem.rm_file(uri)
        with self._lock:
            for name in list(self._cache):
                if name.startswith(prefix):
                    self._evict(name)

    def sweep(self) -> None:
        """S3 shows no object until it is whole."""

    def _fetch(self, name: str, copy: Path) -> None:
        for fetched in Path(gettempdir()).glob(f"{self._family}*/{_digest(name)}"):
            with suppress(FileNotFoundError):  # it has just been evicted
                if fetched.parent.lstat().st_uid == os.getuid():  # anyone can make a folder there
                    os.link(fetched, copy)
                    return
        with self._asking_for(name):
            s3.download(self._location(name), copy)

    def _add_to_cache(self, name: str, scratch: Path) -> None:
        with self._lock:
            while len(self._cache) > CACHE_FILES or sum(copy.size for copy in self._cache.values()) > CACHE_BYTES:
                oldest = next(iter(self._cache))
                self._evict(oldest)
            path = scratch.replace(scratch.with_name(_digest(name)))
            self._cache[name] = _Copy(path, path.stat().st_size)

    def _evict(self, name: str) -> None:
        self._cache.pop(name).path.unlink(missing_ok=True)

    @cached_property
    def _cache_folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix=self._family)


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:24]
