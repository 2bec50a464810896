"""Files that nobody meant to send."""

# What operating systems and editors leave in folders. Any other file gets a record, if only to reject it.
LITTER = frozenset({".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".git"})
LITTER_PREFIXES = ("._", "~$", ".~lock.")


def is_junk(name: str) -> bool:
    return name.lower() in LITTER or name.startswith(LITTER_PREFIXES)
