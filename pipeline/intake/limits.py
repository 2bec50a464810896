"""Refuse what is too large before it is read."""

from pagemill.pipeline.types.errors import UnreadableError


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise UnreadableError("too_large", f"The file has at least {size:,} bytes; the limit is {most_bytes:,}.")
