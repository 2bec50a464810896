"""Files, folders, globs and S3 prefixes, as the URIs of the files in them."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from fsspec.implementations.local import LocalFileSystem

from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.junk import has_junk_part, is_junk
from pagemill.pipeline.intake.limits import check_size
from pagemill.pipeline.types.errors import UnreadableError, UsageError

LONGEST_NAME = 255
_WILDCARD = re.compile(r"[*?\[]")


class Listed(NamedTuple):
    """`stamp` changes when the file does."""

    uri: str
    stamp: str


def files_in(inputs: Iterable[str | Path], store: str, may_be_empty: bool = False) -> Iterator[Listed]:
    """In the order given, and never the store's own. An input that names nothing is refused before any is listed."""
    listings = []
    for given in map(str, inputs):
        listing = _listing(given, store)
        first = next(listing, None)
        if first is not None:
            listings.append(chain([first], listing))
        elif not (may_be_empty and _may_gain_files(given)):
            cause = "holds no files" if os.path.lexists(given) else "matches no file or folder"
            raise UsageError("no_input", f"{given} {cause}.")
    return chain(*listings)


def _listing(given: str, store: str) -> Iterator[Listed]:
    if s3.is_uri(given):
        return _s3_objects(given, store)
    if "://" in given:
        raise UsageError("unsupported_input", f"{given}: inputs are files, folders, globs and s3:// URIs.")
    return _local_files(given, Path(store))


def _may_gain_files(given: str) -> bool:
    return s3.is_uri(given) or os.path.isdir(given) or glob.has_magic(given)


def _local_files(given: str, store: Path) -> Iterator[Listed]:
    for match in _matches(Path(given).expanduser(), store):
        for file in _walk(Path(os.path.abspath(match)), excluded=frozenset({store})):
            yield Listed(file.as_uri(), _stamp(file))


def _matches(path: Path, store: Path) -> Iterable[Path]:
    """A path that exists is taken as it is, even if it looks like a pattern or like junk."""
    if os.path.lexists(path):
        return [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True)))
    return (match for match in matches if not is_junk(match.name) and not match.resolve().is_relative_to(store))


def _walk(path: Path, excluded: frozenset[Path]) -> Iterator[Path]:
    """`excluded` holds the folders above, so a link back to one of them ends the walk.

    Not fsspec's `find`, which misses the files in a linked folder and gives nothing until it has listed everything.
    """
    if not path.is_dir():
        yield path
        return
    real_path = path.resolve()
    if real_path in excluded:
        return
    try:
        names = sorted(os.listdir(path))
    except OSError:
        yield path  # intake rejects it with the cause
        return
    for name in names:
        if not is_junk(name):
            yield from _walk(path / name, excluded | {real_path})


def _stamp(file: Path) -> str:
    try:
        status = file.stat()
    except OSError:
        return ""  # intake rejects it with the cause
    return f"{status.st_size} {status.st_mtime_ns}"


def _s3_objects(given: str, store: str) -> Iterator[Listed]:
    """`given` is an object, a prefix that ends at a slash, or a pattern, in which `*` crosses slashes."""
    fixed_prefix = _WILDCARD.split(given)[0]
    folder = given.rstrip("/") + "/"
    pattern = given.replace("**/", "*")
    failures = (FileNotFoundError, PermissionError) + s3.setup_errors()
    try:
        for uri, etag in s3.listing(fixed_prefix):
            is_match = uri == given or uri.startswith(folder) or fnmatchcase(uri, pattern)
            if is_match and not uri.startswith(f"{store}/") and not has_junk_part(uri):
                yield Listed(uri, etag)
    except failures as error:
        raise UsageError("no_input", f"{given} cannot be listed: {error}") from error


def local_path(uri: str) -> Path | None:
    if not uri.startswith("file://"):
        return None
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file://"))))


def name_in(uri: str) -> str:
    name = uri.rpartition("/")[2]
    is_s3_key = s3.is_uri(uri) and "!/" not in uri  # other names are percent-encoded
    if is_s3_key:
        return name
    return unquote(name).replace("\0", "")[-LONGEST_NAME:]


def opened(uri: str, most_bytes: int) -> BinaryIO:
    path = local_path(uri)
    filesystem = s3.filesystem() if path is None else LocalFileSystem()
    try:
        if path is not None and filesystem.info(path)["type"] != "file":  # opening a pipe would block
            raise UnreadableError(
                "unreadable_file", "This is not a regular file, or is a folder that cannot be listed."
            )
        file = filesystem.open(path or uri, "rb", cache_type="none")
    except OSError as error:
        if path is None and not isinstance(error, FileNotFoundError | PermissionError):
            raise  # S3 may answer next time
        raise UnreadableError("unreadable_file", f"The file cannot be read: {error.strerror or error}.") from error
    try:
        check_size(file.size, most_bytes)
    except UnreadableError:
        file.close()
        raise
    return file
