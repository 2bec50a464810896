"""S3, through s3fs. Credentials, region and endpoint come from the usual AWS variables and files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from pagemill.pipeline.intake.retry import refusal, with_retries
from pagemill.pipeline.types.errors import OutageError

LISTING_SECONDS = 60
DOWNLOAD_CHUNK_BYTES = 32 * 1024**2
_REFUSING = (400, 403)  # an expired token gets either


def is_uri(location: object) -> bool:
    return str(location).startswith("s3://")


@cache
def filesystem() -> Any:
    from s3fs import S3FileSystem

    # Callers wait out failures themselves, for as long as the user allows.
    system = S3FileSystem(use_listings_cache=False, config_kwargs={"retries": {"total_max_attempts": 1}})
    system.retries = 1
    return system


def setup_errors() -> tuple[type[Exception], ...]:
    """Such as missing credentials, or a bucket's name that cannot be one."""
    from botocore.exceptions import BotoCoreError

    return (BotoCoreError,)


def is_refusal(error: OSError) -> bool:
    status = _answer_behind(error).get("ResponseMetadata", {}).get("HTTPStatusCode")
    return status in _REFUSING and not isinstance(error, TimeoutError)


@contextmanager
def checking_access(uri: str) -> Iterator[None]:
    """Raises `OutageError` where an error is not about this one object, but about the bucket or the credentials."""
    try:
        yield
    except OSError as error:
        if _answer_behind(error).get("Error", {}).get("Code") == "NoSuchBucket":
            raise OutageError("store_down", f"The bucket {_listing_request(uri)['Bucket']} does not exist.") from error
        if is_refusal(error):
            _check_listing(uri)
        raise


def _answer_behind(error: OSError) -> dict[str, Any]:
    return getattr(error.__cause__, "response", None) or {}


def _check_listing(prefix: str) -> None:
    """S3 gives no reason when it refuses a HEAD. Bad credentials fail a listing too, and that does give one."""
    try:
        filesystem().call_s3("list_objects_v2", **_listing_request(prefix), MaxKeys=1)
    except OSError as error:
        if is_refusal(error):
            raise refusal(error) from error
        raise


def _listing_request(prefix: str) -> dict[str, str]:
    bucket, _, key_prefix = prefix.removeprefix("s3://").partition("/")
    return {"Bucket": bucket, "Prefix": key_prefix}


def download(uri: str, path: Path) -> None:
    with filesystem().open(uri, "rb", cache_type="none") as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy, DOWNLOAD_CHUNK_BYTES)


def listing(prefix: str) -> Iterator[tuple[str, str]]:
    """Each object whose URI starts so, with its ETag. They come a page at a time, however many there are.

    s3fs's `find` would hold a whole listing in memory, and start it again after a failure.
    """
    request = _listing_request(prefix)
    while True:
        page = with_retries(partial(filesystem().call_s3, "list_objects_v2", **request), LISTING_SECONDS)
        for entry in page.get("Contents", ()):
            if not entry["Key"].endswith("/"):
                yield f"s3://{request['Bucket']}/{entry['Key']}", entry["ETag"]
        if not page.get("IsTruncated"):
            return
        request["ContinuationToken"] = page["NextContinuationToken"]
