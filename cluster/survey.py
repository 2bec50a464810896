"""Estimate a job's mix from a few of its pages, before its workers are started."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pagemill.cluster.capacity import Mix
from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.inputs import local_path
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.types.errors import OutageError, UnreadableError

FILES = 16
PAGES_PER_FILE = 3
SECONDS = 3
LARGEST_DOWNLOAD = 50 * 1024**2
BYTES_PER_PAGE = 50_000  # for a file that is not opened here: a large object, a message or an archive


def survey(uris: Sequence[str], files: int, reader: Isolated[Reader], seconds: float = SECONDS) -> Mix:
    """`uris` are a sample of that many `files`."""
    seen = 0
    pages = 0.0
    scans = 0.0
    deadline = time.monotonic() + seconds
    for uri in uris:
        seen += 1
        # Intake will meet the same file, and give it a record that says what is wrong.
        with suppress(UnreadableError, OutageError, OSError), reader.within(SECONDS), TemporaryDirectory() as folder:
            count, share = _pages_of(uri, Path(folder) / str(seen), reader)
            pages += count
            scans += count * share
        if time.monotonic() > deadline:
            break
    return Mix(files, pages * files / max(seen, 1), scans / max(pages, 1e-9))


def _pages_of(uri: str, copy: Path, reader: Isolated[Reader]) -> tuple[float, float]:
    """How many, and the share of them that is scanned."""
    path = local_path(uri) or copy
    size = s3.filesystem().size(uri) if s3.is_uri(uri) else path.stat().st_size
    if s3.is_uri(uri) and size <= LARGEST_DOWNLOAD:
        s3.download(uri, copy)
    count = 0
    if path.is_file():
        _, count = reader.call(Reader.inspect, path)
    if not count:
        return size / BYTES_PER_PAGE, 0.5
    sample = range(1, count + 1, math.ceil(count / PAGES_PER_FILE))
    return count, sum(reader.call(Reader.needs_ocr, path, number) for number in sample) / len(sample)
