"""Unpack a member of a ZIP file a little at a time, and no further than the size that it declares."""

import bz2
import copy
import io
import zipfile
from collections.abc import Iterator
from typing import IO

# zipfile inflates all that it has read of LZMA at once, which may be 7,000 times as much.
CHUNK_BYTES = 16 * 1024


def chunks_of(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> Iterator[bytes]:
    size = 0
    with _opened(archive, item) as member:
        while chunk := member.read(CHUNK_BYTES):
            size += len(chunk)
            if size > item.file_size:
                raise zipfile.BadZipFile("it holds more than it declares")
            yield chunk


def _opened(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> IO[bytes] | io.BufferedIOBase:
    """zipfile unpacks bzip2 with no bound, and a few kilobytes can hold gigabytes. So `bz2` gets the packed bytes."""
    if item.compress_type != zipfile.ZIP_BZIP2:
        return archive.open(item)
    packed = copy.copy(item)
    packed.compress_type = zipfile.ZIP_STORED
    packed.file_size = item.compress_size
    del packed.CRC  # it is that of the unpacked bytes, and bzip2 has checksums of its own
    return bz2.open(archive.open(packed))
