"""Logs name jobs and documents by id, and never hold a document's text.

An exception's message may quote some, so only its type and frames are logged.
"""

import logging
import sys
import traceback
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

LOGGER = logging.getLogger("pagemill")
LEVELS = (logging.WARNING, logging.INFO, logging.DEBUG)  # without -v, with -v, with -vv
FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"


class LogLine(NamedTuple):
    logger: str
    level: int
    message: str


class _StderrHandler(logging.StreamHandler):
    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stderr  # a progress bar replaces it, to keep lines above itself
        super().emit(record)


class LogBuffer(logging.Handler):
    """Takes over the log of a remote worker, whose lines travel back with its results and are replayed there."""

    def __init__(self, level: int) -> None:
        super().__init__()
        self._lines: deque[LogLine] = deque()
        _send_log_to(self, level)

    def emit(self, record: logging.LogRecord) -> None:
        self._lines.append(LogLine(record.name, record.levelno, record.getMessage()))

    def drain(self) -> list[LogLine]:
        return [self._lines.popleft() for _ in range(len(self._lines))]


def replay(lines: Iterable[LogLine]) -> None:
    for line in lines:
        logging.getLogger(line.logger).log(line.level, "%s", line.message)


def level_for(verbosity: int) -> int:
    return LEVELS[min(verbosity, len(LEVELS) - 1)]


def log_to_stderr(level: int) -> None:
    """For the command line and the service. A program that imports pagemill sets up logging itself."""
    handler = _StderrHandler()
    handler.setFormatter(logging.Formatter(FORMAT))
    _send_log_to(handler, level)


def _send_log_to(handler: logging.Handler, level: int) -> None:
    LOGGER.handlers = [handler]
    LOGGER.propagate = False
    LOGGER.setLevel(level)


def traceback_of(error: BaseException) -> str:
    """With those of the exceptions that led to it, in order, and with no message."""
    earlier = error.__cause__ if error.__suppress_context__ else error.__context__
    frames = "".join(traceback.format_tb(error.__traceback__))
    own = f"Traceback (most recent call last):\n{frames}{type(error).__qualname__}"
    return f"{traceback_of(earlier)}\n\nThat led to:\n\n{own}" if earlier else own


def log_unexpected(log: logging.Logger, error: BaseException, what: str) -> None:
    log.error("%s\n%s", what, traceback_of(error))
