"""The files that a local path or pattern names. What cannot be looked into is listed too, for intake to reject."""

import glob
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from pagemill.pipeline.intake.junk import is_junk


def files_at(given: str, store: Path) -> Iterator[Path]:
    for match in _matches(Path(os.path.expanduser(given)), store):
        for path, is_open_folder in _walk(Path(os.path.abspath(match)), store, with_hidden=True):
            if not is_open_folder:
                yield path


def _matches(path: Path, store: Path) -> list[Path]:
    """A path that exists is taken as it is, even if it looks like a pattern or like junk."""
    if os.path.lexists(path):
        return [path]
    matches = sorted(set(_expanded(Path(), path.parts, store)), key=str)
    return [match for match in matches if not is_junk(match.name) and not _real(match).is_relative_to(store)]


def _expanded(folder: Path, parts: Sequence[str], store: Path) -> Iterator[Path]:
    """Not `glob`, which never leaves a loop of links, and passes over a folder that it cannot list."""
    if not parts or parts == ("**",):
        if _may_exist(folder):
            yield folder
        return
    part, rest = parts[0], parts[1:]
    if not glob.has_magic(part):
        yield from _expanded(folder / part, rest, store)
    elif part == "**":
        for path, _ in _walk(folder, store, with_hidden=False):
            if os.path.isdir(path):
                yield from _expanded(path, rest, store)
    elif (names := _names_in(folder, with_hidden=part.startswith("."))) is not None:
        for name in names:
            if fnmatchcase(name, part):
                yield from _expanded(folder / name, rest, store)
    elif os.path.isdir(folder):
        yield folder


def _walk(top: Path, store: Path, with_hidden: bool) -> Iterator[tuple[Path, bool]]:
    """Each path, and whether it is a folder that could be listed. However many links lead to one, it comes once.

    Not fsspec's `find`, which misses the files in a linked folder and gives nothing until it has listed everything.
    """
    seen = {store}
    ahead = [top]
    while ahead:
        path = ahead.pop()
        if not os.path.isdir(path):
            yield path, False
        elif (real_path := _real(path)) not in seen:
            seen.add(real_path)
            names = _names_in(path, with_hidden)
            yield path, names is not None
            ahead += [path / name for name in reversed(names or [])]


def _names_in(folder: Path, with_hidden: bool) -> list[str] | None:
    """None if it cannot be listed."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return None
    return [name for name in names if not is_junk(name) and (with_hidden or not name.startswith("."))]


def _may_exist(path: Path) -> bool:
    try:
        path.lstat()
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return True


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links
