"""Open an input. What is wrong with that one file rejects it, and any other error is left for the caller to retry."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.limits import check_size
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.outages import LOST_MOUNT, SHORTAGES


def stamp_of(status: os.stat_result) -> str:
    """It changes when the file does."""
    return f"{status.st_size} {status.st_mtime_ns}"


def local_file(path: Path, most_bytes: int) -> BinaryIO:
    with _rejecting_file():
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # raises what kept it from being listed
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would block
            raise _unreadable("it is not a regular file")
        check_size(status.st_size, most_bytes)
        return _LocalFile(path)


def s3_object(uri: str, most_bytes: int) -> BinaryIO:
    with _rejecting_object(uri):
        file = s3.filesystem().open(uri, "rb", cache_type="none")
        check_size(file.size, most_bytes)
    return io.BufferedReader(_Object(uri, file))


class _LocalFile(io.FileIO):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._stamp = stamp_of(os.fstat(self.fileno()))

    def read(self, size: int | None = -1, /) -> bytes:
        with _rejecting_file():
            content = super().read(size)
            if stamp_of(os.fstat(self.fileno())) != self._stamp:  # the copy would be part old and part new
                raise _unreadable("it changed while it was being read")
        return content


class _Object(io.RawIOBase):
    """s3fs sees to it that all the bytes are of one version."""

    def __init__(self, uri: str, file: Any) -> None:
        self._uri = uri
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _rejecting_object(self._uri):
            return self._file.readinto(buffer)


@contextmanager
def _rejecting_file() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (*SHORTAGES, *LOST_MOUNT):
            raise
        raise _unreadable(error.strerror) from None  # as its cause, it would pass for a fault of the machine


@contextmanager
def _rejecting_object(uri: str) -> Iterator[None]:
    try:
        with s3.checking_access(uri):
            yield
    except FileNotFoundError:
        raise _unreadable("there is no such object") from None
    except OSError as error:
        if not s3.is_refusal(error):
            raise
        raise _unreadable(f"S3 refuses it ({error.strerror or error})") from None


def _unreadable(cause: str | None) -> UnreadableError:
    return UnreadableError("unreadable_file", f"The file cannot be read: {cause}.")
