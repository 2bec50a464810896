"""Retry calls to a store that fails for a while. Whatever it does, it is never a document's fault."""

import logging
from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, RetryError, Retrying, retry_if_exception, stop_before_delay
from tenacity.wait import wait_chain, wait_exponential, wait_none

from pagemill.pipeline.types.errors import OutageError
from pagemill.pipeline.types.outages import first_line, is_named, outage_behind

log = logging.getLogger(__name__)
Result = TypeVar("Result")
REFUSED = "store_refused"
# By name, since botocore, SQLAlchemy and each database driver have their own, and few jobs import them all.
_TRANSIENT_ERRORS = {
    "ClientError",
    "ConnectionError",
    "HTTPClientError",
    "IncompleteReadError",
    "OperationalError",
    "OSError",
}
_REFUSALS = {"BotoCoreError", "PermissionError"}  # waiting does not bring credentials or rights
_BACKOFF = wait_chain(wait_none(), wait_exponential(multiplier=0.125, max=5))


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, FileNotFoundError):
        return outage_behind(error) is not None
    return is_named(error, _TRANSIENT_ERRORS) and not isinstance(error, PermissionError)


def _log_outage(state: RetryCallState) -> None:
    error = state.outcome and state.outcome.exception()
    log.info("The store does not answer (%s): trying again", type(error).__name__)


def with_retries(call: Callable[[], Result], seconds: float) -> Result:
    """`call` must be safe to repeat. Raises `OutageError` for a refusal, and for an outage that lasts longer."""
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
        assert error
        duration = f" for {seconds:g} seconds" if seconds else ""
        message = f"The store or the temp folder has failed{duration}: {first_line(error)}"
        raise OutageError("store_down", message) from error
    except Exception as error:
        if is_named(error, _REFUSALS):
            raise refusal(error) from error
        raise


def refusal(error: BaseException) -> OutageError:
    return OutageError(REFUSED, f"Access is refused, or the credentials are missing or expired: {first_line(error)}")
