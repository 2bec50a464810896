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

from pagemill.pipeline.intake import opening, s3
from pagemill.pipeline.intake.folders import files_at
from pagemill.pipeline.intake.junk import has_junk_part
from pagemill.pipeline.intake.retry import REFUSED
from pagemill.pipeline.types.errors import OutageError, UsageError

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
    for file in files_at(given, store):
        yield Listed(file.as_uri(), _stamp(file))


def _stamp(file: Path) -> str:
    try:
        return opening.stamp_of(file.stat())
    except OSError:
        return ""  # intake rejects it with the cause


def _s3_objects(given: str, store: str) -> Iterator[Listed]:
    """`given` is an object, a prefix that ends at a slash, or a pattern, in which `*` crosses slashes."""
    fixed_prefix = _WILDCARD.split(given)[0]
    folder = given.rstrip("/") + "/"
    pattern = given.replace("**/", "*")
    try:
        for uri, etag in s3.listing(fixed_prefix):
            is_match = uri == given or uri.startswith(folder) or fnmatchcase(uri, pattern)
            if is_match and not uri.startswith(f"{store}/") and not has_junk_part(uri):
                yield Listed(uri, etag)
    except (FileNotFoundError, OutageError) as error:
        if isinstance(error, OutageError) and error.code != REFUSED:
            raise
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
    return opening.s3_object(uri, most_bytes) if path is None else opening.local_file(path, most_bytes)
