"""S3, through s3fs. Credentials, region and endpoint come from the usual AWS variables and files."""

import shutil
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from pagemill.pipeline.intake.retry import with_retries

LISTING_SECONDS = 60
DOWNLOAD_CHUNK_BYTES = 32 * 1024**2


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


def download(uri: str, path: Path) -> None:
    with filesystem().open(uri, "rb", cache_type="none") as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy, DOWNLOAD_CHUNK_BYTES)


def listing(prefix: str) -> Iterator[tuple[str, str]]:
    """Each object whose URI starts so, with its ETag. They come a page at a time, however many there are.

    s3fs's `find` would hold a whole listing in memory, and start it again after a failure.
    """
    bucket, _, key_prefix = prefix.removeprefix("s3://").partition("/")
    request = {"Bucket": bucket, "Prefix": key_prefix}
    while True:
        page = with_retries(partial(filesystem().call_s3, "list_objects_v2", **request), LISTING_SECONDS)
        for entry in page.get("Contents", ()):
            if not entry["Key"].endswith("/"):
                yield f"s3://{bucket}/{entry['Key']}", entry["ETag"]
        if not page.get("IsTruncated"):
            return
        request["ContinuationToken"] = page["NextContinuationToken"]
