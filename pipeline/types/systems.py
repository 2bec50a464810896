"""The operating systems that pagemill runs on. This module must load on all others too, to say so."""

import sys

from pagemill.pipeline.types.errors import UsageError

SUPPORTED = ("linux", "darwin")  # the reader's process needs POSIX, and only these have wheels of every dependency


def check_system() -> None:
    if sys.platform not in SUPPORTED:
        raise UsageError(
            "unsupported_system",
            f"This system ({sys.platform}) is not supported: pagemill runs on Linux and macOS."
            " On Windows, use WSL 2 or a Linux container.",
        )
