"""Logs never hold a document's text. An exception's message may quote some, so only its type and frames are logged."""

import logging
import traceback


def traceback_of(error: BaseException) -> str:
    """Through each exception that led to it, the first one first."""
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    frames = "".join(traceback.format_tb(error.__traceback__))
    own = f"Traceback (most recent call last):\n{frames}{type(error).__qualname__}"
    return f"{traceback_of(earlier)}\n\nThat led to:\n\n{own}" if earlier else own


def log_unexpected(log: logging.Logger, error: BaseException, what: str) -> None:
    log.error("%s\n%s", what, traceback_of(error))
