"""Files, folders, globs and S3 prefixes, as the URIs of the files in them."""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.junk import is_junk
from pagemill.pipeline.intake.limits import check_size
from pagemill.pipeline.types.errors import UnreadableError, UsageError

LONGEST_NAME = 255


class Listed(NamedTuple):
    """`stamp` changes when the file does."""

    uri: str
    stamp: str


def files_in(inputs: Iterable[str | Path], store: str, may_be_empty: bool = False) -> Iterator[Listed]:
    """In the order given, and never the store's own. An input that names nothing is refused before any is listed."""
    streams = []
    for given in map(str, inputs):
        if "://" in given and not s3.is_uri(given):
            raise UsageError("unsupported_input", f"{given}: inputs are files, folders, globs and s3:// URIs.")
        stream = _objects(given, store) if s3.is_uri(given) else _files(given, Path(store))
        if first := next(stream, None):
            streams.append(chain([first], stream))
        elif not (may_be_empty and (s3.is_uri(given) or os.path.isdir(given) or glob.has_magic(given))):
            cause = "holds no files" if os.path.lexists(given) else "matches no file or folder"
            raise UsageError("no_input", f"{given} {cause}.")
    return chain(*streams)


def _files(given: str, store: Path) -> Iterator[Listed]:
    path = Path(given).expanduser()
    for match in [path] if os.path.lexists(path) else map(Path, sorted(glob.glob(str(path), recursive=True))):
        if match is path or not (is_junk(match.name) or match.resolve().is_relative_to(store)):
            for file in _walk(Path(os.path.abspath(match)), frozenset({store})):
                try:
                    status = file.stat()
                    yield Listed(file.as_uri(), f"{status.st_size} {status.st_mtime_ns}")
                except OSError:
                    yield Listed(file.as_uri(), "")  # intake rejects it with the cause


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
            if not is_junk(name):
                yield from _walk(path / name, closed | {real})


def _objects(given: str, store: str) -> Iterator[Listed]:
    """`given` is an object, a prefix that ends at a slash, or a pattern, in which `*` crosses slashes."""
    folder, failures = given.rstrip("/") + "/", (FileNotFoundError, PermissionError) + s3.setup_errors()
    try:
        for uri, tag in s3.listing(re.split(r"[*?\[]", given)[0]):
            is_meant = uri == given or uri.startswith(folder) or fnmatchcase(uri, given.replace("**/", "*"))
            if is_meant and not (uri.startswith(f"{store}/") or any(map(is_junk, uri.split("/")))):
                yield Listed(uri, tag)
    except failures as error:
        raise UsageError("no_input", f"{given} cannot be listed: {error}") from error


def local_path(uri: str) -> Path | None:
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file://")))) if uri.startswith("file://") else None


def name_in(uri: str) -> str:
    name = uri.rpartition("/")[2]
    return name if s3.is_uri(uri) and "!/" not in uri else unquote(name).replace("\0", "")[-LONGEST_NAME:]


def opened(uri: str, most_bytes: int) -> BinaryIO:
    try:
        if (path := local_path(uri)) is None:
            file = s3.filesystem().open(uri, "rb", cache_type="none")
            check_size(file.size, most_bytes)
            return file
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise UnreadableError(
                "unreadable_file", "This is not a regular file, or is a folder that cannot be listed."
            )
        check_size(status.st_size, most_bytes)
        return path.open("rb")
    except OSError as error:
        if path is None and not isinstance(error, FileNotFoundError | PermissionError):
            raise  # S3 may answer next time
        raise UnreadableError("unreadable_file", f"The file cannot be read: {error.strerror or error}.") from error
