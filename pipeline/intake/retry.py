"""Retry calls to a store that fails for a while."""

import logging
from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, RetryError, Retrying, retry_if_exception, stop_before_delay
from tenacity.wait import wait_chain, wait_exponential, wait_none

from pagemill.pipeline.types.errors import OutageError

log = logging.getLogger(__name__)
Result = TypeVar("Result")
# By name, since botocore, SQLAlchemy and each database driver have their own, and few jobs import them all.
_TRANSIENT_ERRORS = {"OSError", "OperationalError", "HTTPClientError", "ConnectionError", "ClientError"}
_BACKOFF = wait_chain(wait_none(), wait_exponential(multiplier=0.125, max=5))


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, FileNotFoundError | PermissionError):
        return False
    return any(kind.__name__ in _TRANSIENT_ERRORS for kind in type(error).__mro__)


def _log_outage(state: RetryCallState) -> None:
    error = state.outcome and state.outcome.exception()
    log.info("The store does not answer (%s): trying again", type(error).__name__)


def with_retries(call: Callable[[], Result], seconds: float) -> Result:
    """`call` must be safe to repeat. An outage that lasts longer stops the job, and blames no document."""
    retrying = Retrying(
        retry=retry_if_exception(_is_transient),
        stop=stop_before_delay(seconds),
        wait=_BACKOFF,
        before_sleep=_log_outage,
    )
    try:
        return retrying(call)
    except RetryError as exhausted:
        error = exhausted.last_attempt.exception()
        driver_error = getattr(error, "orig", error)  # SQLAlchemy's own message quotes the statement
        cause = str(driver_error).strip().partition("\n")[0]
        raise OutageError("store_down", f"The store has failed for {seconds:g} seconds: {cause}") from error
