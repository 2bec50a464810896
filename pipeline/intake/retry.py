"""Wait out a store that fails for a while."""

from collections.abc import Callable
from typing import TypeVar

from tenacity import Retrying, retry_if_exception, stop_before_delay, wait_exponential

from pagemill.pipeline.types.errors import PagemillError

Result = TypeVar("Result")
_PASSING = {"OSError", "OperationalError", "HTTPClientError", "ConnectionError", "ClientError"}  # of any library


def _may_pass(error: BaseException) -> bool:
    is_final = isinstance(error, FileNotFoundError | PermissionError)
    return not is_final and any(kind.__name__ in _PASSING for kind in type(error).__mro__)


def with_retries(call: Callable[[], Result], seconds: float) -> Result:
    """`call` must be safe to repeat. An outage that lasts longer stops the job, and blames no document."""
    try:
        return call()  # building the loop costs more than most calls do
    except Exception as error:
        if not _may_pass(error):
            raise
    loop = Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_before_delay(seconds),
        wait=wait_exponential(0.25, 5),
        reraise=True,
    )
    try:
        return loop(call)
    except Exception as error:
        if not _may_pass(error):
            raise
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise PagemillError("store_down", f"The store has failed for {seconds:g} seconds: {cause}") from error
