"""Estimate a job's mix from a few of its pages, before any pool is started."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pagemill.cluster.capacity import Mix
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader

FILES = 16
PAGES_A_FILE = 3
SECONDS = 3


def survey(paths: Sequence[Path], reader: Isolated[Reader]) -> Mix:
    if not paths:
        return Mix(0, 0, 0)
    files, pages, scans = 0, 0, 0.0
    deadline = time.monotonic() + SECONDS
    for path in paths[:: -(-len(paths) // FILES)]:
        files += 1
        # Intake will meet the same file, and give it a record that says what is wrong.
        with suppress(UnreadableError), reader.within(SECONDS):
            count = reader.call(Reader.inspect, path)[1]
            sample = range(1, count + 1, -(-count // PAGES_A_FILE))
            pages += count
            scans += count * sum(reader.call(Reader.needs_ocr, path, number) for number in sample) / len(sample)
        if time.monotonic() > deadline:
            break
    return Mix(len(paths), pages * len(paths) / files, scans / max(pages, 1))
