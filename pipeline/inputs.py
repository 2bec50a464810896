"""Files, folders and globs to a list of files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pagemill.pipeline.errors import UsageError

# What operating systems and editors leave in folders. Any other file gets a record, if only to reject it.
LITTER = frozenset({".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".git"})
LITTER_PREFIXES = ("._", "~$", ".~lock.")


def files_in(inputs: Iterable[str | Path], store: Path) -> list[Path]:
    """Each file once, in the order given. The store's own files are never input."""
    files: dict[Path, None] = {}
    for given in inputs:
        if "://" in str(given):
            raise UsageError("unsupported_input", f"{given}: inputs are files, folders or globs on this machine.")
        path = Path(given).expanduser()
        matches = [path] if os.path.lexists(path) else list(map(Path, sorted(glob.glob(str(path), recursive=True))))
        found = [
            file
            for match in matches
            if match is path or not (_is_litter(match.name) or match.resolve().is_relative_to(store))
            for file in _walk(Path(os.path.abspath(match)), frozenset({store}))
        ]
        if not found:
            raise UsageError(
                "no_input", f"{given} holds no files." if matches else f"{given} matches no file or folder."
            )
        files |= dict.fromkeys(found)
    return list(files)


def _is_litter(name: str) -> bool:
    return name.lower() in LITTER or name.startswith(LITTER_PREFIXES)


def _walk(path: Path, closed: frozenset[Path]) -> Iterator[Path]:
    """`closed` holds the folders above, so a link back to one of them ends the walk."""
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in closed:
        try:
            names = sorted(os.listdir(path))
        except OSError:
            yield path  # intake rejects it with the cause
            return
        for name in names:
            if not _is_litter(name):
                yield from _walk(path / name, closed | {real})
