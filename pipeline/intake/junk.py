"""What operating systems and editors leave in folders. Any other file gets a record, if only to reject it."""

JUNK_NAMES = frozenset({".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".git"})
JUNK_PREFIXES = ("._", "~$", ".~lock.")


def is_junk(name: str) -> bool:
    return name.lower() in JUNK_NAMES or name.startswith(JUNK_PREFIXES)


def has_junk_part(path: str) -> bool:
    return any(map(is_junk, path.split("/")))
