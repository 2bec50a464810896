"""Which labelled documents no model may learn from."""

import zlib


def is_held_out(file_name: str) -> bool:
    """True for a stable third of documents. A filer's name opens its file names, so it stays on one side."""
    filer = file_name.split("_")[0].lower()
    return zlib.crc32(filer.encode()) % 3 == 0
